// The entropy decoders that the kernels use, on the host and reading plain memory.
#pragma once

#include "zstd/cpu/entropy.hpp"

namespace zlane::dialect {

FN uint length_code(uint code) { return pack_length_code(code); }

struct BitStream {
    Address address;
    int left;
};

FN BitStream open_bits(Address address, uint size) { return {address, backward_stream_bits(address, size)}; }
FN int bits_left(BitStream bits) { return bits.left; }
FN void skip_bits(BitStream& bits, uint count) { bits.left -= int(count); }

FN uint peek32(BitStream bits, uint word) {
    skip_bits(bits, 32 * word);
    if (bits.left <= 0) return 0;
    const uint bytes = uint(bits.left + 7) / 8;
    const uint taken = min(bytes, 8u);
    const u64 ahead = read_le64(bits.address + bytes - taken, taken)
                      << (64 - 8 * taken + (uint(-bits.left) & 7));
    return uint(ahead >> 32);
}

FN void set_halfword_among_lanes(Workspace space, uint index, uint value) {
    set_halfword(space, index, value);
}

#include "zstd/format/huffman.h"
#include "zstd/format/sequences.h"

}  // namespace zlane::dialect
