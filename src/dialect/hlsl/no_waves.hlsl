// The entry point of a kernel that uses no waves, and so runs on a device without wave operations.

[numthreads(GROUP_THREADS, 1, 1)]
void main(uint thread : SV_GroupIndex, uint3 group : SV_GroupID) {
    own_thread = thread;
    own_group = group.x;
    kernel_body();
}
