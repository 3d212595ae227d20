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

/// For each item, the place of its first block in `Request::frame_ends`. Empty if those are not wanted.
std::vector<FrameEnd*> place_frame_ends(const Request& request, std::span<const Item> items) {
    std::vector<FrameEnd*> places;
    if (request.frame_ends == 0) return places;
    FrameEnd* place = &object_at<FrameEnd>(request.frame_ends);
    for (const Item& item : items) {
        places.push_back(place);
        for (Walk walk = start_walk(item.input, item.input_size); next_block(walk);) ++place;
    }
    return places;
}

void decode_batch(const Request& request, Workers workers) {
    const Batch& batch = request.batch;
    const u64 count = detail::read_on_host(batch.count);
    const std::span items(&object_at<const Item>(batch.items), count);
    const std::vector<FrameEnd*> ends = place_frame_ends(request, items);
    std::atomic<uint> next_decoder{0};
    detail::run_workers(workers.count, count, [&](detail::WorkQueue& queue) {
        auto* decoder = new (&object_at<BlockDecoder>(workers.decoders) + next_decoder++) BlockDecoder;
        for (u64 item = 0; queue.take(item);) {
            (&object_at<ItemResult>(batch.results))[item] =
                decode_item(*decoder, items[item], request, ends.empty() ? nullptr : ends[item]);
        }
    });
}

}  // namespace

std::uint64_t cpu_scratch_bytes(const detail::Backend& backend, const Capacity& capacity) {
    detail::ScratchCarver sizer;
    carve(sizer, backend, capacity);
    return sizer.used();
}

Status record_on_cpu(detail::Recording& recording, const Request& request) {
    detail::ScratchCarver carver(request.scratch);
    const Workers workers = carve(carver, recording.backend(), request.capacity);
    ZLANE_TRY(carver.check());
    return recording.record("decode", [&] { recording.call([=] { decode_batch(request, workers); }); });
}

}  // namespace zlane::zstd
