#include "zstd/cpu/batch.hpp"

#include <algorithm>
#include <new>

#include "primitives/common/arguments.hpp"
#include "runtime/parallel.hpp"
#include "runtime/scratch.hpp"
#include "runtime/try.hpp"
#include "zstd/cpu/item_decoder.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

/// Less input is decoded in the time that helpers take to start.
constexpr u64 least_shared_input = 128 << 10;

struct Stations {
    uint count;
    Address first;
};

constexpr u64 station_bytes = detail::round_up(sizeof(Station), 128);

/// Under a budget there are fewer threads.
Result<Stations> carve(detail::ScratchCarver& scratch, const detail::Backend& backend,
                       const Capacity& capacity) {
    const u64 helpers =
        min(capacity.output_bytes / least_shared_input, u64(capacity.items)) * Crew::most_helpers;
    // Scratch stays in step with the work, however many cores there are.
    constexpr u64 work_per_thread = 512 << 10;
    const u64 busy = 1 + (capacity.output_bytes + capacity.pool_bytes) / work_per_thread;
    const u64 affordable = capacity.scratch_budget / station_bytes;
    if (affordable == 0 && capacity.items != 0)
        return budget_too_small(capacity.scratch_budget, station_bytes);
    const uint count =
        uint(std::min<u64>({backend.traits.resident_threads, capacity.items + helpers, busy, affordable}));
    return Stations{count, scratch.take_array<Station>(count)};
}

struct LargeItem {
    u64 index;
    std::size_t first_helper;
    std::size_t helpers;
};

/// Items get threads in proportion to their input. Those whose share is several go first, with helpers.
std::vector<LargeItem> find_large_items(std::span<const Item> items, uint threads) {
    double total = 0;
    for (const Item& item : items) total += double(item.input_size);
    std::vector<LargeItem> large;
    std::size_t assigned = 0;
    for (u64 i = 0; i < items.size(); ++i) {
        if (items[i].input_size < least_shared_input) continue;
        const auto share = std::size_t(double(items[i].input_size) / total * threads);
        if (share < 2) continue;
        large.push_back({i, assigned, std::min(share - 1, Crew::most_helpers)});
        assigned += large.back().helpers;
    }
    return large;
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

void decode_batch(const Request& request, Stations stations) {
    const Batch& batch = request.batch;
    const u64 count = detail::read_on_host(batch.count);
    const std::span items(&object_at<const Item>(batch.items), count);
    const std::vector<FrameEnd*> ends = place_frame_ends(request, items);
    const std::vector<LargeItem> large = find_large_items(items, stations.count);

    const std::span all(&object_at<Station>(stations.first), stations.count);
    const std::size_t helpers = large.empty() ? 0 : large.back().first_helper + large.back().helpers;
    for (Station& station : all.first(helpers)) new (&station) Station;
    const auto decode = [&](Crew& crew, u64 item) {
        ItemResult& result = (&object_at<ItemResult>(batch.results))[item];
        if (request.capacity.is_slice) return decode_item_slice(crew, items[item], request, result);
        result = decode_item(crew, items[item], request, ends.empty() ? nullptr : ends[item]);
    };
    std::atomic<std::size_t> next_station{helpers};
    detail::run_workers(
        min(u64(all.size() - helpers), count), large.size() + count, [&](detail::WorkQueue& queue) {
            Station& own = *new (&all[next_station++]) Station;
            Crew alone(own, {});
            for (u64 job = 0; queue.take(job);) {
                if (job < large.size()) {
                    Crew crew(own, all.subspan(large[job].first_helper, large[job].helpers));
                    decode(crew, large[job].index);
                } else if (!std::ranges::binary_search(large, job - large.size(), {}, &LargeItem::index)) {
                    decode(alone, job - large.size());
                }
            }
        });
}

}  // namespace

Result<std::uint64_t> cpu_scratch_bytes(const detail::Backend& backend, const Capacity& capacity) {
    detail::ScratchCarver sizer;
    ZLANE_TRY(carve(sizer, backend, capacity));
    return sizer.used();
}

Status record_on_cpu(detail::Recording& recording, const Request& request) {
    detail::ScratchCarver carver(request.scratch);
    const auto carved = carve(carver, recording.backend(), request.capacity);
    ZLANE_TRY(carved);
    const Stations stations = *carved;
    ZLANE_TRY(carver.check());
    return recording.record("decode", [&] { recording.call([=] { decode_batch(request, stations); }); });
}

}  // namespace zlane::zstd
