// Zstandard, a bounded amount at a time: one large item spread over many of an engine's frames.
#pragma once

#include "zlane/decode.hpp"

namespace zlane {

constexpr std::uint64_t slice_state_bytes = 1024;
constexpr std::uint32_t max_slice_blocks = 1 << 16;

/// The next blocks of an item. `measure` counts an item's blocks, so the host knows how many slices it takes
/// without reading anything back. It takes one at least, and those after its end do nothing.
///
/// Until the last slice the input, the output so far and the `Item` must stay as they are, and every slice
/// has the same `DecodeOptions`. The content and the status are then those of `decode`.
struct DecodeSlice {
    Address item = 0;  ///< An `Item`, 8-byte aligned.
    /// An `ItemResult`, 8-byte aligned. Until the last slice it says `unfinished`, with the bytes of output
    /// that are written and of input that are used. Damage is reported at the end, and the size is 0 from
    /// where it is met.
    Address result = 0;
    Address state = 0;   ///< `slice_state_bytes`, 16-byte aligned, which only this item's slices write.
    bool first = false;  ///< It starts the item, and the state may be dirty.
    /// From 1 to `max_slice_blocks`. A block has at most 128 KiB of content. Slices may differ in this.
    std::uint32_t blocks = 16;
    std::optional<std::uint64_t> scratch_budget{};  ///< As in `Limits`.
    const Extents* extents = nullptr;               ///< As in `Batch`.
};

/// Builds the pipelines for slices now, with or without dictionaries. A batch with a `scratch_budget` may be
/// decoded in slices too.
ZLANE_API Status prepare_slices(const Device& device);

/// Depends on `blocks` and the budget alone, and never falls as either grows.
ZLANE_API Result<std::uint64_t> slice_scratch_bytes(const Device& device, const DecodeSlice& slice);

/// Appends a slice, which must run after the one before it. Like `decode` it allocates no device memory, and
/// never submits, waits or reads back. The scratch holds nothing between slices.
ZLANE_API Status decode_slice(Commands& commands, const DecodeSlice& slice, Span scratch,
                              const DecodeOptions& options = {});

}  // namespace zlane
