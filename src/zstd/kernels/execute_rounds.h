// Executes the frames that are too large for one wave and too many to chase. A group takes a frame.
//
// It is a chase in shared memory, a round of some KiB at a time. Each wave expands its share of the round
// into cells: values, and pointers into the shares before it. Then all threads follow the pointers, and
// store.
//
// In: records, literals and placed blocks. Out: the frames' content.
#include "dialect/group.h"
#include "zstd/kernels/common/chase.h"

TUNED(ROUND_BYTES, TUNING(round_bytes));
const uint CELLS_IN_FLIGHT = 8;  // For each thread.

SHARED(i16, round_cells, ROUND_BYTES);

FN uint share_bytes() { return ROUND_BYTES / DECODE_THREADS * WAVE_SIZE; }

struct Sink {
    Address target;
    uint index;  // Of the first cell, in the round.
};

FN Sink sink_at(Sink sink, uint bytes) {
    Sink later = {sink.target + bytes, sink.index + bytes};
    return later;
}
FN uint sink_misalignment(Sink sink) { return sink.index; }
FN int first_cell(Sink sink) { return -int(sink.index); }
FN void put_cell(Sink sink, uint position, int value) { round_cells[sink.index + position] = i16(value); }

// Only this wave's own share is known to be written.
FN int earlier_cell(Sink sink, int position) {
    uint index = sink.index + uint(position);
    bool own = ~uint(position) < sink.index % share_bytes();
    return own ? int(round_cells[index]) : int(uint(FIRST_POINTER) + index);
}

#include "zstd/kernels/common/tiles.h"

// Each hop leads to an earlier share, so there are fewer hops than waves.
FN void store_round(Address target, uint size) {
    for (uint done = 0; done < size; done += CELLS_IN_FLIGHT * DECODE_THREADS) {
        uint first = done + thread_index();
        int values[CELLS_IN_FLIGHT];
        int highest = 0;
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            values[i] = first + i * DECODE_THREADS < size ? int(round_cells[first + i * DECODE_THREADS]) : 0;
            highest = max(highest, values[i]);
        }
        while (wave_any(highest >= FIRST_POINTER)) {
            highest = 0;
            UNROLL
            for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
                if (values[i] >= FIRST_POINTER) values[i] = int(round_cells[uint(values[i] - FIRST_POINTER)]);
                highest = max(highest, values[i]);
            }
        }
        UNROLL
        for (uint i = 0; i < CELLS_IN_FLIGHT; ++i) {
            if (first + i * DECODE_THREADS < size)
                store8_in_group(target + first + u64(i * DECODE_THREADS), values[i]);
        }
    }
}

FN void execute_frame(DecodeArgs args, uint first) {
    Frame frame = args.frames.at[first];
    uint share = wave_broadcast(wave_index(), 0) * share_bytes();
    uint block = first;
    for (u64 done = 0; done < frame.size; done += ROUND_BYTES) {
        uint size = uint(min(frame.size - done, u64(ROUND_BYTES)));
        if (share < size) {
            u64 position = done + share;
            while (args.blocks.at[block].position + args.blocks.at[block].decoded_size <= position) ++block;
            Sink sink = {frame.target + position, share};
            execute_range(args, frame, block, position, min(size - share, share_bytes()), sink);
        }
        group_sync_shared();
        store_round(frame.target + done, size);
        group_sync();
    }
}

KERNEL(execute_rounds, DecodeArgs, DECODE_THREADS) {
    if (group_index() >= queue_length(args, GROUP_QUEUE)) return;
    clear_starts();
    wave_sync_shared();
    for (;;) {
        uint place = group_broadcast(thread_index() == 0 ? take_places(args, GROUP_QUEUE, 1) : 0);
        if (place >= queue_length(args, GROUP_QUEUE)) break;
        execute_frame(args, queue_entry(args, GROUP_QUEUE, place));
    }
}
