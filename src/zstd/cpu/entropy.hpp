// The format's entropy decoders, reading plain memory.
#pragma once

#include <array>
#include <cstring>

#include "zstd/layout.hpp"

namespace zlane::dialect {

#include "zstd/format/length_codes.h"

struct Workspace {
    u16* cells;
};

FN uint cell(Workspace space, uint index) { return space.cells[index]; }
FN void set_cell(Workspace space, uint index, uint value) { space.cells[index] = u16(value); }

FN uint length_code(uint code) { return pack_length_code(code); }

FN u64 load64_unaligned(u64 address) {
    u64 value = 0;
    std::memcpy(&value, &object_at<const char>(address), sizeof value);
    return value;
}

struct BitStream {
    u64 address;
    int left;
};

FN BitStream open_bits(u64 address, uint size) { return {address, backward_stream_bits(address, size)}; }
FN int bits_left(BitStream bits) { return bits.left; }
FN void skip_bits(BitStream& bits, uint count) { bits.left -= int(count); }

/// With more than 56 bits left.
FN u64 peek64_inside(BitStream bits) {
    return load64_unaligned(bits.address + uint(bits.left - 57) / 8) << (uint(-bits.left) & 7);
}

FN u64 peek64(BitStream bits) {
    if (bits.left > 56) [[likely]]
        return peek64_inside(bits);
    return bits.left <= 0 ? 0 : read_le64(bits.address, uint(bits.left + 7) / 8) << (64 - bits.left);
}

FN uint peek32(BitStream bits, uint word) {
    skip_bits(bits, 32 * word);
    return uint(peek64(bits) >> 32);
}

#include "zstd/format/huffman.h"
#include "zstd/format/sequences.h"

}  // namespace zlane::dialect
