// Checks the content checksums that hash_parts does not. A wave takes a frame.
//
// In: executed frames. Out: failures.
#include "zstd/kernels/common/wave_hash.h"

LEAN_KERNEL(verify_frames, DecodeArgs, DECODE_THREADS, HASHING_GROUPS) {
    for (uint place = grid_wave(); place < queue_length(args, VERIFY_QUEUE); place += grid_waves()) {
        uint first = queued_at(args, VERIFY_QUEUE, place);
        if (!survives_to(args, args.blocks.at[first].item, FAILED_CHECKSUM)) continue;
        Frame frame = args.frames.at[first];
        u64 accumulator = wave_add_stripes(first_accumulator(lane_index() % 4), frame.target, frame.size);
        wave_check_frame(args, first, accumulator);
    }
}
