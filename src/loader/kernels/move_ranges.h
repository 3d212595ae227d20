// Copies ranges of any alignment: content from where it was decoded to where it belongs. A group takes a
// range, and a thread a word of its target. It uses no wave operations.
//
// A target word is made of the two aligned source words that it straddles. Those reach up to three bytes
// before it and four after it, so the bytes at a range's two ends are copied one by one.
#include "loader/kernels/arguments.h"

KERNEL(move_ranges, MoveArgs, LOADER_THREADS) {
    uint thread = flat_thread_index();
    for (uint index = group_index(); index < args.count; index += group_count()) {
        RangeMove move = args.moves.at[index];
        uint size = uint(move.size);
        uint head = min(size, 4 + (4 - uint(move.target) % 4) % 4);
        uint body_end = head + (max(size - head, 4u) - 4) / 4 * 4;
        if (thread < head) store8(move.target + thread, load8(move.source + thread));
        if (body_end + thread < size)
            store8(move.target + body_end + thread, load8(move.source + body_end + thread));

        uint skew = (uint(move.source) + head) % 4;
        for (uint at = head + 4 * thread; at < body_end; at += 4 * LOADER_THREADS) {
            Address words = move.source + (at - skew);
            store32(move.target + at, funnel_right(load32(words + 4), load32(words), 8 * skew));
        }
    }
}
