// The recorded compaction.
#include "zlane/compact.hpp"

#include "kernel_list.hpp"
#include "primitives/common/arguments.hpp"
#include "primitives/common/plan.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace {

using namespace detail;
using namespace dialect;

Status check_shape(const Backend& backend, const Compact& compact) {
    ZLANE_TRY(backend.require_waves("compact"));
    ZLANE_TRY(check_choice("Compact::flag_bytes", compact.flag_bytes, {1, 4}));
    ZLANE_TRY(check_choice("Compact::item_bytes", compact.item_bytes, {4, 8}));
    return check_count("Compact::count", compact.count);
}

Status check_addresses(const Compact& compact) {
    const Array flags{"Compact::flags", compact.flags, compact.flag_bytes};
    const Array items{"Compact::items", compact.items, compact.indices ? 0 : compact.item_bytes};
    const Array output{"Compact::output", compact.output, compact.item_bytes};
    const u64 count = compact.count.maximum;
    for (const Array& array : {flags, items, output}) ZLANE_TRY(check_array(array, count));
    // The output may be as short as what is kept, so only its start can be checked.
    for (const Array& source : {flags, items}) {
        if (output.address - source.address >= count * source.element_bytes) continue;
        return {Code::invalid_argument, std::string("Compact::output overlaps ") + source.name};
    }
    return check_optional("Compact::kept", compact.kept, 4);
}

template <class T>
void compact_on_cpu(const Compact& compact) {
    const u64 count = read_on_host(compact.count);
    uint kept = 0;
    for (u64 i = 0; i < count; ++i) {
        if ((compact.flag_bytes == 1 ? load8(compact.flags + i) : load32(compact.flags + 4 * i)) == 0)
            continue;
        object_at<T>(compact.output + sizeof(T) * kept++) =
            compact.indices ? T(i) : object_at<T>(compact.items + sizeof(T) * i);
    }
    if (compact.kept != 0) store32(compact.kept, kept);
}

const Kernel& kernel_for(const Compact& compact, bool short_input) {
    using namespace kernels;
    if (short_input) return compact.item_bytes == 4 ? compact_short_u32 : compact_short_u64;
    return compact.item_bytes == 4 ? compact_tiles_u32 : compact_tiles_u64;
}

// A count on the device takes a dispatch of its own anyway, as the operation may overwrite it.
bool is_short(const Backend& backend, const Compact& compact) {
    return compact.count.maximum * compact.flag_bytes <= backend.traits.tuning.short_flag_bytes &&
           compact.count.address == 0 && compact.flags % 16 == 0;
}

struct Layout {
    Layout(const Backend& backend, const Compact& compact, bool short_input, ScratchCarver& scratch)
        : plan(backend, compact.count, scratch), chain{0, backend.traits.tuning.patience, 0} {
        plan.add_grid(short_input ? SHORT_COMPACT_TILE : COMPACT_TILE);
        if (!short_input) chain.states = plan.take_zeroed(scratch, LOOK_BACK_HEADER_WORDS, 2);
    }

    Plan plan;
    LookBack chain;
};

}  // namespace

Status prepare(const Device& device, const Compact& compact) try {
    ZLANE_TRY(check_shape(Access::backend(device), compact));
    using namespace kernels::sets;
    ZLANE_TRY(Access::backend(device).prepare_all(planning));
    return Access::backend(device).prepare_all(compact.item_bytes == 4 ? KernelSet(compact_u32)
                                                                       : compact_u64);
}
ZLANE_CATCH

Result<std::uint64_t> scratch_bytes(const Device& device, const Compact& compact) try {
    const Backend& backend = Access::backend(device);
    ZLANE_TRY(check_shape(backend, compact));
    ScratchCarver sizer;
    const Layout layout(backend, compact, false, sizer);
    return backend.info.kind == DeviceKind::cpu ? 0 : sizer.used();
}
ZLANE_CATCH

Status compact(Commands& commands, const Compact& compact, Span scratch) try {
    Recording& recording = Access::recording(commands);
    const Backend& backend = recording.backend();
    ZLANE_TRY(check_shape(backend, compact));
    ZLANE_TRY(check_addresses(compact));
    if (backend.info.kind == DeviceKind::cpu) {
        const auto loop = compact.item_bytes == 4 ? compact_on_cpu<uint> : compact_on_cpu<u64>;
        return recording.record("compact", [&] { recording.call([loop, compact] { loop(compact); }); });
    }
    ScratchCarver carver(scratch);
    const bool short_input = is_short(backend, compact);
    const Layout layout(backend, compact, short_input, carver);
    ZLANE_TRY(check_scratch(backend, carver, compact.count));
    const CompactArgs args{layout.plan.count(),
                           compact.flags,
                           compact.indices ? 0 : compact.items,
                           compact.output,
                           compact.kept,
                           layout.chain,
                           compact.flag_bytes,
                           0};
    return recording.record({"compact", "prepare(device, compact)"}, [&] {
        recording.reads(compact.count);
        recording.reads(compact.flags, compact.count.maximum * compact.flag_bytes);
        recording.reads(args.items, compact.count.maximum * compact.item_bytes);
        recording.writes(compact.output, compact.count.maximum * compact.item_bytes);
        recording.writes(compact.kept, sizeof(uint));
        recording.lists_output(carver.taken());
        layout.plan.record(recording);
        layout.plan.dispatch(recording, kernel_for(compact, short_input), 0, args);
    });
}
ZLANE_CATCH

}  // namespace zlane
