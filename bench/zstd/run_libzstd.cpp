#include <zstd.h>

#include <atomic>
#include <chrono>

#include "zstd/device_batch.hpp"

namespace zlane::bench {

std::string describe_libzstd(const Options& options) {
    return std::string("libzstd ") + ZSTD_versionString() + " on up to " + std::to_string(options.threads) +
           " threads";
}

Measurement run_libzstd(const DeviceBatch& batch, const Options& options) {
    const auto threads = static_cast<unsigned>(std::min<std::size_t>(options.threads, batch.items.size()));
    std::vector<std::shared_ptr<ZSTD_DCtx>> contexts(threads);
    for (auto& context : contexts) {
        context.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
        ZSTD_DCtx_loadDictionary(context.get(), batch.workload.dictionary.data(),
                                 batch.workload.dictionary.size());
    }

    const auto run = [&] {
        const auto start = std::chrono::steady_clock::now();
        std::atomic<std::size_t> next{0};
        on_threads(threads, [&](unsigned thread) {
            for (std::size_t i = next++; i < batch.items.size(); i = next++) {
                const Item& item = batch.items[i];
                const std::size_t size = ZSTD_decompressDCtx(
                    contexts[thread].get(), reinterpret_cast<void*>(item.output), item.output_capacity,
                    reinterpret_cast<const void*>(item.input), item.input_size);
                if (size != item.output_capacity) throw std::runtime_error(ZSTD_getErrorName(size));
            }
        });
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    const double seconds = median_seconds(
        options, false, [&] { batch.poison(); }, run);
    batch.verify();
    return {"libzstd", seconds};
}

}  // namespace zlane::bench
