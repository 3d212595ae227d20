// Undoing what is done to data so that it compresses better: the byte and bit shuffles of Blosc, HDF5 and
// Zarr, and the texture shuffles of DirectStorage.
#pragma once

#include "zlane/commands.hpp"

namespace zlane {

/// How an array of elements was rearranged. What follows the last whole element stays as it is.
enum class Shuffle : std::uint32_t {
    none,
    /// The first byte of every element, then the second byte of every element, and so on.
    bytes,
    /// The lowest bit of every element's first byte, then the next bit, and so on through the bytes. Eight
    /// elements share a byte, the first in its lowest bit. Elements after the last eight stay as they are.
    bits,
    /// These four split the blocks of a texture into their fields, and take no `element_bytes`. The first
    /// field of every block comes first, then the second, and so on. They are DirectStorage's GACL shuffle
    /// transforms of the same names.
    bc1,  ///< Fields of 2, 2 and 4 bytes. A block after the last pair stays as it is.
    bc3,  ///< Of 1, 1, 6, 2, 2 and 4 bytes. Here and below, blocks after the last four stay as they are.
    bc4,  ///< Of 1, 1 and 6 bytes.
    bc5,  ///< Of 1, 1, 6, 1, 1 and 6 bytes.
};

/// Neither range needs alignment, and no byte outside them is touched. An output overlaps nothing else.
struct ShuffledItem {
    Address input = 0;
    Address output = 0;
    std::uint64_t size = 0;
};

constexpr std::uint32_t max_element_bytes = 1 << 24;

/// A GPU is fastest on elements of 1, 2, 4 or 8 bytes, in items that are 16-byte aligned and have a multiple
/// of 32 elements.
struct Unshuffle {
    Address items = 0;  ///< An array of `ShuffledItem`, 8-byte aligned.
    Count count{};
    Shuffle shuffle = Shuffle::bytes;
    std::uint32_t element_bytes = 1;  ///< From 1 to `max_element_bytes`.
    /// The size of the largest item, if it is known. It only decides how many threads share an item.
    std::uint64_t largest_bytes = UINT64_MAX;
    /// What holds the items' inputs and outputs. WebGPU reads zeros outside them, and writes nothing there.
    const Extents* extents = nullptr;
};

/// Builds the pipelines now, so that the first `unshuffle` does not.
ZLANE_API Status prepare(const Device& device, const Unshuffle& unshuffle);

/// Appends the undoing of a shuffle, for each item. It needs no scratch.
ZLANE_API Status unshuffle(Commands& commands, const Unshuffle& unshuffle);

/// For packers: applies `bc1`, `bc3`, `bc4` or `bc5` on the host. The two have the same size, and do not
/// overlap.
ZLANE_API Status shuffle_texture(Shuffle shuffle, WritableBytes to, Bytes from);

}  // namespace zlane
