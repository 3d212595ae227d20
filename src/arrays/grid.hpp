// The geometry of a read: which elements of each chunk are selected, and where they go.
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

    /// Sets `placement` to that of a chunk. It is a parameter so that its memory serves for many.
    void find(std::uint64_t place, Placement& placement) const;

private:
    struct Dimension {
        Slice slice;
        std::uint64_t chunk_length;
        std::uint64_t chunks;  ///< That are selected.
        std::uint64_t source_stride;
        std::uint64_t target_stride;
    };

    std::vector<Dimension> dimensions_;
    std::uint64_t chunk_bytes_ = 0;
    std::uint64_t places_ = 1;
    bool swaps_ = false;
};

}  // namespace zlane::arrays
