// Executes the smallest frames. A wave takes a frame, and writes it from start to end with tiles.h.
//
// In: records, literals and placed blocks. Out: the frames' content, but for the rest of any stragglers,
// which is left to execute_by_groups (common/stragglers.h).
//
// Its variants define:
//   WITH_HISTORY  see common/tile_script.h
#include "zstd/kernels/common/stragglers.h"

const uint TILE_THREADS = DECODE_THREADS;

// The sink is the output itself. All that comes before a tile is final, so every cell is a value.
struct Sink {
    Address target;
};
const bool SINK_IS_CONTENT = true;

FN Sink sink_at(Sink sink, uint bytes) {
    sink.target += bytes;
    return sink;
}
FN uint sink_misalignment(Sink sink) { return uint(sink.target); }
FN int final_before(UNUSED Sink sink) { return 0; }
FN int earlier_cell(UNUSED Sink sink, UNUSED int position) { return 0; }
FN void put_cell(Sink sink, uint position, int value) { store8_in_group(sink.target + position, value); }

#include "zstd/kernels/common/tile_links.h"
#include "zstd/kernels/common/tiles.h"

TUNED(HAND_OVER_BYTES, TUNING(hand_over_bytes));
TUNED_ASSERT((HAND_OVER_BYTES & (HAND_OVER_BYTES - 1)) == 0);
TUNED(IN_ORDER_SPEEDUP, TUNING(in_order_speedup));

// Groups are quicker once the waves are too few to fill the device. In the units of time of thresholds.h, a
// wave does a segment in `wave_cost`, and a full device does IN_ORDER_SPEEDUP in one. So the product of those
// is the number of waves that fill it. A batch with no room for a chase has no dispatch of groups either.
FN bool should_hand_over(DecodeArgs args) {
    u64 few = u64(args.wave_cost) * IN_ORDER_SPEEDUP;
    return wave_any(args.max_segments != 0 && only_stragglers_remain(args, WAVE_QUEUE, few));
}

FN void hand_over(DecodeArgs args, uint first, u64 done) {
    if (lane_index() != 0) return;
    args.frames.at[first].executed = done;
    enqueue(args, GROUP_QUEUE, first);
}

FN void execute_frame(DecodeArgs args, uint first) {
    Frame frame = args.frames.at[first];
    u64 done = 0;
    for (uint block = first; block < first + frame.block_count; ++block) {
        uint size = args.blocks.at[block].decoded_size;
        for (uint begin = 0; begin < size;) {
            uint end = size;
            if (HAND_OVER_BYTES != 0) {
                uint since_asking = uint(done) & (HAND_OVER_BYTES - 1);
                if (done != 0 && since_asking == 0 && should_hand_over(args)) {
                    hand_over(args, first, done);
                    return;
                }
                end = min(begin + HAND_OVER_BYTES - since_asking, size);
            }
            Sink sink = {frame.target + done};
            if (!execute_block(args, block, frame, sink, begin, end)) return;
            done += end - begin;
            begin = end;
        }
    }
}

FN uint take_frame(DecodeArgs args) {
    uint place = 0;
    if (lane_index() == 0) place = take_places(args, WAVE_QUEUE, 1);
    return wave_broadcast(place, 0);
}

// Eight groups are half of what an H100's multiprocessor holds. That is enough, and leaves registers to keep
// a tile's loads in flight.
LEAN_KERNEL(execute_by_waves, DecodeArgs, DECODE_THREADS, 8) {
    clear_starts();
    wave_sync_shared();
    uint place = take_frame(args);
    if (place >= queue_length(args, WAVE_QUEUE)) return;
    if (lane_index() == 0) become_busy(args, WAVE_QUEUE);
    do {
        execute_frame(args, queued_at(args, WAVE_QUEUE, place));
        place = take_frame(args);
    } while (place < queue_length(args, WAVE_QUEUE));
    if (lane_index() == 0) become_idle(args, WAVE_QUEUE);
}
