#include "zstd/device_batch.hpp"

namespace zlane::bench {

Measurement run_zlane(const DeviceBatch& batch, const Options& options) {
    const Device& device = batch.device;
    Limits limits;
    for (const auto& item : batch.workload.items) limits = limits + measure(item->compressed);
    limits.output_bytes = batch.output.size();
    const Buffer items = must(device.upload(batch.items));
    const Buffer results = must(device.allocate(batch.items.size() * sizeof(ItemResult)));
    const Buffer scratch = must(device.allocate(must(decode_scratch_bytes(device, limits))));

    const auto record = [&](Timing timing) {
        Commands commands = must(Commands::create(device, timing));
        if (batch.workload.from_host) must(commands.copy(batch.input, batch.pinned_input));
        must(decode(commands, {items.address(), results.address(), batch.items.size()}, limits, scratch));
        return commands;
    };
    Commands commands = record(Timing::total);
    const bool on_gpu = device.info().kind != DeviceKind::cpu;
    Measurement measurement{device.info().id, 0, scratch.size()};
    measurement.seconds = median_seconds(
        options, on_gpu, [&] { batch.poison(); },
        [&] {
            must(commands.submit());
            return must(commands.seconds());
        });

    std::vector<ItemResult> found(batch.items.size());
    must(device.download(found, results));
    for (std::size_t i = 0; i < found.size(); ++i) {
        must(to_status(found[i]));
        if (found[i].size != batch.items[i].output_capacity) throw std::runtime_error("a wrong size");
    }
    batch.verify();

    if (options.stages && on_gpu) {
        Commands staged = record(Timing::stages);
        for (int run = 0; run < 3; ++run) must(staged.run());
        measurement.stages = must(staged.stage_times());
    }
    return measurement;
}

}  // namespace zlane::bench
