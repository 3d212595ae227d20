// The work that the recipes of many chunks add up to: frames to decode, bytes to copy, shuffles to undo and
// boxes to place, in that order.
#pragma once

#include <map>
#include <tuple>

#include "arrays/recipe.hpp"
#include "runtime/transfer.hpp"
#include "zlane/boxes.hpp"
#include "zlane/decode.hpp"

namespace zlane::arrays {

class Steps {
public:
    /// Adds a chunk whose stored bytes start at `input`. If it has layers, its content alternates between
    /// `spare` and `output` as they are undone, and ends in `output`.
    void add_chunk(std::size_t chunk, const Recipe& recipe, Address input, Address output, Address spare);

    /// `shape` says what kind of elements the boxes have.
    void set_elements(const CopyBoxes& shape) { copy_ = shape; }
    void add_box(const Box& box, std::span<const BoxAxis> axes);

    /// The caller decodes the frames, and copies the uncompressed parts.
    [[nodiscard]] const std::vector<Item>& frames() const { return frames_; }
    [[nodiscard]] const std::vector<detail::Move>& uncompressed() const { return uncompressed_; }

    /// Has `record` copy the uncompressed parts instead. Their sources must then be device addresses.
    void include_uncompressed();

    /// What a frame's outcome means for its chunk. `size` is that of its content, or a lower bound on it.
    [[nodiscard]] std::optional<LoadFailure> judge(std::size_t frame, const Status& decoded,
                                                   std::uint64_t size) const;

    /// The tables that `record` needs on the device. `fill` is an element, or empty for zeros.
    [[nodiscard]] std::vector<std::uint8_t> tables(Bytes fill = {}) const;

    /// Appends all that follows the decoding. `tables` is 16-byte aligned.
    Status record(Commands& commands, Span tables) const;

private:
    /// The chunk that a frame belongs to, for messages.
    struct Owner {
        std::size_t chunk;
        std::uint32_t start;
        bool is_whole;  ///< It is all of the chunk's content.
    };

    /// What the items of one call of `unshuffle` have in common: the layer, counted from 1, the shuffle, and
    /// the size of an element. Calls go in the order of their keys. Layer 0 copies the uncompressed parts.
    using Key = std::tuple<std::size_t, Shuffle, std::uint32_t>;
    struct Call {
        std::vector<ShuffledItem> items;
        std::uint64_t largest = 0;
    };
    void add_to(const Key& key, const ShuffledItem& item);

    std::vector<Item> frames_;
    std::vector<Owner> owners_;
    std::vector<detail::Move> uncompressed_;
    std::map<Key, Call> calls_;
    CopyBoxes copy_{};
    std::vector<Box> boxes_;
    std::vector<BoxAxis> axes_;
    std::uint64_t largest_box_ = 0;
};

}  // namespace zlane::arrays
