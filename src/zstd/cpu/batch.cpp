#include "zstd/cpu/batch.hpp"

#include <new>

#include "primitives/common/arguments.hpp"
#include "runtime/parallel.hpp"
#include "runtime/scratch.hpp"
#include "runtime/try.hpp"
#include "zstd/cpu/item_decoder.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

struct Workers {
    uint count;
    Address decoders;
};

Workers carve(detail::ScratchCarver& scratch, const detail::Backend& backend, const Capacity& capacity) {
    const uint count = min(backend.traits.resident_threads, capacity.items);
    return {count, scratch.take_array<BlockDecoder>(count)};
}

void decode_batch(const Batch& batch, Workers workers, const DecodeOptions& options) {
    const u64 count = detail::read_on_host(batch.count);
    std::atomic<uint> next_decoder{0};
    detail::run_workers(workers.count, count, [&](detail::WorkQueue& queue) {
        auto* decoder = new (&object_at<BlockDecoder>(workers.decoders) + next_decoder++) BlockDecoder;
        for (u64 item = 0; queue.take(item);) {
            (&object_at<ItemResult>(batch.results))[item] =
                decode_item(*decoder, (&object_at<const Item>(batch.items))[item], options);
        }
    });
}

}  // namespace

std::uint64_t cpu_scratch_bytes(const detail::Backend& backend, const Capacity& capacity) {
    detail::ScratchCarver sizer;
    carve(sizer, backend, capacity);
    return sizer.used();
}

Status record_on_cpu(detail::Recording& recording, const Batch& batch, const Capacity& capacity, Span scratch,
                     const DecodeOptions& options) {
    detail::ScratchCarver carver(scratch);
    const Workers workers = carve(carver, recording.backend(), capacity);
    ZLANE_TRY(carver.check());
    return recording.record("decode",
                            [&] { recording.call([=] { decode_batch(batch, workers, options); }); });
}

}  // namespace zlane::zstd
