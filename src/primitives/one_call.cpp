// The primitives in one call, built on the recorded level.
#include "primitives/common/arguments.hpp"
#include "runtime/try.hpp"
#include "zlane/zlane.hpp"

namespace zlane {
namespace {

template <class Operation>
Status run_now(const Device& device, const Operation& operation,
               Status (*record)(Commands&, const Operation&, Span)) try {
    const auto bytes = scratch_bytes(device, operation);
    ZLANE_TRY(bytes);
    const auto scratch = device.allocate(*bytes);
    ZLANE_TRY(scratch);
    auto commands = Commands::create(device);
    ZLANE_TRY(commands);
    ZLANE_TRY(record(*commands, operation, *scratch));
    return commands->run();
}
ZLANE_CATCH

/// Uploads exactly `count` elements.
Result<Buffer> upload_array(const Device& device, const char* name, Bytes array, std::uint64_t count,
                            std::uint32_t element_bytes) {
    if (array.size == count * element_bytes) return device.upload(array);
    return Status(Code::invalid_argument, std::string("the ") + name + " take " + std::to_string(array.size) +
                                              " bytes, and not " + std::to_string(count) + " times " +
                                              std::to_string(element_bytes));
}

}  // namespace

Status scan(const Device& device, const Scan& scan) { return run_now(device, scan, zlane::scan); }
Status sort(const Device& device, const Sort& sort) { return run_now(device, sort, zlane::sort); }
Status compact(const Device& device, const Compact& compact) {
    return run_now(device, compact, zlane::compact);
}
Status fill(const Device& device, const Fill& fill) { return run_now(device, fill, zlane::fill); }

Status scan(const Device& device, Type type, WritableBytes values, const ScanOptions& options) try {
    const std::uint64_t count = values.size / size_of(type);
    const auto buffer = upload_array(device, "values", {values.data, values.size}, count, size_of(type));
    ZLANE_TRY(buffer);
    ZLANE_TRY(scan(device, Scan{type, buffer->address(), buffer->address(), count, 0, options}));
    return device.download(values, *buffer);
}
ZLANE_CATCH

Status sort(const Device& device, Type key_type, WritableBytes keys, std::uint32_t value_bytes,
            WritableBytes values, const SortOptions& options) try {
    const std::uint64_t count = keys.size / size_of(key_type);
    const auto key_buffer = upload_array(device, "keys", {keys.data, keys.size}, count, size_of(key_type));
    ZLANE_TRY(key_buffer);
    const auto value_buffer = upload_array(device, "values", {values.data, values.size}, count, value_bytes);
    ZLANE_TRY(value_buffer);
    const Address key_address = key_buffer->address();
    const Address value_address = value_bytes == 0 ? 0 : value_buffer->address();
    ZLANE_TRY(sort(device, Sort{key_type, key_address, key_address, count, value_bytes, value_address,
                                value_address, options}));
    ZLANE_TRY(device.download(keys, *key_buffer));
    return device.download(values, *value_buffer);
}
ZLANE_CATCH

Result<std::size_t> compact(const Device& device, std::uint32_t item_bytes, WritableBytes items,
                            std::uint32_t flag_bytes, Bytes flags) try {
    ZLANE_TRY(detail::check_choice("the size of an item", item_bytes, {4, 8}));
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
