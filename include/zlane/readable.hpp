// Compressed bytes that are read a part at a time, wherever they are.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "zlane/device.hpp"

namespace zlane {

/// The bytes must not change while it is in use, and memory is borrowed for that long.
class ZLANE_API Readable {
public:
    /// Puts some of the bytes at `position` in `to`, and says how many: none only at the end. Its failure is
    /// passed on as it is. It runs on the thread that called zlane, and must not throw.
    using ReadAt = std::function<Result<std::size_t>(std::uint64_t position, WritableBytes to)>;

    static Readable host(Bytes bytes);

    /// Work that writes the span must have finished.
    static Result<Readable> device(const Device& device, Span span);

    /// A regular file. It is opened now, and stays open for as long as any copy of the result lives.
    static Result<Readable> file(const std::filesystem::path& path);

    /// Without a size it stands for a pipe: each call of `read` then starts where the last one ended.
    static Readable function(ReadAt read, std::optional<std::uint64_t> size);

    [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

    /// Null unless all the bytes are in host memory.
    [[nodiscard]] const void* data() const { return data_; }

    /// Whether several threads may read it at a time.
    [[nodiscard]] bool concurrent() const { return concurrent_; }

    /// Returns how much of `to` it has filled. If the size is known, that is all of it, up to the end.
    [[nodiscard]] Result<std::size_t> read(std::uint64_t position, WritableBytes to) const;

private:
    Readable(ReadAt read, const void* data, std::optional<std::uint64_t> size, bool concurrent);

    ReadAt read_;
    const void* data_;
    std::optional<std::uint64_t> size_;
    bool concurrent_;
};

}  // namespace zlane
