// The arguments of copy_vectors. The host includes this too.
#ifndef ZLANE_BACKENDS_VULKAN_COPY_ARGS_H
#define ZLANE_BACKENDS_VULKAN_COPY_ARGS_H

const uint COPY_THREADS = 256;

// All are multiples of 16.
struct CopyArgs {
    u64 target;
    u64 source;
    u64 size;
};

#endif
