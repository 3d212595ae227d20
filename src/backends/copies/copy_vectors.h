// Copies one range that is aligned to 16 bytes. A thread copies a vector at a time. It uses
// no wave operations.
#include "backends/copies/copy_args.h"

KERNEL(copy_vectors, CopyArgs, COPY_THREADS) {
    u64 stride = u64(16 * COPY_THREADS) * group_count();
    for (u64 at = u64(16) * (group_index() * COPY_THREADS + flat_thread_index()); at < args.size;
         at += stride)
        store128(args.target + at, load128(args.source + at));
}
