// A passage: a stream that decodes a part of the input from that part's start, a chunk at a time. It is for
// frames that no seek table covers, or for one frame of a table that is too large to hold.
#pragma once

#include "loader/seeking/setting.hpp"
#include "loader/stream/stream.hpp"
#include "runtime/host_array.hpp"
#include "runtime/try.hpp"
#include "zstd/cpu/checksum.hpp"

namespace zlane::seeking {

class Passage {
public:
    /// Decodes from `start` up to the frames that the table covers.
    Passage(Setting& setting, loading::StreamSizes sizes, Place start);

    /// Decodes one frame, which must bear out the table's claim.
    Passage(Setting& setting, loading::StreamSizes sizes, const Claim& claim);

    /// Moves on to the next chunk, which is empty only at the end. A verdict on the frames is repeated by
    /// every later call, and a failure to read the input is not.
    Status advance();

    [[nodiscard]] Excerpt chunk() const { return chunk_; }

    /// Whether there is nothing after this chunk, and all was well.
    [[nodiscard]] bool done() const { return verdict_ && stream_.done(); }

    /// Whether it has failed for a reason that may pass, such as a lack of memory.
    [[nodiscard]] bool broke_down() const { return detail::is_about_the_call(verdict_); }

    [[nodiscard]] const Status& verdict() const { return verdict_; }

    /// Whether it has failed because its frame has another size than the table says.
    [[nodiscard]] bool refutes_size() const { return refutes_size_; }

    /// The end of the last whole frame so far, from where a later passage can start.
    [[nodiscard]] Place last_frame_end() const;

private:
    Passage(Setting& setting, loading::StreamSizes sizes, Place start, std::uint64_t input_end,
            std::optional<Claim> claim);

    Status feed();
    void judge();
    Status explain(const Status& failure);

    Setting& setting_;
    const Place start_;
    const std::uint64_t input_end_;
    const std::optional<Claim> claim_;
    std::uint64_t fetched_;                   ///< Where the next input is.
    detail::HostArray<std::uint8_t> buffer_;  ///< Sized for the first read, which is the longest.
    Bytes pending_;
    loading::Stream stream_;
    Excerpt chunk_;
    zstd::Checksum checksum_;
    Status verdict_;
    bool refutes_size_ = false;
};

}  // namespace zlane::seeking
