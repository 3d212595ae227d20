// Moves content from where it was decoded to where it belongs. In: a table of ranges, of any alignment and of
// up to LONGEST_MOVE bytes. Out: their targets.
//
// A group takes a range, and a thread an aligned word of its target. It uses no wave operations. The word is
// cut from the two aligned words of the source that it straddles. With a `skew` of 1:
//
//     source    | . a b c | d . . . |
//     target      | a b c d |
//
// Those loads reach up to three bytes before the word and four after it. So that they stay inside the range,
// its first and last four to seven bytes are copied one by one.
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
