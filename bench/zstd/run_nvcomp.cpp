#include <nvcomp.h>
#include <nvcomp/zstd.h>

#include "cuda_timer.hpp"
#include "zstd/device_batch.hpp"

namespace zlane::bench {
namespace {

void check(nvcompStatus_t status) {
    if (status != nvcompSuccess) throw std::runtime_error("nvCOMP status " + std::to_string(status));
}

/// nvCOMP takes an array for each field.
Buffer upload_field(const DeviceBatch& batch, std::uint64_t Item::*field) {
    std::vector<std::uint64_t> values;
    values.reserve(batch.items.size());
    for (const Item& item : batch.items) values.push_back(item.*field);
    return must(batch.device.upload(values));
}

}  // namespace

std::string describe_nvcomp() {
    nvcompProperties_t properties{};
    check(nvcompGetProperties(&properties));
    return "nvCOMP " + std::to_string(properties.version / 1000) + "." +
           std::to_string(properties.version % 1000 / 100);
}

Measurement run_nvcomp(const DeviceBatch& batch, const Options& options) {
    const CudaTimer timer(batch.device);
    const std::size_t count = batch.items.size();
    const Buffer inputs = upload_field(batch, &Item::input);
    const Buffer input_sizes = upload_field(batch, &Item::input_size);
    const Buffer outputs = upload_field(batch, &Item::output);
    const Buffer capacities = upload_field(batch, &Item::output_capacity);
    const Buffer sizes = must(batch.device.allocate(count * sizeof(std::size_t)));
    const Buffer statuses = must(batch.device.allocate(count * sizeof(nvcompStatus_t)));

    std::size_t largest = 0;
    for (const Item& item : batch.items) largest = std::max(largest, item.output_capacity);
    std::size_t scratch_bytes = 0;
#if NVCOMP_VER_MAJOR >= 6
    check(nvcompBatchedZstdDecompressGetTempSize(count, largest, nvcompBatchedZstdDecompressDefaultOpts,
                                                 &scratch_bytes, batch.output.size(), timer.stream));
#else
    check(nvcompBatchedZstdDecompressGetTempSizeAsync(count, largest, nvcompBatchedZstdDecompressDefaultOpts,
                                                      &scratch_bytes, batch.output.size()));
#endif
    const Buffer scratch = must(batch.device.allocate(scratch_bytes));

    const auto enqueue = [&] {
        if (batch.workload.from_host) {
            must(cudaMemcpyAsync(pointer_to<void>(batch.input.address()), batch.pinned_input.data(),
                                 batch.input.size(), cudaMemcpyHostToDevice, timer.stream));
        }
        check(nvcompBatchedZstdDecompressAsync(
            pointer_to<const void*>(inputs.address()), pointer_to<std::size_t>(input_sizes.address()),
            pointer_to<std::size_t>(capacities.address()), pointer_to<std::size_t>(sizes.address()), count,
            pointer_to<void>(scratch.address()), scratch_bytes, pointer_to<void*>(outputs.address()),
            nvcompBatchedZstdDecompressDefaultOpts, pointer_to<nvcompStatus_t>(statuses.address()),
            timer.stream));
    };
    const double seconds = median_seconds(
        options, true, [&] { batch.poison(); }, [&] { return timer.time(enqueue); });

    std::vector<nvcompStatus_t> found(count);
    must(batch.device.download(found, statuses));
    for (const nvcompStatus_t status : found) check(status);
    batch.verify();
    return {"nvcomp", seconds, scratch_bytes};
}

}  // namespace zlane::bench
