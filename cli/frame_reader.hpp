// The frames of a file, one at a time, from their headers alone and in constant memory.
#pragma once

#include "file.hpp"
#include "zlane/frames.hpp"

namespace zlane::cli {

/// The file is read and not mapped, since touching a mapping of a file that has shrunk kills the process.
class FrameReader {
public:
    /// Reads the first `size` bytes of a regular file, which must outlast the reader.
    FrameReader(const File& file, std::uint64_t size) : file_(file), size_(size) {}

    /// The next frame, without its list of blocks; nothing at the end. Throws for damage, for another format,
    /// and if the file has shrunk.
    std::optional<FrameInfo> next();

private:
    /// These last until the next call.
    const char* bytes_at(std::uint64_t position, std::size_t needed);

    const File& file_;
    std::uint64_t size_;
    std::uint64_t position_ = 0;
    std::array<char, 4096> page_{};  ///< More would be wasted between the headers of large blocks.
    std::uint64_t page_start_ = 0;
    std::size_t page_size_ = 0;
};

}  // namespace zlane::cli
