// The first half of a chase (see common/chase.h): executes every segment of a stretch at once. A wave takes a
// segment.
//
// In: records, literals, placed blocks, and the content of earlier stretches. Out: a cell for each byte of
// the stretch. A byte whose source is in another segment of its part becomes a pointer to it.
//
// Its variants define:
//   WITH_HISTORY  see common/tile_script.h
#include "zstd/kernels/common/chase.h"

const uint TILE_THREADS = DECODE_THREADS;

struct Sink {
    Address cells;
    Address target;
    uint index;  // Of its cell, in the part.
};
const bool SINK_IS_CONTENT = false;

FN Sink sink_at(Sink sink, uint bytes) {
    Sink later = {sink.cells + u64(4 * bytes), sink.target + bytes, sink.index + bytes};
    return later;
}
FN uint sink_misalignment(Sink sink) { return sink.index; }
FN void put_cell(Sink sink, uint position, int value) {
    store32_in_group(sink.cells + u64(4 * position), uint(value));
}

FN int final_before(Sink sink) { return -int(sink.index); }

// A cell of this wave's own segment has been written already, so it is copied. Another wave's may not have
// been, so it is pointed to.
FN int earlier_cell(Sink sink, int position) {
    uint value = uint(FIRST_POINTER) + sink.index + uint(position);
    // ~position is the distance back less one, and is huge for a position that is not negative.
    if (~uint(position) < sink.index % SEGMENT_BYTES)
        value = load32_in_group(displace(sink.cells, 4 * position));
    return int(value);
}

#include "zstd/kernels/common/tile_links.h"
#include "zstd/kernels/common/tiles.h"

FN void expand_segment(DecodeArgs args, uint index) {
    Part part = find_part(args, index);
    if (part.size == 0) return;
    Frame frame = args.frames.at[part.frame];
    uint in_part = SEGMENT_BYTES * (index - part.first);
    uint segment = part.earlier + index - part.first;
    u64 position = part.position + in_part;
    Sink sink = {cells_of(args, index), frame.target + position, in_part};
    execute_range(args, frame, args.segment_blocks.at[frame.first_segment + segment], position,
                  min(part.size - in_part, SEGMENT_BYTES), sink);
}

KERNEL(expand_segments, DecodeArgs, DECODE_THREADS) {
    clear_starts();
    wave_sync_shared();
    // The broadcast shows compilers that all lanes have one index.
    for (uint index = wave_broadcast(grid_wave(), 0); index < segments_in_stretch(args);
         index += grid_waves()) {
        expand_segment(args, index);
    }
}
