#include "runtime/listing.hpp"

#include <algorithm>

#include "runtime/arithmetic.hpp"

namespace zlane::detail {
namespace {

Span hull(Span a, Span b) {
    const Address start = std::min(a.address, b.address);
    return {start, std::max(a.address + a.size, b.address + b.size) - start};
}

/// The listed range that can take in another and still fit its slot; else the number of ranges.
std::size_t find_partner(const std::vector<Span>& listed, Span range, std::uint64_t most) {
    const auto can_join = [&](Span other) {
        return other.address >> 32 == range.address >> 32 && hull(other, range).size <= most;
    };
    return std::size_t(std::ranges::find_if(listed, can_join) - listed.begin());
}

std::uint64_t further_slots(const std::vector<Span>& listed, Span range, std::uint64_t most) {
    return find_partner(listed, range, most) != listed.size() ? 0 : divide_up(range.size, most);
}

}  // namespace

bool Listing::try_add(const Footprint& entry) {
    if (traits_.slots == 0) return true;
    const std::uint64_t most = most_in_a_slot(traits_);
    const std::uint64_t more = further_slots(extents_.inputs, entry.input, most) +
                               further_slots(extents_.outputs, entry.output, most);
    const bool is_first = extents_.inputs.empty() && extents_.outputs.empty();
    if (more != 0 && slots_ + more > traits_.slots && !is_first) return false;
    add(entry);
    return true;
}

void Listing::add(const Footprint& entry) {
    if (traits_.slots == 0) return;
    const std::uint64_t most = most_in_a_slot(traits_);
    for (const auto& [listed, range] :
         {std::pair(&extents_.inputs, entry.input), std::pair(&extents_.outputs, entry.output)}) {
        if (range.size == 0) continue;
        if (const std::size_t partner = find_partner(*listed, range, most); partner != listed->size()) {
            (*listed)[partner] = hull((*listed)[partner], range);
        } else {
            listed->push_back(range);
            slots_ += divide_up(range.size, most);
        }
    }
}

}  // namespace zlane::detail
