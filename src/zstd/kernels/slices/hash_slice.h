// Carries checksums across the two ends of a slice. One wave takes the resumed frame, and one the open frame.
//
// In: executed frames, and the accumulators at the slice's start. Out: those at its stop, and failures.
#include "zstd/kernels/common/wave_hash.h"
#include "zstd/kernels/slices/slice_walk.h"

// Hashes this slice's part of the frame `first`. The frame had `earlier` bytes in other slices, which lie
// just before it in the output. The last few of those made no whole stripe, and are hashed now.
FN void hash_part(DecodeArgs args, SlicePlanPointer plan, uint first, u64 earlier, u64 accumulator) {
    if (!survives_to(args, args.blocks.at[first].item, FAILED_CHECKSUM)) return;
    Frame part = args.frames.at[first];
    uint unhashed = uint(earlier) % STRIPE_BYTES;
    u64 advanced = wave_add_stripes(accumulator, part.target - unhashed, unhashed + part.size);
    bool matches =
        wave_finish_checksum(advanced, part.target + part.size, earlier + part.size) == part.checksum;
    if (first == plan.at[0].open_frame) {
        if (lane_index() < 4) plan.at[0].stop.accumulators[lane_index()] = advanced;
    } else if (!matches && lane_index() == 0) {
        fail_item(args, FAILED_CHECKSUM, first + part.block_count - 1);
    }
}

LEAN_KERNEL(hash_slice, DecodeArgs, DECODE_THREADS, HASHING_GROUPS) {
    SlicePlanPointer plan = plan_after(args.settings);
    bool resumes = plan.at[0].start.boundary.in_frame != 0 && item_count(args) != 0;
    if (resumes) resumes = args.states.at[0].block_count != 0;
    for (uint end = grid_wave(); end < 2; end += grid_waves()) {
        uint first = plan.at[0].open_frame;
        bool wanted = first != NONE && !(resumes && first == 0) && plan.at[0].stop.boundary.has_checksum != 0;
        u64 earlier = 0;
        u64 accumulator = first_accumulator(lane_index() % 4);
        if (end == 0) {
            first = 0;
            wanted = resumes && plan.at[0].start.boundary.has_checksum != 0;
            earlier = plan.at[0].start.frame_size;
            accumulator = plan.at[0].start.accumulators[lane_index() % 4];
        }
        if (wanted) hash_part(args, plan, first, earlier, accumulator);
    }
}
