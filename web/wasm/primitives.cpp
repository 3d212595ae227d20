// Scan, sort, compact and fill, recorded into the page's encoder.
//
// The script passes an operation as a list of doubles, in the order in which it is read here. With no
// encoder, an export prepares the operation instead of recording it.
#include <vector>

#include "module.hpp"

/// A buffer of the page's with at least so many bytes, which stays valid for the work that is recorded.
extern "C" __attribute__((import_module("webgpu"), import_name("scratch"))) WGPUBuffer page_scratch(
    double bytes);

namespace zlane::web {
namespace {

class Call {
public:
    Call(WGPUCommandEncoder encoder, const double* numbers) : encoder_(encoder), next_(numbers) {}

    std::uint32_t word() { return std::uint32_t(*next_++); }
    std::uint64_t number() { return std::uint64_t(*next_++); }
    bool flag() { return word() != 0; }

    /// A buffer's handle, or 0 for none, and an offset. The rest of the buffer must have `bytes`.
    Span range(const char* name, std::uint64_t bytes) {
        auto* handle = reinterpret_cast<WGPUBuffer>(std::uintptr_t(word()));
        const std::uint64_t offset = number();
        if (!handle) return {};
        const Span whole = keep(handle);
        if (status_ && offset + bytes > whole.size) {
            status_ = {Code::invalid_argument, std::string(name) + " needs " + std::to_string(bytes) +
                                                   " bytes from offset " + std::to_string(offset) +
                                                   ", and its buffer has " + std::to_string(whole.size)};
        }
        return whole.subspan(offset);
    }
    Address array(const char* name, const Count& count, std::uint64_t element_bytes) {
        return range(name, count.maximum * element_bytes).address;
    }

    /// The number, and the range that holds it if it is only the most.
    Count count(const char* name) {
        const std::uint64_t most = number();
        return Count::on_device(range(name, sizeof(std::uint32_t)).address, most);
    }

    template <class Operation>
    Code run(const Operation& operation, Status (*record)(Commands&, const Operation&, Span)) {
        if (!devices().gpu)
            return report({Code::device_unavailable, "this needs a GPUDevice that zlane can use"});
        const Device& device = *devices().gpu;
        if (!encoder_) return report(prepare(device, operation));
        const auto bytes = scratch_bytes(device, operation);
        ZLANE_WEB_TRY(bytes);
        const Span scratch = keep(page_scratch(double(*bytes)));
        ZLANE_WEB_TRY(status_);
        auto commands = webgpu::commands(device, encoder_);
        ZLANE_WEB_TRY(commands);
        return report(record(*commands, operation, scratch));
    }

private:
    Span keep(WGPUBuffer handle) {
        auto wrapped = webgpu::wrap(*devices().gpu, handle);
        if (wrapped) return buffers_.emplace_back(std::move(*wrapped));
        status_ = wrapped.status();
        return {};
    }

    WGPUCommandEncoder encoder_;
    const double* next_;
    std::vector<Buffer> buffers_;
    Status status_;
};

}  // namespace

extern "C" {

Code ZLANE_EXPORT(run_scan)(WGPUCommandEncoder encoder, const double* numbers) {
    Call call(encoder, numbers);
    Scan operation{.type = Type(call.word()), .options = {.exclusive = call.flag()}};
    operation.count = call.count("count");
    operation.input = call.array("input", operation.count, size_of(operation.type));
    operation.output = call.array("output", operation.count, size_of(operation.type));
    operation.total = call.array("total", 1, size_of(operation.type));
    return call.run(operation, scan);
}

Code ZLANE_EXPORT(run_sort)(WGPUCommandEncoder encoder, const double* numbers) {
    Call call(encoder, numbers);
    Sort operation{.key_type = Type(call.word()), .value_bytes = call.word()};
    operation.options = {.descending = call.flag(), .begin_bit = call.word(), .end_bit = call.word()};
    operation.count = call.count("count");
    operation.keys = call.array("keys", operation.count, size_of(operation.key_type));
    operation.sorted_keys = call.array("sortedKeys", operation.count, size_of(operation.key_type));
    operation.values = call.array("values", operation.count, operation.value_bytes);
    operation.sorted_values = call.array("sortedValues", operation.count, operation.value_bytes);
    return call.run(operation, sort);
}

Code ZLANE_EXPORT(run_compact)(WGPUCommandEncoder encoder, const double* numbers) {
    Call call(encoder, numbers);
    Compact operation{.flag_bytes = call.word(), .item_bytes = call.word()};
    operation.count = call.count("count");
    operation.flags = call.array("flags", operation.count, operation.flag_bytes);
    operation.items = call.array("items", operation.count, operation.item_bytes);
    operation.indices = operation.items == 0;
    operation.output = call.array("output", 0, operation.item_bytes);  // It may be as short as what is kept.
    operation.kept = call.array("kept", 1, sizeof(std::uint32_t));
    return call.run(operation, compact);
}

Code ZLANE_EXPORT(run_fill)(WGPUCommandEncoder encoder, const double* numbers) {
    Call call(encoder, numbers);
    const std::uint64_t low = call.word();
    Fill operation{.pattern = low | call.number() << 32, .pattern_bytes = call.word()};
    operation.target = call.range("target", 0);
    operation.start = call.count("start");
    operation.length = call.count("length");
    return call.run(operation, fill);
}
}

}  // namespace zlane::web
