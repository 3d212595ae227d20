// Copying N-dimensional boxes, such as the parts of many chunks that make up one array.
#pragma once

#include "zlane/unshuffle.hpp"

namespace zlane {

/// Where a box's first element is, and where it goes. Neither needs alignment. A box has less than 4 GiB, and
/// its target overlaps nothing else. No byte is touched but those of its elements.
struct Box {
    Address source = 0;  ///< 0 for a box that takes the fill value.
    Address target = 0;
};

/// Strides are the bytes from one element to the next along the axis.
struct BoxAxis {
    std::uint64_t count = 0;
    std::int64_t source_stride = 0;
    std::int64_t target_stride = 0;
};

/// It is fastest where a box's last axis is contiguous on both sides.
struct CopyBoxes {
    Address boxes = 0;  ///< An array of `Box`, 8-byte aligned.
    Address axes = 0;   ///< An array of `BoxAxis`, 8-byte aligned: `dimensions` for each box in turn.
    Count count{};
    std::uint32_t dimensions = 1;     ///< Up to 64.
    std::uint32_t element_bytes = 1;  ///< From 1 to `max_element_bytes`.
    /// Each run of this many bytes of a source is reversed: 1, 2, 4, 8 or 16, and a divisor of
    /// `element_bytes`. For a complex number it is half the element.
    std::uint32_t swap_bytes = 1;
    Address fill = 0;  ///< One element, which is not swapped. 0 to fill with zeros.
    /// The size of the largest box, if it is known. It only decides how many threads share a box.
    std::uint64_t largest_bytes = UINT64_MAX;
    /// What holds the boxes' sources and targets. WebGPU reads zeros outside them, and writes nothing there.
    const Extents* extents = nullptr;
};

/// Builds the pipeline now, so that the first `copy_boxes` does not.
ZLANE_API Status prepare(const Device& device, const CopyBoxes& copy);

/// Appends the copying. It needs no scratch.
ZLANE_API Status copy_boxes(Commands& commands, const CopyBoxes& copy);

}  // namespace zlane
