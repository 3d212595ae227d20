// The arguments of copy_vectors and copy_bytes. The host includes this too.
#ifndef ZLANE_BACKENDS_COPIES_COPY_ARGS_H
#define ZLANE_BACKENDS_COPIES_COPY_ARGS_H

const uint COPY_THREADS = 256;

// For copy_vectors, both addresses and the size are multiples of 16. For copy_bytes, the size is below 4 GiB.
struct CopyArgs {
    Address target;
    Address source;
    u64 size;
};

#endif
