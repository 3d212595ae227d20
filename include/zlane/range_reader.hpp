// Any range of the content of Zstandard data, with or without a seek table.
#pragma once

#include <cstdint>
#include <memory>

#include "zlane/dictionary.hpp"
#include "zlane/frames.hpp"
#include "zlane/readable.hpp"

namespace zlane {

namespace seeking {
class Seeker;
}

/// What is done with a table of the Zstandard seekable format. docs/decoding.md lists the checks.
enum class SeekTableUse {
    check,   ///< Frames that are passed over are compared with it too, mostly by their headers.
    trust,   ///< Only the frames that are read are. A wrong size for an earlier one shifts the content.
    ignore,  ///< The input is read as if it had none.
};

struct RangeOptions {
    /// Host and device memory together, besides a frame's window and 24 bytes for each frame in a seek table.
    /// Half is for decoding, and half for input and for content that is kept. 0 for what suits the device.
    std::uint64_t memory_budget = 0;
    /// A frame that needs more history than this fails with `window_too_large`.
    std::uint64_t max_window_bytes = std::uint64_t{1} << 31;
    /// Going further than this into the content fails with `output_too_small`, which bounds the time of a
    /// call.
    std::uint64_t max_output_bytes = UINT64_MAX;
    bool verify_checksums = true;  ///< Those of the frames, and those in a seek table.
    Dictionaries dictionaries{};
    Trailing trailing = Trailing::error;
    SeekTableUse seek_table = SeekTableUse::check;
};

/// With a seek table, it decodes the frames that a range touches, side by side. Without one, it decodes
/// onward from where it was, or from the start of an earlier frame. It keeps recent content, so small reads
/// near each other cost a copy each. Positions count content. Use it from one thread at a time.
///
/// A failure leaves it usable: it is about that range, or about the frames on the way to it.
class ZLANE_API RangeReader {
public:
    /// Reads the seek table, if there is one, and decodes nothing. A wrong table fails with `corrupt`, here
    /// or in the call that finds it out.
    static Result<RangeReader> open(const Device& device, Readable input, const RangeOptions& options = {});

    RangeReader(RangeReader&&) noexcept;
    RangeReader& operator=(RangeReader&&) noexcept;
    ~RangeReader();  ///< Waits for the work that has started.

    /// Fills `to` with the content at `position`, and returns how many bytes that was: fewer only at the end.
    /// No byte outside `to` is touched, and what holds no content afterwards is unspecified.
    Result<std::size_t> read(std::uint64_t position, WritableBytes to);

    /// One step of that. It gives no bytes only at the end, and gives the content before damage ahead of the
    /// failure. It decodes for the first `needed` bytes, and adds those after them only if they are at hand.
    Result<std::size_t> read_some(std::uint64_t position, WritableBytes to, std::size_t needed = SIZE_MAX);

    /// `position`, or the content's size if that is less. Without a seek table it has to decode that far.
    Result<std::uint64_t> reach(std::uint64_t position);

    Result<std::uint64_t> size() { return reach(UINT64_MAX); }

    [[nodiscard]] bool has_seek_table() const;

    /// All the content that has been decoded so far, counted again each time that it was.
    [[nodiscard]] std::uint64_t decoded_bytes() const;

private:
    RangeReader();
    std::unique_ptr<seeking::Seeker> seeker_;
};

}  // namespace zlane
