// The length codes of format/length_codes.h in shared memory, where lanes can each look up another at once.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_SHARED_LENGTH_CODES_H
#define ZLANE_ZSTD_KERNELS_COMMON_SHARED_LENGTH_CODES_H

#include "zstd/format/length_codes.h"

SHARED(uint, length_codes, LENGTH_CODES);

// The whole group calls this, a barrier before the first look-up. It must have a thread for each code.
FN void stage_length_codes() {
    if (thread_index() < LENGTH_CODES) length_codes[thread_index()] = pack_length_code(thread_index());
}

FN uint length_code(uint code) { return length_codes[code]; }

#endif
