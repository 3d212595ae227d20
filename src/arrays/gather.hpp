// Finding the stored bytes of a read's chunks, and bringing them into pinned memory on many threads.
#pragma once

#include <span>

#include "loader/file.hpp"
#include "runtime/workers.hpp"
#include "zlane/array.hpp"

namespace zlane::arrays {

/// A chunk on its way through a read.
struct Located {
    std::size_t listed = 0;                      ///< Its index in `ArrayRead::chunks`.
    std::uint64_t source = StoredChunk::absent;  ///< Its index in `ArrayRead::sources`.
    std::uint64_t start = 0;                     ///< Where its stored bytes are in that source.
    std::uint64_t size = 0;
    std::uint64_t gathered_at = 0;  ///< Where they are in its pass's pinned memory.
    std::unique_ptr<LoadFailure> failure{};

    /// Whether it is to be decoded. If not, it takes the fill value.
    [[nodiscard]] bool has_content() const { return source != StoredChunk::absent && !failure; }

    /// Records a failure, unless the chunk has one already.
    void fail(const LoadFailure& cause) {
        if (!failure) failure = std::make_unique<LoadFailure>(cause);
    }
};

/// Sizes the files and checks each chunk's range. The result is in the order in which the chunks are stored.
std::vector<Located> locate_chunks(detail::Workers& workers, const ArrayRead& read,
                                   std::uint64_t chunk_bytes);

/// Copies the chunks that have content to `to`, end to end. Neighbours in a file are read together.
void gather_chunks(detail::Workers& workers, const ArrayRead& read, std::span<Located> chunks, void* to);

}  // namespace zlane::arrays
