#include "zstd/device_batch.hpp"

#include "zlane/cuda.hpp"

namespace zlane::bench {
namespace {

/// Like `time_commands`, but each run is launched anew on the default stream, as a CUDA program would.
Measurement time_on_stream(const Device& device, const Options& options, const std::function<void()>& poison,
                           const std::function<void(Commands&)>& record) {
    const auto run = [&] {
        Commands commands = must(cuda::timed_commands(device, nullptr, Timing::total));
        record(commands);
        must(must(cuda::mark(device, nullptr))());
        return must(commands.seconds());
    };
    return {"stream", median_seconds(options, true, poison, run)};
}

Measurement decode_and_verify(const DeviceBatch& batch, const Options& options,
                              decltype(time_commands)& time) {
    const Device& device = batch.device;
    Limits limits;
    for (const auto& item : batch.workload.items) limits = limits + measure(item->compressed);
    limits.output_bytes = batch.output.size();
    for (const Item& item : batch.items)
        limits.largest_output = std::max(limits.largest_output.value_or(0), item.output_capacity);
    const Buffer items = must(device.upload(batch.items));
    const Buffer results = must(device.allocate(batch.items.size() * sizeof(ItemResult)));
    const Buffer scratch = must(device.allocate(must(decode_scratch_bytes(device, limits))));

    const Data& dictionary = batch.workload.dictionary;
    const DecodeOptions decoding{
        true, dictionary.empty() ? Dictionaries() : must(Dictionaries::create_one(device, dictionary))};
    must(prepare_decode(device, decoding));

    const Extents extents{{batch.input}, {batch.output}};
    const auto record = [&](Commands& commands) {
        if (batch.workload.from_host) must(commands.copy(batch.input, batch.pinned_input));
        must(decode(commands, {items.address(), results.address(), batch.items.size(), &extents}, limits,
                    scratch, decoding));
    };
    const auto poison = [&] { batch.poison(); };
    Measurement measurement = time(device, options, poison, record);
    measurement.scratch_bytes = scratch.size();

    std::vector<ItemResult> found(batch.items.size());
    must(device.download(found, results));
    for (std::size_t i = 0; i < found.size(); ++i) {
        must(to_status(found[i]));
        if (found[i].size != batch.items[i].output_capacity) throw std::runtime_error("a wrong size");
    }
    batch.verify();
    return measurement;
}

}  // namespace

Measurement run_zlane(const DeviceBatch& batch, const Options& options) {
    return decode_and_verify(batch, options, time_commands);
}

Measurement run_zlane_on_stream(const DeviceBatch& batch, const Options& options) {
    return decode_and_verify(batch, options, time_on_stream);
}

}  // namespace zlane::bench
