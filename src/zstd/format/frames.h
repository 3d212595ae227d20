// Walking the frame and block headers of an item (RFC 8878, 3.1.1.1 to 3.1.1.2, and 3.1.2).
//
//     Walk walk = start_walk(input, size);
//     while (next_block(walk)) { ... }
//     walk.status
#ifndef ZLANE_ZSTD_FORMAT_FRAMES_H
#define ZLANE_ZSTD_FORMAT_FRAMES_H

#include "zstd/format/bytes.h"

const uint FRAME_MAGIC = 0xFD2FB528u;
const uint SKIPPABLE_MAGIC = 0x184D2A50u;  // With any value in the low four bits.
const uint SKIPPABLE_HEADER_BYTES = 8;
const uint MAX_FRAME_HEADER_BYTES = 18;
const uint MAX_WINDOW = 0x80000000u;
const uint MAX_BLOCK_SIZE = 128 * 1024;
const uint BLOCK_HEADER_BYTES = 3;
const uint CHECKSUM_BYTES = 4;

const uint BLOCK_RAW = 0;
const uint BLOCK_RLE = 1;
const uint BLOCK_COMPRESSED = 2;

struct FrameHeader {
    Address start;  // Where its magic number is.
    u64 content_size;
    uint window;  // The furthest that a match may reach.
    uint dictionary_id;
    bool has_content_size;
    bool has_checksum;
};

struct BlockHeader {
    Address content;  // The Block_Content, which follows the header.
    uint size;        // The Block_Size: what is stored if it is compressed, else what it decodes to.
    uint type;
    bool first;  // Whether it opens its frame.
    bool last;
};

// A cursor in an item, with the last headers that it has read. Between frames, `block.last` is true.
struct Walk {
    Address at;  // The next header, or after a failure the one at fault.
    Address end;
    uint status;
    FrameHeader frame;
    BlockHeader block;
};

FN uint block_maximum(uint window) { return min(window, MAX_BLOCK_SIZE); }

// How much of this frame's content a streaming decoder must keep for later matches.
FN u64 history_bytes(FrameHeader frame) {
    return frame.has_content_size ? min(frame.content_size, u64(frame.window)) : u64(frame.window);
}

// The bytes that follow the header. An RLE block stores one, whatever its size.
FN uint stored_size(uint block_type, uint block_size) { return block_type == BLOCK_RLE ? 1 : block_size; }

// The header's three bytes must be there. `first` is left for the caller.
FN BlockHeader read_block_header(Address address) {
    uint header = read_le(address, BLOCK_HEADER_BYTES);
    BlockHeader block = {address + BLOCK_HEADER_BYTES, header >> 3, header >> 1 & 3, false,
                         (header & 1) != 0};
    return block;
}

// The fourth type is reserved. `largest` is the frame's block_maximum().
FN bool is_sound(BlockHeader header, uint largest) {
    return header.type <= BLOCK_COMPRESSED && header.size <= largest;
}

FN Walk start_walk(Address address, u64 size) {
    Walk walk = {address,
                 address + size,
                 STATUS_OK,
                 {NULL_ADDRESS, 0, 0, 0, false, false},
                 {NULL_ADDRESS, 0, 0, false, true}};
    return walk;
}

FN bool stop_walk(INOUT(Walk) walk, uint status) {
    walk.status = status;
    return false;
}

FN bool is_skippable(Address address, u64 size) {
    if (size < SKIPPABLE_HEADER_BYTES) return false;
    return (read_le(address, 4) & ~15u) == SKIPPABLE_MAGIC;
}

// The size of a skippable frame, with its header.
FN u64 skippable_bytes(Address address) { return SKIPPABLE_HEADER_BYTES + u64(read_le(address + 4, 4)); }

// Steps over skippable frames. True if a Zstandard frame is next.
FN bool find_frame(INOUT(Walk) walk) {
    while (walk.at != walk.end) {
        u64 left = walk.end - walk.at;
        uint present = uint(min(left, u64(4)));
        uint magic = read_le(walk.at, present);
        // A start that is cut short counts as truncated if what there is of it matches a magic number.
        uint mask = 0xFFFFFFFFu >> (32 - 8 * present);
        if (magic == (FRAME_MAGIC & mask)) return true;
        if ((magic & ~15u) != (SKIPPABLE_MAGIC & mask)) return stop_walk(walk, STATUS_NOT_ZSTANDARD);
        if (left < SKIPPABLE_HEADER_BYTES) return stop_walk(walk, STATUS_TRUNCATED);
        u64 size = skippable_bytes(walk.at);
        if (left < size) return stop_walk(walk, STATUS_TRUNCATED);
        walk.at += size;
    }
    return false;
}

FN bool read_frame_header(INOUT(Walk) walk) {
    if (walk.end - walk.at < 5) return stop_walk(walk, STATUS_TRUNCATED);
    uint descriptor = load8(walk.at + 4);
    bool single_segment = (descriptor & 0x20) != 0;
    bool reserved = (descriptor & 0x08) != 0;
    if (reserved) return stop_walk(walk, STATUS_CORRUPT);

    uint id_at = single_segment ? 5 : 6;
    uint id_bytes = (1u << (descriptor & 3)) / 2;  // 0, 1, 2 or 4.
    uint size_bytes = descriptor >> 6 != 0 || single_segment ? 1u << (descriptor >> 6) : 0;
    uint header_bytes = id_at + id_bytes + size_bytes;
    if (walk.end - walk.at < header_bytes) return stop_walk(walk, STATUS_TRUNCATED);

    walk.frame.has_checksum = (descriptor & 0x04) != 0;
    walk.frame.dictionary_id = read_le(walk.at + id_at, id_bytes);
    walk.frame.has_content_size = size_bytes != 0;
    walk.frame.content_size =
        read_le64(walk.at + id_at + id_bytes, size_bytes) + (size_bytes == 2 ? 256u : 0u);
    u64 window = walk.frame.content_size;  // A single segment's window is all of its content.
    if (!single_segment) {
        uint code = load8(walk.at + 5);
        // The RFC has 2^(10 + exponent) * (1 + mantissa / 8).
        window = u64(8 + (code & 7)) << (7 + (code >> 3));
        if (window > MAX_WINDOW) return stop_walk(walk, STATUS_WINDOW_TOO_LARGE);
    }
    walk.frame.window = uint(min(window, u64(MAX_WINDOW)));
    walk.frame.start = walk.at;
    walk.at += header_bytes;
    return true;
}

// Reads the next block's header into `walk.block`, and its frame's into `walk.frame`. The block's content,
// and the checksum after a last block, are then known to lie inside the item. False at the end or on failure.
FN bool next_block(INOUT(Walk) walk) {
    bool first = walk.block.last;
    if (first) {
        if (!find_frame(walk)) return false;
        if (!read_frame_header(walk)) return false;
    }
    if (walk.end - walk.at < BLOCK_HEADER_BYTES) return stop_walk(walk, STATUS_TRUNCATED);
    walk.block = read_block_header(walk.at);
    walk.block.first = first;
    if (!is_sound(walk.block, block_maximum(walk.frame.window))) return stop_walk(walk, STATUS_CORRUPT);
    uint length = stored_size(walk.block.type, walk.block.size);
    if (walk.block.last && walk.frame.has_checksum) length += CHECKSUM_BYTES;
    if (walk.end - walk.block.content < length) return stop_walk(walk, STATUS_TRUNCATED);
    walk.at = walk.block.content + length;
    return true;
}

// The checksum of the frame whose last block the walk has just read. The frame must have one.
FN uint stored_checksum(Walk walk) { return read_le(walk.at - CHECKSUM_BYTES, CHECKSUM_BYTES); }

#endif
