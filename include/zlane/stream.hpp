// Zstandard in bounded memory: input in pieces of any size, and content in chunks.
#pragma once

#include <cstdint>
#include <memory>

#include "zlane/dictionary.hpp"
#include "zlane/frames.hpp"

namespace zlane {

namespace loading {
class Stream;
}

struct StreamOptions {
    Memory output = Memory::host;  ///< Where the chunks are.
    /// Host and device memory together, besides the window. 0 for what suits the device. A short stream
    /// takes only what it needs, and one that cannot get its budget works in smaller pieces.
    std::uint64_t memory_budget = 0;
    /// A frame that needs more history than this fails with `window_too_large`, before any of it is decoded.
    std::uint64_t max_window_bytes = std::uint64_t{1} << 31;
    /// Larger content fails with `output_too_small`, and no more than this is yielded.
    std::uint64_t max_output_bytes = UINT64_MAX;
    bool verify_checksums = true;
    Dictionaries dictionaries{};
    Trailing trailing = Trailing::error;
};

/// Some of a stream's content. It is valid until the next `read`, by when work that uses it must have ended.
struct Chunk {
    Span span;                   ///< As the device sees it.
    const void* data = nullptr;  ///< As the host sees it; null on a GPU with `Memory::device`.

    [[nodiscard]] std::uint64_t size() const { return span.size; }
};

/// Decodes any run of frames and skippable frames. Uploads, decoding, downloads and checksums overlap, on
/// the device's threads, and go on between calls. Use it from one thread at a time.
///
///     while (!decoder.done()) {
///         if (input.size == 0) input = more_input();
///         if (input.size == 0) decoder.finish();
///         decoder.write(input);
///         const auto chunk = decoder.read();
///         if (!chunk) return chunk.status();
///         use(*chunk);
///     }
class ZLANE_API StreamDecoder {
public:
    /// Fails if the budget is too small for any work, and says how much is needed.
    static Result<StreamDecoder> create(const Device& device, const StreamOptions& options = {});

    StreamDecoder(StreamDecoder&&) noexcept;
    StreamDecoder& operator=(StreamDecoder&&) noexcept;
    ~StreamDecoder();  ///< Waits for the work that has started.

    /// Copies as much of `input` as there is room for, and leaves the rest in `input`. `read` makes room.
    /// It does not wait, and a failure comes out of `read`. After a failure or `finish` it takes nothing,
    /// nor once it has met trailing data that it is to ignore.
    void write(Bytes& input);

    /// Starts on every whole block written so far, without waiting for enough to fill the device.
    /// `read` then gives no empty chunk until it has given their content.
    void flush();

    /// Declares that the input has ended, and flushes. Further calls do nothing.
    void finish();

    /// The next chunk. It is empty if the stream is done, or if nothing is ready and there is room to
    /// `write`. Damage is reported after the content of the blocks before it, and then by every later call.
    /// A frame's content is yielded as it is decoded, so ahead of the verdict on its checksum.
    Result<Chunk> read();

    /// The input written so far, up to the end of its last whole frame. After `not_zstandard`, or trailing
    /// data that was ignored, this is where the other data starts.
    [[nodiscard]] std::uint64_t framed_bytes() const;

    /// Whether the input has ended, and all of its content has been verified and read.
    [[nodiscard]] bool done() const;

private:
    StreamDecoder();
    std::unique_ptr<loading::Stream> stream_;
};

}  // namespace zlane
