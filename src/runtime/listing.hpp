// Cutting work into runs whose memory one dispatch can reach, on a device with `Traits::slots`.
// On any other device all of the work is one run, and nothing is listed.
#pragma once

#include "runtime/backend.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {

/// A view starts on a multiple of this, in its buffer.
constexpr std::uint64_t slot_alignment = 256;

/// The longest range that is sure to fit one slot, wherever it starts.
inline std::uint64_t most_in_a_slot(const Traits& traits) {
    return traits.slots == 0 ? UINT64_MAX : traits.slot_bytes - slot_alignment;
}

/// What one entry of a table reads and writes.
struct Footprint {
    Span input{};
    Span output{};
};

/// Gathers the footprints of a table's entries into a few ranges.
class Listing {
public:
    /// `other_slots` are for what the operation uses besides, such as the table itself.
    Listing(const Traits& traits, std::uint32_t other_slots) : traits_(traits), slots_(other_slots) {}

    /// Adds it if there are slots enough, or if it is the first.
    bool try_add(const Footprint& entry);
    void add(const Footprint& entry);

    [[nodiscard]] const Extents& extents() const { return extents_; }

private:
    const Traits& traits_;
    std::uint64_t slots_;
    Extents extents_;
};

/// Calls `record(first, end, extents)`, which returns a Status, for runs of `count` entries.
template <class FootprintOf, class Record>
Status for_each_run(const Traits& traits, std::uint32_t other_slots, std::size_t count,
                    const FootprintOf& footprint_of, const Record& record) {
    for (std::size_t first = 0; first < count;) {
        Listing listing(traits, other_slots);
        std::size_t end = traits.slots == 0 ? count : first;
        while (end < count && listing.try_add(footprint_of(end))) ++end;
        ZLANE_TRY(record(first, end, listing.extents()));
        first = end;
    }
    return {};
}

}  // namespace zlane::detail
