// Chunks as Zarr, HDF5 and Blosc store them: Zstandard frames under shuffles, in containers, with checksums.
#pragma once

#include <memory>
#include <vector>

#include "zlane/loader.hpp"
#include "zlane/unshuffle.hpp"

namespace zlane {

namespace arrays {
struct RecordedChunks;
}

/// One of the steps that made a chunk's stored bytes from its content.
struct Filter {
    enum class Kind : std::uint32_t {
        shuffle,          ///< `Shuffle::bytes` over the whole chunk.
        bitshuffle,       ///< The bitshuffle filter without compression: `Shuffle::bits` over each block.
        zstd,             ///< Any run of frames.
        blosc,            ///< A Blosc 1 chunk with Zstandard inside. Its header says how it is shuffled.
        bitshuffle_zstd,  ///< The bitshuffle filter with Zstandard.
        crc32c,           ///< Four more bytes at the end, as in Zarr.
        fletcher32,       ///< The same, as in HDF5.
    };

    Kind kind = Kind::zstd;
    std::uint32_t element_bytes = 1;   ///< For `shuffle`, `bitshuffle` and `bitshuffle_zstd`.
    std::uint32_t block_elements = 0;  ///< For `bitshuffle`: a multiple of 8, or 0 for the filter's default.
};

constexpr std::uint64_t max_chunk_bytes = UINT32_MAX;

struct ChunkFormat {
    /// In the order in which they were applied: any shuffles, then at most one of the three compressors, then
    /// any checksums. There are at most 32.
    std::vector<Filter> filters{};
    /// The size of every chunk's content, from 1 to `max_chunk_bytes`. No chunk is decoded to more.
    std::uint64_t content_bytes = 0;
};

/// Whether zlane decodes chunks of this format, and if not, why.
ZLANE_API Status check(const ChunkFormat& format);

/// A chunk that the host and the device both have. Neither address needs alignment.
struct ChunkItem {
    Bytes stored{};                     ///< The host reads the headers and checks the checksums here.
    Address input = 0;                  ///< Where the device finds the same bytes.
    Address output = 0;                 ///< Room for the content, which overlaps nothing else.
    std::uint32_t skipped_filters = 0;  ///< Bit i is set if filter i was not applied: HDF5's filter mask.
};

/// The decoding of some chunks from device memory to device memory, for the caller's own commands. It owns
/// its tables and its scratch, and must outlive the work. To start from files or host memory, use
/// `read_array`.
class ZLANE_API ChunkBatch {
public:
    /// Reads the headers, allocates, and builds the pipelines. A bad chunk fails alone, in `failures`.
    static Result<ChunkBatch> create(const Device& device, const ChunkFormat& format,
                                     const std::vector<ChunkItem>& chunks);

    ChunkBatch(ChunkBatch&&) noexcept;
    ChunkBatch& operator=(ChunkBatch&&) noexcept;
    ~ChunkBatch();

    /// Appends the decoding and the unshuffling. It allocates no device memory, and never submits or waits.
    Status record(Commands& commands) const;

    /// Once the work has ended: the chunks that failed, in order. Their outputs hold unspecified bytes.
    [[nodiscard]] Result<std::vector<LoadFailure>> failures() const;

private:
    ChunkBatch();
    std::unique_ptr<arrays::RecordedChunks> state_;
};

}  // namespace zlane
