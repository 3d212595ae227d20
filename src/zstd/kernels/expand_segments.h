// The first half of a chase: executes every segment of a window at once. A wave takes a segment.
//
// In: records, literals, placed blocks, and the output of earlier windows. Out: a cell for each byte of the
// window. A byte whose source is in another segment of the window becomes a pointer to it.
#include "zstd/kernels/common/chase.h"

struct Sink {
    Address cells;
    Address target;
    uint index;  // Of the first cell, in the window.
};

FN Sink sink_at(Sink sink, uint bytes) {
    Sink later = {sink.cells + u64(4 * bytes), sink.target + bytes, sink.index + bytes};
    return later;
}
FN uint sink_misalignment(Sink sink) { return sink.index; }
FN void put_cell(Sink sink, uint position, int value) {
    store32_in_group(sink.cells + u64(4 * position), uint(value));
}

FN int first_cell(Sink sink) { return -int(sink.index); }

// Only this wave's own segment is known to be written.
FN int earlier_cell(Sink sink, int position) {
    uint value = uint(FIRST_POINTER) + sink.index + uint(position);
    if (~uint(position) < sink.index % SEGMENT_BYTES)
        value = load32_in_group(displace(sink.cells, 4 * position));
    return int(value);
}

#include "zstd/kernels/common/tiles.h"

FN void expand_segment(DecodeArgs args, uint index) {
    Segment segment = find_segment(args, index);
    if (segment.size == 0) return;
    Sink sink = {window_cells(args) + u64(4 * SEGMENT_BYTES) * index, segment.target, SEGMENT_BYTES * index};
    execute_range(args, args.frames.at[segment.frame], segment.block, segment.position, segment.size, sink);
}

KERNEL(expand_segments, DecodeArgs, DECODE_THREADS) {
    if (grid_thread() == 0) args.counters.at[0].resolve_ticket = 0;
    clear_starts();
    wave_sync_shared();
    // The broadcast shows compilers that all lanes have one index.
    for (uint index = wave_broadcast(grid_wave(), 0); index < segments_in_window(args);
         index += grid_waves()) {
        expand_segment(args, index);
    }
}
