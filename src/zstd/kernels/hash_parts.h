// Hashes the finished parts of chased frames, while their later parts are being chased. A wave takes a frame.
//
// In: the content of the stretches before this one, and the running hashes. Out: those hashes, further on;
// and once all the stretches are done, failures.
//
// A checksum is serial, and for a few dozen frames it takes as long as the chase. So this runs beside each of
// a stretch's two dispatches, and each time hashes half of the part that the stretch before has resolved.
// After the last stretch it hashes all that is left, and compares. Any spare dispatches only compare again.
// A frame that has failed meanwhile is hashed too, which does no harm: the earlier failure's lower key wins.
#include "zstd/kernels/common/chase.h"
#include "zstd/kernels/common/wave_hash.h"

FN void advance_hash(DecodeArgs args, RunningHashes hashes, uint index) {
    uint first = hashes.at[index].frame;
    uint hashed = hashes.at[index].segments;
    Frame frame = args.frames.at[first];
    uint stretches = stretch_count(args);
    uint segments = uint(segments_of(frame.size));
    uint half_part = segments / (2 * stretches) + 1;  // Rounded up, so that the hash never falls behind.
    bool is_whole = args.stretch >= stretches;
    uint end = is_whole ? segments : min(hashed + half_part, earlier_segments(args, stretches, frame));

    u64 from = min(u64(SEGMENT_BYTES) * hashed, frame.size);
    u64 to = min(u64(SEGMENT_BYTES) * end, frame.size);
    u64 accumulator = hashes.at[index].accumulators[lane_index() % 4];
    accumulator = wave_add_stripes(accumulator, frame.target + from, to - from);
    wave_sync();  // Every lane has read the hash.
    if (lane_index() < 4) hashes.at[index].accumulators[lane_index()] = accumulator;
    if (lane_index() == 0) hashes.at[index].segments = end;
    if (is_whole) wave_check_frame(args, first, accumulator);
}

LEAN_KERNEL(hash_parts, DecodeArgs, DECODE_THREADS, HASHING_GROUPS) {
    launch_next_early();
    uint count = min(args.counters.at[0].hashes, max_running_hashes(args.max_segments));
    for (uint index = grid_wave(); index < count; index += grid_waves())
        advance_hash(args, running_hashes(args), index);
}
