// Executes the smallest frames. A wave takes a frame, and writes it from start to end with tiles.h.
//
// In: records, literals and placed blocks. Out: the frames' content.
//
// Its variants define:
//   WITH_HISTORY  see common/tile_script.h
#include "zstd/kernels/common/stage.h"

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

#include "zstd/kernels/common/tiles.h"

FN void execute_frame(DecodeArgs args, uint first) {
    Frame frame = args.frames.at[first];
    Sink sink = {frame.target};
    for (uint block = first; block < first + frame.block_count; ++block) {
        uint size = args.blocks.at[block].decoded_size;
        if (!execute_block(args, block, frame, sink, 0, size)) break;
        sink = sink_at(sink, size);
    }
}

// Half the groups that could be resident are enough, and leave registers to keep a tile's loads in flight.
LEAN_KERNEL(execute_by_waves, DecodeArgs, DECODE_THREADS, 8) {
    clear_starts();
    wave_sync_shared();
    for (;;) {
        uint place = 0;
        if (lane_index() == 0) place = take_places(args, WAVE_QUEUE, 1);
        place = wave_broadcast(place, 0);
        if (place >= queue_length(args, WAVE_QUEUE)) break;
        execute_frame(args, queue_entry(args, WAVE_QUEUE, place));
    }
}
