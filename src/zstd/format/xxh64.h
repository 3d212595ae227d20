// XXH64 with seed 0, whose low word is a frame's checksum (RFC 8878, 3.1.1).
//
// The content is cut into stripes of 32 bytes. Four accumulators each take one 8-byte input from every
// stripe, and the caller runs that loop in whatever way suits its device.
#ifndef ZLANE_ZSTD_FORMAT_XXH64_H
#define ZLANE_ZSTD_FORMAT_XXH64_H

#include "zstd/format/bytes.h"

const uint STRIPE_BYTES = 32;
const u64 PRIME_1 = 0x9E3779B185EBCA87ul;
const u64 PRIME_2 = 0xC2B2AE3D27D4EB4Ful;
const u64 PRIME_3 = 0x165667B19E3779F9ul;
const u64 PRIME_4 = 0x85EBCA77C2B2AE63ul;
const u64 PRIME_5 = 0x27D4EB2F165667C5ul;

FN u64 rotate_left(u64 value, uint count) { return value << count | value >> (64 - count); }

FN u64 first_accumulator(uint index) {
    return index == 0 ? PRIME_1 + PRIME_2 : index == 1 ? PRIME_2 : index == 2 ? u64(0) : u64(0) - PRIME_1;
}

// An accumulator's step, in two halves. The first does not depend on the accumulator, so it can be done
// ahead.
FN u64 scale_input(u64 bytes) { return bytes * PRIME_2; }
FN u64 accumulate(u64 accumulator, u64 scaled_input) {
    return rotate_left(accumulator + scaled_input, 31) * PRIME_1;
}

FN u64 merge_accumulator(u64 hash, u64 accumulator) {
    return (hash ^ accumulate(0, scale_input(accumulator))) * PRIME_1 + PRIME_4;
}

// The checksum of `size` bytes that stop at `end`, given the accumulators after all their whole stripes.
FN uint finish_checksum(u64 a, u64 b, u64 c, u64 d, Address end, u64 size) {
    u64 hash = PRIME_5;
    if (size >= STRIPE_BYTES) {
        hash = rotate_left(a, 1) + rotate_left(b, 7) + rotate_left(c, 12) + rotate_left(d, 18);
        hash = merge_accumulator(merge_accumulator(merge_accumulator(merge_accumulator(hash, a), b), c), d);
    }
    hash += size;

    Address at = end - uint(size) % STRIPE_BYTES;
    for (; end - at >= 8; at += 8) {
        hash = rotate_left(hash ^ accumulate(0, scale_input(read_le64(at, 8))), 27) * PRIME_1 + PRIME_4;
    }
    if (end - at >= 4) {
        hash = rotate_left(hash ^ u64(read_le(at, 4)) * PRIME_1, 23) * PRIME_2 + PRIME_3;
        at += 4;
    }
    for (; at != end; ++at) hash = rotate_left(hash ^ u64(load8(at)) * PRIME_5, 11) * PRIME_1;

    hash = (hash ^ hash >> 33) * PRIME_2;
    hash = (hash ^ hash >> 29) * PRIME_3;
    return uint(hash ^ hash >> 32);
}

#endif
