// Repeats a pattern over a range of any alignment. In: the range, or a plan that holds it. Out: its bytes.
//
//     | head: up to a cache line's start | body: whole vectors | tail: under 16 bytes |
//
// A thread stores FILL_ROWS vectors in each of its group's tiles of the body. Threads of the first group also
// store a byte each of the head and the tail. It uses no wave operations.
#include "primitives/fill/fill_args.h"

const uint LINE_BYTES = 128;  // The body starts on a cache line, so that no two waves share one.

// The eight bytes that start `offset` bytes into the range: the pattern, rotated. The shift to the left is in
// two steps, so that it is never by 64.
FN u64 pattern_at(u64 pattern, uint offset) {
    uint shift = 8 * (offset % 8);
    return pattern >> shift | pattern << (63 - shift) << 1;
}

KERNEL(fill_range, FillArgs, PRIMITIVE_THREADS) {
    FillRange range = args.range;
    if (args.plan != NULL_ADDRESS) range = FillPlanPointer(args.plan + per_lane(0)).at[0].range;
    uint thread = flat_thread_index();
    uint head = uint(min(u64((0 - uint(range.address)) % LINE_BYTES), range.size));
    uint tail = uint(range.size - head) % 16;
    u64 body = range.size - head - tail;
    if (group_index() == 0 && thread < head + tail) {
        u64 offset = thread < head ? u64(thread) : body + thread;
        store8(range.address + offset, uint(pattern_at(args.pattern, uint(offset))));
    }

    u64 pair = pattern_at(args.pattern, head);
    uvec4 vector = {uint(pair), uint(pair >> 32), uint(pair), uint(pair >> 32)};
    u64 stride = u64(FILL_TILE_BYTES) * group_count();
    for (u64 first = u64(FILL_TILE_BYTES) * group_index() + 16 * thread; first < body; first += stride) {
        UNROLL
        for (uint row = 0; row < FILL_ROWS; ++row) {
            u64 offset = first + 16 * PRIMITIVE_THREADS * row;
            if (offset < body) store128(range.address + head + offset, vector);
        }
    }
}
