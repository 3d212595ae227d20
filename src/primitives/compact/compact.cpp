// The compaction's public functions: their checks, and the `cpu` device's loop.
#include "zlane/compact.hpp"

#include <cstring>

#include "primitives/common/arguments.hpp"
#include "primitives/common/one_call.hpp"
#include "primitives/compact/recorder.hpp"
#include "runtime/access.hpp"

namespace zlane {
namespace {

using namespace detail;
using namespace dialect;

/// For messages: the name of a field of the array that arrays_of() has at `index`.
std::string field_name(std::size_t index, const char* field) {
    return (index == 0 ? "Compact::" : "Compact::more[" + std::to_string(index - 1) + "].") + field;
}

Status check_item_bytes(const std::string& name, uint bytes) {
    if (bytes != 0 && bytes % 4 == 0) return {};
    return {Code::invalid_argument,
            name + " is " + std::to_string(bytes) + ", and not a positive multiple of 4"};
}

Status check_shape(const Backend& backend, const Compact& compact) {
    ZLANE_TRY(backend.require_waves("compact"));
    ZLANE_TRY(compact.bit_flags ? check_choice("with bit flags, Compact::flag_bytes", compact.flag_bytes, {1})
                                : check_choice("Compact::flag_bytes", compact.flag_bytes, {1, 4}));
    if (!compact.more && compact.more_count != 0) return {Code::invalid_argument, "Compact::more is null"};
    const std::vector<CompactArray> arrays = arrays_of(compact);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const std::string name = field_name(i, "item_bytes");
        ZLANE_TRY(arrays[i].indices ? check_choice(name.c_str(), arrays[i].item_bytes, {4, 8})
                                    : check_item_bytes(name, arrays[i].item_bytes));
    }
    return check_count("Compact::count", compact.count);
}

u64 flag_elements(const Compact& compact) {
    return compact.bit_flags ? divide_up(compact.count.maximum, 8) : compact.count.maximum;
}

Status check_addresses(const Compact& compact) {
    const Array flags{"Compact::flags", compact.flags, compact.flag_bytes};
    const u64 count = compact.count.maximum;
    ZLANE_TRY(check_array(flags, count));
    const std::vector<CompactArray> arrays = arrays_of(compact);
    for (std::size_t i = 0; i < arrays.size() && count != 0; ++i) {
        if (!arrays[i].indices) ZLANE_TRY(check_address(field_name(i, "items").c_str(), arrays[i].items, 4));
        const std::string name = field_name(i, "output");
        const Array output{name.c_str(), arrays[i].output, 4};
        ZLANE_TRY(check_array(output, count));
        ZLANE_TRY(check_starts_outside(output, flags, flag_elements(compact)));
        for (std::size_t other = 0; other < arrays.size(); ++other) {
            const CompactArray& array = arrays[other];
            ZLANE_TRY(check_starts_outside(
                output, {field_name(other, "items").c_str(), array.items, array.item_bytes},
                array.indices ? 0 : count));
            ZLANE_TRY(check_starts_outside(
                output, {field_name(other, "output").c_str(), array.output, array.item_bytes},
                other == i ? 0 : 1));
        }
    }
    return check_optional("Compact::kept", compact.kept, 4);
}

/// Where `Size` is an integral constant, each copy is one instruction.
template <class Size>
uint keep_on_cpu(const Compact& compact, const CompactArray& array, u64 count, Size item_bytes) {
    uint kept = 0;
    for (u64 i = 0; i < count; ++i) {
        const uint flag = compact.bit_flags         ? load8(compact.flags + i / 8) >> i % 8 & 1
                          : compact.flag_bytes == 1 ? load8(compact.flags + i)
                                                    : load32(compact.flags + 4 * i);
        if (flag == 0) continue;
        const Address item = array.indices ? address_of(&i) : array.items + item_bytes * i;
        std::memcpy(&object_at<char>(array.output + item_bytes * u64(kept++)), &object_at<const char>(item),
                    item_bytes);
    }
    return kept;
}

void compact_on_cpu(const Compact& compact, const std::vector<CompactArray>& arrays) {
    const u64 count = read_on_host(compact.count);
    uint kept = 0;
    for (const CompactArray& array : arrays) {
        kept = array.item_bytes == 4   ? keep_on_cpu(compact, array, count, std::integral_constant<uint, 4>())
               : array.item_bytes == 8 ? keep_on_cpu(compact, array, count, std::integral_constant<uint, 8>())
                                       : keep_on_cpu(compact, array, count, array.item_bytes);
    }
    if (compact.kept != NULL_ADDRESS) store32(compact.kept, kept);
}

}  // namespace

Status prepare(const Device& device, const Compact& compact) try {
    ZLANE_TRY(check_shape(Access::backend(device), compact));
    return prepare_compact(Access::backend(device), compact);
}
ZLANE_CATCH

Result<std::uint64_t> scratch_bytes(const Device& device, const Compact& compact) try {
    const Backend& backend = Access::backend(device);
    ZLANE_TRY(check_shape(backend, compact));
    return backend.traits.runs_kernels ? compact_scratch_bytes(backend, compact) : 0;
}
ZLANE_CATCH

Status compact(Commands& commands, const Compact& compact, Span scratch) try {
    Recording& recording = Access::recording(commands);
    const Backend& backend = recording.backend();
    ZLANE_TRY(check_shape(backend, compact));
    ZLANE_TRY(check_addresses(compact));
    const std::vector<CompactArray> arrays = arrays_of(compact);
    if (!backend.traits.runs_kernels)
        return recording.record("compact", [&] { recording.call([=] { compact_on_cpu(compact, arrays); }); });
    ScratchCarver carver(scratch);
    const CompactRecorder recorder(backend, compact, carver);
    ZLANE_TRY(check_scratch(backend, carver, compact.count));
    return recording.record({"compact", "prepare(device, compact)"}, [&] {
        recording.reads(compact.count);
        recording.reads(compact.flags, flag_elements(compact) * compact.flag_bytes);
        for (const CompactArray& array : arrays) {
            recording.reads(array.items, compact.count.maximum * array.item_bytes);
            recording.writes(array.output, compact.count.maximum * array.item_bytes);
        }
        recording.writes(compact.kept, sizeof(uint));
        recording.lists_output(carver.taken());
        recorder.record(recording);
    });
}
ZLANE_CATCH

Status compact(const Device& device, const Compact& compact) {
    return run_now(device, compact, zlane::compact);
}

Result<std::size_t> compact(const Device& device, std::uint32_t item_bytes, WritableBytes items,
                            std::uint32_t flag_bytes, Bytes flags) try {
    ZLANE_TRY(check_item_bytes("the size of an item", item_bytes));
    const std::uint64_t count = items.size / item_bytes;
    const auto item_buffer = upload_array(device, "items", {items.data, items.size}, count, item_bytes);
    ZLANE_TRY(item_buffer);
    const auto flag_buffer = upload_array(device, "flags", flags, count, flag_bytes);
    ZLANE_TRY(flag_buffer);
    const auto output = device.allocate(items.size);
    ZLANE_TRY(output);
    const auto kept = device.allocate(sizeof(std::uint32_t), Memory::host);
    ZLANE_TRY(kept);
    ZLANE_TRY(compact(device, Compact{flag_buffer->address(), flag_bytes, item_buffer->address(), item_bytes,
                                      false, output->address(), count, kept->address()}));
    const std::size_t found = *static_cast<const std::uint32_t*>(kept->data());
    ZLANE_TRY(device.download({items.data, found * item_bytes}, *output));
    return found;
}
ZLANE_CATCH

}  // namespace zlane
