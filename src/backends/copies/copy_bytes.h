// Copies one range of any alignment. A thread makes an aligned word of the target from the two aligned words
// of the source that it straddles. The first threads also copy a byte each of what lies before and after the
// target's whole words. It uses no wave operations.
//
// Its loads reach up to three bytes before the source and four after it. That is safe only on WebGPU and
// Direct3D 12, where a load past the end of a buffer gives 0.
#include "backends/copies/copy_args.h"

KERNEL(copy_bytes, CopyArgs, COPY_THREADS) {
    uint thread = group_index() * COPY_THREADS + flat_thread_index();
    uint size = uint(args.size);
    uint head = min((0 - uint(args.target)) % 4, size);
    uint words = (size - head) / 4;
    if (thread < size - 4 * words) {
        uint at = thread < head ? thread : thread + 4 * words;
        store8(args.target + at, load8(args.source + at));
    }

    uint skew = (uint(args.source) + head) % 4;
    for (uint word = thread; word < words; word += group_count() * COPY_THREADS) {
        Address from = args.source + (head + 4 * word) - skew;
        store32(args.target + (head + 4 * word), funnel_right(load32(from + 4), load32(from), 8 * skew));
    }
}
