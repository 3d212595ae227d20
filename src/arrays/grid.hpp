// The geometry of a read: which elements of each chunk are selected, and where they go. Along one axis, with
// chunks of 4 and the slice that takes every third position from 5:
//
//     position       0 1 2 3 | 4 5 6 7 | 8 9 10 11 | 12 13 14 15
//     selected               |   a     | b       c |        d          the destination is a b c d
//     place                  | 0       | 1         | 2
//
// A chunk's *place* numbers it among those that the selection meets, with the last axis changing fastest.
#pragma once

#include "zlane/array.hpp"
#include "zlane/boxes.hpp"

namespace zlane::arrays {

/// The part of a chunk that is selected. Its offsets are in bytes.
struct Placement {
    std::uint64_t source = 0;  ///< From the start of the chunk's content.
    std::uint64_t target = 0;  ///< From the start of the destination.
    std::vector<BoxAxis> axes{};
    /// The whole content goes to `target` just as it is, so the chunk can be decoded there.
    bool in_place = false;
};

class Grid {
public:
    /// Checks all that describes the array, the selection and the destination.
    static Result<Grid> of(const ArrayRead& read);

    [[nodiscard]] std::uint64_t chunk_bytes() const { return chunk_bytes_; }
    [[nodiscard]] std::uint64_t places() const { return places_; }

    /// Sets `placement` to that of the chunk at `place`. It is not returned, so that one allocation of its
    /// axes serves for many chunks.
    void find(std::uint64_t place, Placement& placement) const;

private:
    struct Dimension {
        Slice slice;
        std::uint64_t chunk_length;
        std::uint64_t chunks;  ///< How many chunks the slice meets along this axis.
        std::uint64_t source_stride;
        std::uint64_t target_stride;
    };

    std::vector<Dimension> dimensions_;
    std::uint64_t chunk_bytes_ = 0;
    std::uint64_t places_ = 1;
    bool swaps_ = false;
};

}  // namespace zlane::arrays
