// A load's destination, and the places of the items in it.
//
// Items that go end to end are placed in order, each once its verdict is in. Memory that the loader provides
// grows to hold them. It moves when it does, so no work that writes it may be running then.
#pragma once

#include "loader/layout.hpp"
#include "zlane/loader.hpp"

namespace zlane::loading {

/// Beyond any memory, and far enough below 2^64 that sums of sizes cannot wrap.
constexpr std::uint64_t no_limit = std::uint64_t{1} << 62;

class Output {
public:
    Output(const Device& device, const Load& load, std::size_t items);

    /// Whether the load's destinations make sense.
    [[nodiscard]] Status check() const;

    /// Starts to use the destination, which nothing has touched until now. A vector is emptied.
    void take_over();

    /// `Memory::device` if the decoder can write to the destination, as it always can on `cpu`.
    [[nodiscard]] Memory memory() const { return memory_; }

    [[nodiscard]] bool keeps_content() const { return kind_ != Destination::Kind::nowhere; }

    /// Whether room costs memory as soon as it is made, and not only when content is written to it.
    [[nodiscard]] bool fills_its_room() const { return kind_ == Destination::Kind::vector; }

    /// Where the content placed so far ends. With a destination for each item it stays 0.
    [[nodiscard]] std::uint64_t end() const { return end_; }

    /// These three give the room, the address and the end of an item whose predecessors end at `end`.
    [[nodiscard]] std::uint64_t room(std::size_t item, std::uint64_t end) const {
        return separate_ ? load_.destinations[item].span_.size : limit_ - start_after(end);
    }
    [[nodiscard]] Address address(std::size_t item, std::uint64_t end) const {
        return separate_ ? load_.destinations[item].span_.address : base_ + start_after(end);
    }
    [[nodiscard]] std::uint64_t end_after(std::uint64_t end, std::uint64_t size) const {
        return separate_ ? 0 : start_after(end) + size;
    }

    /// Whether making room up to `end` would move the memory.
    [[nodiscard]] bool must_move_for(std::uint64_t end) const;

    /// Makes room up to `end`, and keeps the first `kept` bytes. If the memory has to move, it gets room for
    /// the `expected` bytes that may follow as well.
    Status make_room(std::uint64_t end, std::uint64_t kept, std::uint64_t expected);

    /// Places the next item. One that failed has no content.
    void place(std::uint64_t size) {
        loaded_.offsets.push_back(separate_ ? 0 : start_after(end_));
        loaded_.sizes.push_back(size);
        end_ = end_after(end_, size);
    }

    /// The result, once every item has been placed.
    Result<Loaded> finish(std::vector<LoadFailure> failures);

private:
    [[nodiscard]] std::uint64_t start_after(std::uint64_t end) const {
        return std::min((end + load_.alignment - 1) & ~(load_.alignment - 1), limit_);
    }
    [[nodiscard]] std::uint64_t capacity() const;
    Status move_to(std::uint64_t capacity, std::uint64_t kept);

    const Device& device_;
    const Load& load_;
    const std::size_t items_;
    const bool separate_;  ///< Each item has a destination of its own.
    const Destination::Kind kind_;
    Memory memory_;
    std::uint64_t limit_;  ///< The content may not end beyond this.
    Address base_ = 0;
    std::uint64_t end_ = 0;
    Loaded loaded_;
};

}  // namespace zlane::loading
