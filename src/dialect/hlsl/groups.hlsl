// The dialect for Direct3D 12, part three: threads and groups. A kernel's entry point is in waves.hlsl if it
// uses waves, and otherwise in no_waves.hlsl.

void kernel_body();

static uint own_thread;
static uint own_group;

uint flat_thread_index() { return own_thread; }
uint group_index() { return own_group; }
uint per_lane(uint value) { return value; }

// HLSL does not tell a dispatch its size. `grid` is that size or, for an indirect dispatch, its address.
uint group_count() {
    if (call.grid.y == 0) return call.grid.x;
    return load32(join_words(call.grid.x, call.grid.y), ANY_PROVENANCE);
}

void group_sync_shared() { GroupMemoryBarrierWithGroupSync(); }
void group_sync() { AllMemoryBarrierWithGroupSync(); }
