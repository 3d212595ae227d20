// XXH64 by one wave.
//
// It is four serial chains of multiplications, so only four lanes do the work that sets the time. The rest
// keep them fed. A row has an input for every lane, which loads it some rows ahead, scales it, and leaves it
// in shared memory.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_WAVE_HASH_H
#define ZLANE_ZSTD_KERNELS_COMMON_WAVE_HASH_H

#include "dialect/wave.h"
#include "zstd/format/xxh64.h"
#include "zstd/kernels/common/stage.h"

const uint ROWS_AHEAD = 4;
const uint PREFETCH_BYTES = 4096;  // The cache is asked for content this far ahead.
// A kernel asks for only this many resident groups. With no such bound, CUDA saves registers by reading each
// input just before the chain needs it, and the chain then waits.
const uint HASHING_GROUPS = 4;

SHARED(u64, scaled_inputs, ROWS_AHEAD* DECODE_THREADS);

// Content has any alignment, so an input is loaded as the three aligned words around it. join_input() is a
// separate step, since a lane waits for a load only when it first uses the result.
struct AlignedWords {
    uint low;
    uint middle;
    uint high;
};

FN AlignedWords load_inner(Address at) {
    Address first = at - uint(at) % 4;
    AlignedWords words;
    words.low = load32(first);
    words.middle = load32(first + 4);
    words.high = load32(first + 8);
    return words;
}

FN AlignedWords load_around(Address content, u64 size, u64 at) {
    AlignedWords words = {0, 0, 0};
    uint misalignment = uint(content) % 4;
    if (at != 0 && at + 12 <= size) {
        words = load_inner(content + at);
    } else if (at + 8 <= size) {  // The words might reach outside the frame, so they are made from bytes.
        u64 bytes = read_le64(content + at, 8);
        words.low = uint(bytes) << (8 * misalignment);
        words.middle = uint(bytes >> (32 - 8 * misalignment));
        words.high = funnel_left(0, uint(bytes >> 32), 8 * misalignment);
    }
    return words;
}

FN u64 join_input(AlignedWords words, Address content) {
    uint shift = 8 * uint(content);
    return u64(funnel_right(words.high, words.middle, shift)) << 32 |
           funnel_right(words.middle, words.low, shift);
}

// Advances the four accumulators over the whole stripes in `size` bytes. Lane i holds accumulator i % 4.
FN u64 wave_add_stripes(u64 accumulator, Address content, u64 size) {
    uint row_bytes = 8 * WAVE_SIZE;
    uint ahead_bytes = ROWS_AHEAD * row_bytes;
    uint inputs = wave_index() * ROWS_AHEAD * WAVE_SIZE;
    u64 own = u64(8 * lane_index());
    AlignedWords ahead[ROWS_AHEAD];
    UNROLL
    for (uint row = 0; row < ROWS_AHEAD; ++row)
        ahead[row] = load_around(content, size, own + row * row_bytes);

    // This loop stays clear of the content's end, and so needs no test inside, which would lengthen the
    // chain.
    u64 done = 0;
    for (; done + 2 * ahead_bytes + 4 <= size; done += ahead_bytes) {
        prefetch(content + min(done + PREFETCH_BYTES + ROWS_AHEAD * own, size - 1));
        UNROLL
        for (uint row = 0; row < ROWS_AHEAD; ++row) {
            scaled_inputs[inputs + row * WAVE_SIZE + lane_index()] =
                scale_input(join_input(ahead[row], content));
            ahead[row] = load_inner(content + done + own + (ahead_bytes + row * row_bytes));
        }
        wave_sync_shared();
        UNROLL
        for (uint stripe = 0; stripe < ahead_bytes / STRIPE_BYTES; ++stripe)
            accumulator = accumulate(accumulator, scaled_inputs[inputs + 4 * stripe + lane_index() % 4]);
        wave_sync_shared();
    }
    // The last few rows go one at a time.
    for (; done + STRIPE_BYTES <= size; done += row_bytes) {
        u64 scaled = scale_input(join_input(load_around(content, size, done + own), content));
        uint stripes = uint(min(size - done, u64(row_bytes))) / STRIPE_BYTES;
        for (uint stripe = 0; stripe < stripes; ++stripe)
            accumulator = accumulate(accumulator, wave_read(scaled, 4 * stripe + lane_index() % 4));
    }
    return accumulator;
}

// The checksum of `size` bytes that stop at `end`, once all their whole stripes have been added.
FN uint wave_finish_checksum(u64 accumulator, Address end, u64 size) {
    u64 a = wave_read(accumulator, 0u);
    u64 b = wave_read(accumulator, 1u);
    u64 c = wave_read(accumulator, 2u);
    u64 d = wave_read(accumulator, 3u);
    return finish_checksum(a, b, c, d, end, size);
}

// Fails the frame's item unless its checksum is right. `accumulator` has had all of the frame's stripes.
FN void wave_check_frame(DecodeArgs args, uint first, u64 accumulator) {
    Frame frame = args.frames.at[first];
    bool matches = wave_finish_checksum(accumulator, frame.target + frame.size, frame.size) == frame.checksum;
    if (!matches && lane_index() == 0) fail_item(args, FAILED_CHECKSUM, first + frame.block_count - 1);
}

#endif
