// write_tile() of tiles.h, for a sink in device memory. A byte whose source is in the tile itself, as for a
// match that overlaps itself, is at first a link to that position. The wave follows links through shared
// memory, a row at a time, so no link ever reaches the sink.
//
// With waves of 4, the literals "abc", a match of 6 from 3 back and the literal "X" go so:
//
//     position         0  1  2  3    4  5  6  7    8  9
//     loaded           a  b  c @0   @1 @2 @3 @4   @5  X     @n is a link to position n
//     row 0            a  b  c  a
//     row 1, one hop                 b  c  a @1
//     row 1, two hops                b  c  a  b
//     row 2                                        c  X
//
// The includer defines:
//   Sink and its functions                see tiles.h
//   SINK_IS_CONTENT                       see tiles.h
//   int earlier_cell(Sink, int position)  the cell for a position from final_before() up to -1. That cell
//                                         must be below LINK. It is called with any other position too, and
//                                         may then give anything.
//   TILE_THREADS, WITH_HISTORY            see tile_loads.h
#ifndef ZLANE_ZSTD_KERNELS_COMMON_TILE_LINKS_H
#define ZLANE_ZSTD_KERNELS_COMMON_TILE_LINKS_H

#include "zstd/kernels/common/tile_loads.h"

const int LINK = 1 << 30;  // A link is this plus the position in the tile of the byte to copy.

// Removes one row's links: each lane gives the cell or link of its byte at `position`, and gets the cell.
// Offsets are at least 1, so every link leads backwards. One into an earlier row ends at once. Within the
// row, lanes publish every hop, and so jump over each other's: a chain of n links takes about log2(n) hops.
FN int follow_links(uint position, int value) {
    uint own = tile_index(position);
    tiles[own] = uint(value);
    if (COSTLY_VOTES) {
        // Lanes race instead of hopping in step. Old or new, what a lane reads leads to the same value.
        wave_sync_shared();
        while (value >= LINK) {
            value = int(load_shared_relaxed(tiles[tile_index(uint(value - LINK))]));
            store_shared_relaxed(tiles[own], uint(value));
        }
        return value;
    }
    while (wave_any(value >= LINK)) {
        wave_sync_shared();
        if (value >= LINK) value = int(tiles[tile_index(uint(value - LINK))]);
        wave_sync_shared();
        tiles[own] = uint(value);
    }
    return value;
}

FN bool stores_words() { return SINK_IS_CONTENT && !BYTE_STORES; }

// Where storing a byte is slow. follow_links() has left every byte of the tile in shared memory, so each lane
// can take a word of the content. Only the words at the tile's two ends may stick out of it.
FN void store_words(Address target, uint size) {
    wave_sync_shared();
    for (int at = int(4 * lane_index() - uint(target) % 4); at < int(size); at += int(4 * WAVE_SIZE)) {
        if (at >= 0 && at + 4 <= int(size)) {
            uint first = tile_index(uint(at));
            uint low = (tiles[first] & 255) | (tiles[first + 1] & 255) << 8;
            store32_in_group(target + uint(at),
                             low | (tiles[first + 2] & 255) << 16 | tiles[first + 3] << 24);
        } else {
            for (uint byte = uint(max(at, 0)); byte < min(uint(at + 4), size); ++byte)
                store8(target + byte, tiles[tile_index(byte)]);
        }
    }
}

FN void write_tile(Sink sink, Script script, uint begin, uint size) {
    uint lane = opaque(lane_index());
    int left = int(size - lane);
    Rows sources;
    RowLoads loads;
    start_tile_loads(sink, script, begin, lane, left, LINK, sources, loads);
    Rows cells;
    UNROLL
    for (uint row = 0; row < TILE_ROWS; ++row) cells.at[row] = earlier_cell(sink, sources.at[row]);

    // Each row picks among the three kinds of source. The links of lanes past the tile's end lead backwards
    // like any other, and those lanes store nothing.
    Sink lane_sink = sink_at(sink, lane);
    REPEAT(row, TILE_ROWS, {
        int source = sources.at[row];
        int value = source < 0 ? cells.at[row] : value_instead(loads.at[row]);
        if (source < final_before(sink)) value = finish_load8(loads.at[row]);
        value = follow_links(row * WAVE_SIZE + lane, value);
        if (!stores_words()) {
            if (int(row * WAVE_SIZE) < left) put_cell(lane_sink, row * WAVE_SIZE, value);
        }
    });
    if (stores_words()) store_words(sink.target, size);
    wave_sync();  // The next tile may load what other lanes have just stored.
}

#endif
