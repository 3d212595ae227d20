// The arguments of copy_bytes. The host includes this too.
#ifndef ZLANE_BACKENDS_SLOTS_COPY_ARGS_H
#define ZLANE_BACKENDS_SLOTS_COPY_ARGS_H

const uint BYTE_COPY_THREADS = 256;

struct ByteCopyArgs {
    u64 target;
    u64 source;
    u64 size;  // Below 4 GiB.
};

#endif
