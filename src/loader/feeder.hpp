// Gives a long item's bytes to a stream.
#pragma once

#include "loader/inputs.hpp"
#include "loader/stream/stream.hpp"

namespace zlane::loading {

class Feeder {
public:
    /// `in_memory` is the whole item, if the host has it. Otherwise the item is read, at most `most_read`
    /// bytes at a time.
    Feeder(const Device& device, Inputs& inputs, std::size_t item, std::optional<Bytes> in_memory,
           std::uint64_t most_read);

    /// Writes some more, if the stream has room, and finishes it after the last. What comes back is about the
    /// device: a file that cannot be read has failed in `inputs`.
    Status feed(Stream& stream);

private:
    [[nodiscard]] std::uint64_t unwritten() const { return size_ - written_; }
    [[nodiscard]] bool suits_reading_in_place(const Stream& stream) const;
    Status read_in_place(Stream& stream);
    Status read_aside();

    const Device& device_;
    Inputs& inputs_;
    const std::size_t item_;
    const std::uint64_t size_;
    const std::uint64_t most_read_;
    File file_;
    Buffer aside_;
    Bytes pending_;  ///< What has been read, and follows what has been written.
    std::uint64_t written_ = 0;
};

}  // namespace zlane::loading
