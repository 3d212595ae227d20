#include "backends/vulkan/free_ranges.hpp"

#include <algorithm>

namespace zlane::detail::vulkan {

std::optional<FreeRanges::Handle> FreeRanges::take(std::uint64_t size) {
    const auto fitting = free_.lower_bound(size);
    if (fitting == free_.end()) return std::nullopt;
    const Handle range = fitting->second;
    std::list<Range> rest = make_range(range->block, range->offset + size, range->size - size);
    range->node = free_.extract(fitting);
    keep_rest(range, rest);
    return range;
}

FreeRanges::Handle FreeRanges::take_from_new(const void* block, std::uint64_t block_size,
                                             std::uint64_t size) {
    std::list<Range> whole = make_range(block, 0, block_size);
    std::list<Range> rest = make_range(block, size, block_size - size);
    const auto range = whole.begin();
    ranges_.splice(ranges_.end(), whole);
    keep_rest(range, rest);
    return range;
}

bool FreeRanges::give_back(Handle range) {
    const auto is_neighbour = [&](Handle other) {
        return other != ranges_.end() && other->block == range->block;
    };
    const auto before = [&] { return range == ranges_.begin() ? ranges_.end() : std::prev(range); };
    for (const auto other : {before(), std::next(range)}) {
        if (!is_neighbour(other) || !other->node.empty()) continue;
        range->offset = std::min(range->offset, other->offset);
        range->size += other->size;
        free_.erase(other->listed);
        ranges_.erase(other);
    }
    if (is_neighbour(before()) || is_neighbour(std::next(range))) {
        list_as_free(range);
        return false;
    }
    ranges_.erase(range);
    return true;
}

/// A range in use, in a list of its own so that it can be spliced in later. No range if the size is zero.
std::list<FreeRanges::Range> FreeRanges::make_range(const void* block, std::uint64_t offset,
                                                    std::uint64_t size) {
    std::list<Range> made;
    if (size == 0) return made;
    BySize source;
    made.push_back({block, offset, size, source.extract(source.emplace()), {}});
    return made;
}

/// Cuts `rest` off the end of a range, and lists it as free.
void FreeRanges::keep_rest(Handle range, std::list<Range>& rest) {
    if (rest.empty()) return;
    range->size -= rest.front().size;
    ranges_.splice(std::next(range), rest);
    list_as_free(std::next(range));
}

void FreeRanges::list_as_free(Handle range) {
    range->node.key() = range->size;
    range->node.mapped() = range;
    range->listed = free_.insert(std::move(range->node));
}

}  // namespace zlane::detail::vulkan
