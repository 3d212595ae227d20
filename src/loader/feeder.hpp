// Gives a long item's bytes to a stream.
#pragma once

#include "loader/inputs.hpp"
#include "loader/stream/stream.hpp"

namespace zlane::loading {

class Feeder {
public:
    /// `in_memory` is the whole item, if the host has it. Otherwise the item is read: straight into a piece
    /// where that is possible, and else aside, about `most_read` bytes at a time.
    Feeder(const Device& device, Inputs& inputs, std::size_t item, std::optional<Bytes> in_memory,
           std::uint64_t most_read);

    /// Writes some more, if the stream has room, and finishes the stream after the last byte. A file that
    /// cannot be read fails the item in `inputs`, and not the call.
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
    Bytes pending_;  ///< Input that is at hand, and that the stream has not taken yet.
    std::uint64_t written_ = 0;
};

}  // namespace zlane::loading
