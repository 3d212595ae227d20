#include "primitives/sort/recorder.hpp"

#include "kernel_list.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {
namespace {

using namespace dialect;

bool has_short_rows(const Sort& sort, const SortShape& shape) {
    return row_length_of(sort) <= shape.short_row;
}

const Kernel& bundle_kernel(const Sort& sort) {
    return size_of(sort.key_type) == 8 ? kernels::sort_bundles_k2 : kernels::sort_bundles_k1;
}

/// Whether the result could show in which order equal keys came out.
bool shows_ties(const Sort& sort) {
    const uint width = 8 * size_of(sort.key_type);
    return sort.value_bytes != 0 || merges_keys(sort.key_type, sort.options.float_order) ||
           sort.options.end_bit.value_or(width) - sort.options.begin_bit != width;
}

const Kernel& short_rows_kernel(const Sort& sort, bool tagged) {
    using namespace kernels;
    if (size_of(sort.key_type) == 8) return tagged ? sort_short_rows_k2_tagged : sort_short_rows_k2;
    return tagged ? sort_short_rows_k1_tagged : sort_short_rows_k1;
}

/// With offsets, a bundle's last segment may reach almost as far again, so the size is half of what a group
/// takes. With rows it is as many whole rows as a group takes, which is 0 if they are long.
uint bundle_size(const Sort& sort, const SortShape& shape) {
    if (sort.segments) return shape.group_limit / 2;
    const uint length = row_length_of(sort);
    return length * (has_short_rows(sort, shape) ? PRIMITIVE_THREADS >> network_lane_bits(length)
                                                 : shape.group_limit / length);
}

/// Each long segment has some full tiles, and at most one that is not full.
u64 most_tiles(const Sort& sort, const SortShape& shape) {
    const u64 keys = sort.count.maximum;
    const u64 long_segments = sort.segments
                                  ? min(sort.segments->count.maximum, keys / (bundle_size(sort, shape) + 1))
                                  : divide_up(keys, row_length_of(sort));
    return keys / shape.tile_size(sort) + long_segments;
}

}  // namespace

Status prepare_sort(Backend& backend, const Sort& sort) {
    KernelList all = tiled_sort_kernels(backend, sort);
    all.push_back(&bundle_kernel(sort));
    if (sort.options.row_length != 0) {
        all.push_back(&short_rows_kernel(sort, true));
        if (sort.value_bytes == 0) all.push_back(&short_rows_kernel(sort, false));
    }
    if (has_parts(sort)) all.push_back(&kernels::plan_segments);
    return backend.prepare_all(all);
}

std::uint64_t sort_scratch_bytes(const Backend& backend, const Sort& sort) {
    const auto bytes_for = [&](u64 count) {
        Sort sized = sort;
        sized.count.maximum = count;
        ScratchCarver sizer;
        const SortRecorder recorder(backend, sized, sizer);
        return sizer.used();
    };
    // Short tiles take more for each key than long ones.
    const u64 few_keys = shape_of(backend, sort).few_keys;
    return max(bytes_for(sort.count.maximum), sort.count.maximum > few_keys ? bytes_for(few_keys) : 0);
}

SortRecorder::SortRecorder(const Backend& backend, const Sort& sort, ScratchCarver& scratch)
    : sort_(sort), shape_(shape_of(backend, sort)), passes_(sort) {
    if (!has_parts(sort)) {
        passes_.take_spares(sort, scratch);
        tiled_.emplace(backend, sort, sort.count, scratch);
        return;
    }
    segments_ = {sort.segments ? sort.segments->offsets : NULL_ADDRESS, NULL_ADDRESS, row_length_of(sort),
                 bundle_size(sort, shape_)};
    bundles_.emplace(backend, sort.count, scratch);
    bundles_->add_grid(segments_.bundle_size == 0 ? max_elements : segments_.bundle_size);
    if (!sort.segments && segments_.bundle_size != 0) return;

    passes_.take_spares(sort, scratch);
    segments_.plan =
        bundles_->take_zeroed(scratch, SEGMENT_PLAN_WORDS, sizeof(BundleSegments) / sizeof(uint));
    max_tiles_ = uint(most_tiles(sort, shape_));
    long_segments_ = scratch.take_array<LongSegment>(max_tiles_);
    tiled_.emplace(backend, sort, Count::on_device(segments_.plan + offsetof(SegmentPlan, tiles), max_tiles_),
                   scratch);
}

BundleArgs SortRecorder::bundle_arguments(CountArg count, SegmentsArg segments) const {
    return {count, passes_.ends, passes_.order, passes_.digits, segments, sort_.value_bytes, 0};
}

void SortRecorder::record(Recording& recording) const {
    if (bundles_) return record_parts(recording);
    if (sort_.count.maximum > shape_.group_limit) return tiled_->record(recording, passes_, NULL_ADDRESS);
    const SegmentsArg one_row{NULL_ADDRESS, NULL_ADDRESS, shape_.group_limit, shape_.group_limit};
    recording.dispatch(bundle_kernel(sort_), 1U, bundle_arguments(argument_of(sort_.count), one_row));
}

void SortRecorder::record_parts(Recording& recording) const {
    bundles_->record(recording);
    if (tiled_) {
        const Count segments =
            sort_.segments ? sort_.segments->count : divide_up(sort_.count.maximum, segments_.row_length);
        recording.dispatch(
            kernels::plan_segments,
            recording.looping_groups(max(segments.maximum, u64(1)), PRIMITIVE_THREADS, PRIMITIVE_THREADS),
            PlanSegmentsArgs{bundles_->planned_count(), argument_of(segments), segments_,
                             LongSegmentTable(long_segments_), shape_.tile_size(sort_), max_tiles_});
        recording.barrier();
    }
    const Kernel& kernel =
        has_short_rows(sort_, shape_) ? short_rows_kernel(sort_, shows_ties(sort_)) : bundle_kernel(sort_);
    if (segments_.bundle_size != 0)
        bundles_->dispatch(recording, kernel, 0, bundle_arguments(bundles_->count(), segments_));
    if (tiled_ && sort_.count.maximum > segments_.bundle_size)
        tiled_->record(recording, passes_, long_segments_);
}

}  // namespace zlane::detail
