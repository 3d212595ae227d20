// A regular file that several threads read at once, each at its own offset.
#pragma once

#include <filesystem>
#include <optional>

#include "zlane/loader.hpp"

namespace zlane::loading {

/// Why an item failed, or nothing if it did not. Whoever records it fills in the item and its file.
using Verdict = std::optional<LoadFailure>;

/// Replaces an open `stop` with the source's end. A range that is not within the source is `truncated`.
Result<ByteRange> resolve(ByteRange range, std::uint64_t source_bytes);

class File {
public:
    /// How many files one step of a load holds open. A process may be allowed only 256, and run several.
    static constexpr std::size_t most_open = 32;

    File() = default;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    /// Sets `size`, without opening the file: opening a pipe would wait for a writer.
    static Verdict measure(const std::filesystem::path& path, std::uint64_t& size);

    Verdict open(const std::filesystem::path& path);
    [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }

    /// Fills all of `to`.
    [[nodiscard]] Verdict read(WritableBytes to, std::uint64_t offset) const;

private:
    int descriptor_ = -1;
};

}  // namespace zlane::loading
