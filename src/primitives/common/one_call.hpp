// Running a primitive at once: it is recorded into commands of its own, which are then run.
#pragma once

#include "runtime/try.hpp"
#include "zlane/commands.hpp"

namespace zlane::detail {

/// Runs what `record(commands)` appends.
template <class Record>
Status run_now(const Device& device, const Record& record) try {
    auto commands = Commands::create(device);
    ZLANE_TRY(commands);
    ZLANE_TRY(record(*commands));
    return commands->run();
}
ZLANE_CATCH

/// Runs an operation with scratch of its own.
template <class Operation>
Status run_now(const Device& device, const Operation& operation,
               Status (*record)(Commands&, const Operation&, Span)) try {
    const auto bytes = scratch_bytes(device, operation);
    ZLANE_TRY(bytes);
    const auto scratch = device.allocate(*bytes);
    ZLANE_TRY(scratch);
    return run_now(device, [&](Commands& commands) { return record(commands, operation, *scratch); });
}
ZLANE_CATCH

/// Uploads an array, which must have exactly `count` elements.
inline Result<Buffer> upload_array(const Device& device, const char* name, Bytes array, std::uint64_t count,
                                   std::uint32_t element_bytes) {
    if (array.size == count * element_bytes) return device.upload(array);
    return Status(Code::invalid_argument, std::string("the ") + name + " take " + std::to_string(array.size) +
                                              " bytes, and not " + std::to_string(count) + " times " +
                                              std::to_string(element_bytes));
}

}  // namespace zlane::detail
