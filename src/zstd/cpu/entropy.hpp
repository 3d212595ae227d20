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

/// Any address will do.
FN void prefetch_line([[maybe_unused]] u64 address) {
#if defined(__GNUC__)
    __builtin_prefetch(reinterpret_cast<const void*>(address));
#endif
}

struct BitStream {
    u64 address;
    int left;
};

FN BitStream open_bits(u64 address, uint size) { return {address, backward_stream_bits(address, size)}; }
FN int bits_left(BitStream bits) { return bits.left; }
FN void skip_bits(BitStream& bits, uint count) { bits.left -= int(count); }

FN u64 peek64(BitStream bits) {
    const int bytes = (bits.left + 7) >> 3;
    if (bytes >= 8) [[likely]] {
        return load64_unaligned(bits.address + uint(bytes - 8)) << (uint(-bits.left) & 7);
    }
    return bits.left <= 0 ? 0 : read_le64(bits.address, uint(bytes)) << (64 - bits.left);
}

FN uint peek32(BitStream bits, uint ahead) {
    skip_bits(bits, ahead);
    return uint(peek64(bits) >> 32);
}

#include "zstd/format/huffman.h"
#include "zstd/format/sequences.h"

}  // namespace zlane::dialect
