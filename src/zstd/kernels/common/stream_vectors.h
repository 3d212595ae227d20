// Loading a bitstream of any alignment as aligned vectors. Nothing outside it may be read, not even to fill a
// vector, so the vectors at its two edges go byte by byte, with zeros for what lies outside.
//
//     vectors     |  edge  | inner  | inner  |  edge  |
//     bitstream        [=========================)
#ifndef ZLANE_ZSTD_KERNELS_COMMON_STREAM_VECTORS_H
#define ZLANE_ZSTD_KERNELS_COMMON_STREAM_VECTORS_H

#include "dialect/guarded.h"
#include "zstd/format/bytes.h"

// Rounds a position in the bitstream up to one whose address is a multiple of 16.
FN int aligned_end(Address address, int bytes) {
    int misalignment = int(uint(address) & 15);
    return ((bytes + misalignment + 15) & ~15) - misalignment;
}

// The vector that starts `start` bytes into the stream, if all of it is inside; else zeros.
FN uvec4 load_inner_vector(Address address, uint size, int start) {
    return load128_or_zeros(address + uint(start), start >= 0 && start + 16 <= int(size));
}

FN bool is_edge_vector(uint size, int start) {
    return start > -16 && start < int(size) && (start < 0 || start + 16 > int(size));
}

// One of the four words of an edge vector.
FN uint load_edge_word(Address address, uint size, int start, uint word) {
    uint value = 0;
    UNROLL
    for (uint i = 0; i < 4; ++i) {
        uint at = uint(start) + 4 * word + i;
        if (at < size) value |= load8(address + at) << (8 * i);
    }
    return value;
}

#endif
