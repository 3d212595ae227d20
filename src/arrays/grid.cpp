#include "arrays/grid.hpp"

#include <algorithm>
#include <numeric>

#include "primitives/boxes/check.hpp"
#include "runtime/arithmetic.hpp"

namespace zlane {
namespace arrays {
namespace {

using u64 = std::uint64_t;

/// Positions and sizes stay below this, so that a sum of two does not wrap.
constexpr u64 beyond_any_array = u64{1} << 63;

u64 saturating_product(u64 a, u64 b) {
    return b != 0 && a >= beyond_any_array / b ? beyond_any_array : a * b;
}

/// The same positions, with a step of 1 if there is no second one.
Result<Slice> checked_slice(Slice slice, u64 chunk_length) {
    if (chunk_length == 0 || chunk_length > max_chunk_bytes) {
        return Status(Code::invalid_argument, "a chunk is " + std::to_string(chunk_length) +
                                                  " long, and must be from 1 to " +
                                                  std::to_string(max_chunk_bytes));
    }
    if (slice.step == 0) return Status(Code::invalid_argument, "Slice::step is 0");
    if (slice.count <= 1) slice.step = 1;
    const u64 extent = saturating_product(std::max<u64>(slice.count, 1) - 1, slice.step);
    if (slice.start < beyond_any_array - extent) return slice;
    return Status(Code::invalid_argument, "a slice reaches position 2^63");
}

/// A step shorter than a chunk meets every chunk on its way. Any other meets each chunk once, or misses it.
u64 count_chunks(const Slice& slice, u64 chunk_length) {
    if (slice.count == 0 || slice.step >= chunk_length) return slice.count;
    return (slice.start + (slice.count - 1) * slice.step) / chunk_length - slice.start / chunk_length + 1;
}

/// How many of the slice's positions lie before the `nth` of the chunks that it meets.
u64 positions_before(const Slice& slice, u64 chunk_length, u64 nth) {
    if (nth == 0 || slice.step >= chunk_length) return nth;
    return std::min(detail::divide_up(nth * chunk_length - slice.start % chunk_length, slice.step),
                    slice.count);
}

Status check_description(const ArrayRead& read) {
    const std::size_t dimensions = read.chunk_shape.size();
    ZLANE_TRY(detail::check_elements("ArrayRead", dimensions, read.element_bytes, read.swap_bytes));
    if (read.selection.size() != dimensions) {
        return {Code::invalid_argument, "ArrayRead::selection has " + std::to_string(read.selection.size()) +
                                            " slices for " + std::to_string(dimensions) + " axes"};
    }
    std::vector<std::uint32_t> axes(dimensions);
    std::iota(axes.begin(), axes.end(), 0);
    if (!read.order.empty() && !std::ranges::is_permutation(read.order, axes))
        return {Code::invalid_argument, "ArrayRead::order must have each axis once"};
    if (read.fill.empty() || read.fill.size() == read.element_bytes) return {};
    return {Code::invalid_argument, "ArrayRead::fill has " + std::to_string(read.fill.size()) +
                                        " bytes, and an element has " + std::to_string(read.element_bytes)};
}

}  // namespace

Result<Grid> Grid::of(const ArrayRead& read) {
    ZLANE_TRY(check_description(read));
    Grid grid;
    grid.swaps_ = read.swap_bytes != 1;
    grid.dimensions_.resize(read.chunk_shape.size());
    grid.chunk_bytes_ = read.element_bytes;
    u64 selected_bytes = read.element_bytes;
    for (std::size_t axis = read.chunk_shape.size(); axis-- != 0;) {
        Dimension& dimension = grid.dimensions_[axis];
        dimension.chunk_length = read.chunk_shape[axis];
        const auto slice = checked_slice(read.selection[axis], dimension.chunk_length);
        ZLANE_TRY(slice);
        dimension.slice = *slice;
        dimension.chunks = count_chunks(*slice, dimension.chunk_length);
        dimension.target_stride = selected_bytes;
        selected_bytes = saturating_product(selected_bytes, slice->count);
        grid.places_ = saturating_product(grid.places_, dimension.chunks);

        const std::size_t stored = read.order.empty() ? axis : read.order[axis];
        grid.dimensions_[stored].source_stride = grid.chunk_bytes_;
        grid.chunk_bytes_ = saturating_product(grid.chunk_bytes_, read.chunk_shape[stored]);
    }
    if (selected_bytes <= read.destination.size && selected_bytes != beyond_any_array) return grid;
    return Status(Code::invalid_argument, "the selection has " + std::to_string(selected_bytes) +
                                              " bytes, and the destination has room for " +
                                              std::to_string(read.destination.size));
}

void Grid::find(std::uint64_t place, Placement& placement) const {
    placement.source = placement.target = 0;
    placement.in_place = !swaps_;
    placement.axes.resize(dimensions_.size());
    for (std::size_t axis = dimensions_.size(); axis-- != 0;) {
        const auto& [slice, length, chunks, source_stride, target_stride] = dimensions_[axis];
        const u64 before = positions_before(slice, length, place % chunks);
        const u64 count = positions_before(slice, length, place % chunks + 1) - before;
        place /= chunks;
        placement.source += (slice.start + before * slice.step) % length * source_stride;
        placement.target += before * target_stride;
        placement.axes[axis] = {count, std::int64_t(count == 1 ? 0 : slice.step * source_stride),
                                std::int64_t(target_stride)};
        placement.in_place &= count == length && (length == 1 || source_stride == target_stride);
    }
}

}  // namespace arrays

Result<std::vector<std::uint64_t>> selected_chunks(const Slice& slice, std::uint64_t chunk_length) try {
    using namespace arrays;
    const auto checked = checked_slice(slice, chunk_length);
    ZLANE_TRY(checked);
    std::vector<std::uint64_t> chunks;
    const std::uint64_t count = count_chunks(*checked, chunk_length);
    if (count > chunks.max_size()) return detail::out_of_host_memory();
    chunks.reserve(count);
    for (std::uint64_t nth = 0; nth < count; ++nth)
        chunks.push_back((slice.start + positions_before(*checked, chunk_length, nth) * checked->step) /
                         chunk_length);
    return chunks;
}
ZLANE_CATCH

}  // namespace zlane
