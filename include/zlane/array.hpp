// Reading a selection of a chunked N-dimensional array, from files or host memory to the device.
#pragma once

#include <variant>

#include "zlane/chunks.hpp"

namespace zlane {

/// `count` positions along one axis, from `start` on and `step` apart.
struct Slice {
    std::uint64_t start = 0;
    std::uint64_t count = 0;
    std::uint64_t step = 1;
};

/// The chunks along an axis that hold any of a slice's positions, in order.
ZLANE_API Result<std::vector<std::uint64_t>> selected_chunks(const Slice& slice, std::uint64_t chunk_length);

/// A regular file, or host memory that lasts unchanged until the read has ended.
using ChunkSource = std::variant<std::filesystem::path, Bytes>;

struct StoredChunk {
    static constexpr std::uint64_t absent = UINT64_MAX;

    /// Which chunk this is. Those that `selected_chunks` gives for each axis form a grid, counted in C order.
    std::uint64_t place = 0;
    std::uint64_t source =
        absent;  ///< An index into `ArrayRead::sources`. An absent chunk has the fill value.
    ByteRange range{};
    std::uint64_t skipped_filters = 0;  ///< As in `ChunkItem`.
};

struct ArrayRead {
    /// Every chunk is stored whole, even at the array's edge. Empty for an array of no dimensions.
    std::vector<std::uint64_t> chunk_shape{};
    /// The axes as a chunk is stored, the slowest first. Empty for C order.
    std::vector<std::uint32_t> order{};
    std::uint32_t element_bytes = 1;
    std::uint32_t swap_bytes = 1;      ///< As in `CopyBoxes`.
    std::vector<std::uint8_t> fill{};  ///< One element as the destination holds it. Empty for zeros.
    std::vector<Filter> filters{};     ///< As in `ChunkFormat`.

    std::vector<Slice> selection{};  ///< One for each axis.
    Span destination{};              ///< Device memory for the selected elements, in C order.

    std::vector<ChunkSource> sources{};
    /// In any order, each at most once. The elements of those that are not listed are left as they are, so a
    /// selection can be read in several calls.
    std::vector<StoredChunk> chunks{};

    /// As in `LoaderOptions`. A read holds at least one chunk at a time, whatever that takes.
    std::uint64_t memory_budget = 0;
};

/// Reads, decodes and places the chunks, all overlapped, and returns when the destination is complete.
///
/// The result lists the chunks that failed, in order, each with its index in `chunks` as its `item`. They
/// read as the fill value. A file that does not exist is such a failure, with `ENOENT` as its `system_error`.
/// This thread calls `should_stop` about twenty times a second, and the read is cancelled if it says so.
ZLANE_API Result<std::vector<LoadFailure>> read_array(const Device& device, const ArrayRead& read,
                                                      std::function<bool()> should_stop = {});

}  // namespace zlane
