// Reading small fields from memory of any alignment, and the verdicts that reading can give.
#ifndef ZLANE_ZSTD_FORMAT_BYTES_H
#define ZLANE_ZSTD_FORMAT_BYTES_H

// The values of zlane::Code.
const uint STATUS_OK = 0;
const uint STATUS_NOT_ZSTANDARD = 1;
const uint STATUS_TRUNCATED = 2;
const uint STATUS_CORRUPT = 3;
const uint STATUS_CHECKSUM_MISMATCH = 4;
const uint STATUS_OUTPUT_TOO_SMALL = 5;
const uint STATUS_DICTIONARY_NEEDED = 6;
const uint STATUS_WINDOW_TOO_LARGE = 7;
const uint STATUS_SCRATCH_TOO_SMALL = 8;
const uint STATUS_NOT_LISTED = 10;

// A little-endian number of `count` bytes. It reads at most four, and none beyond `count`.
FN uint read_le(Address address, uint count) {
    uint value = 0;
    UNROLL
    for (uint i = 0; i < 4; ++i) {
        if (i < count) value |= load8(address + i) << (8 * i);
    }
    return value;
}

// The same for up to eight bytes.
FN u64 read_le64(Address address, uint count) {
    u64 high = count > 4 ? read_le(address + 4, count - 4) : 0;
    return high << 32 | read_le(address, count);
}

// The lowest `count` bits, where `count` is below 32.
FN uint low_bits(uint value, uint count) { return value & ((1u << count) - 1); }
// The highest `count` bits, moved down. Only the low five bits of `count` are looked at.
FN uint high_bits(uint value, uint count) { return funnel_left(0, value, count); }

FN uint floor_log2(uint value) { return 31 - leading_zeros(value); }

// At least 17 bits from `position` upward in a field of `size` bytes, with zeros past its end.
FN uint bits_at(Address address, uint size, uint position) {
    uint skipped = min(position / 8, size);
    return read_le(address + skipped, min(size - skipped, 3u)) >> (position % 8);
}

// The number of bits in a bitstream. It is read backwards, from just below the highest set bit of its last
// byte (RFC 8878, 4.1). Negative if that byte has no such marker.
FN int backward_stream_bits(Address address, uint size) {
    uint last = size == 0 ? 0 : load8(address + size - 1);
    return last == 0 ? -1 : int(8 * (size - 1) + floor_log2(last));
}

#endif
