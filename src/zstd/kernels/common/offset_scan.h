// A wave's scan of effects on the repeat offsets (format/repeat_offsets.h), of blocks or of single sequences.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_OFFSET_SCAN_H
#define ZLANE_ZSTD_KERNELS_COMMON_OFFSET_SCAN_H

#include "dialect/wave.h"
#include "zstd/format/repeat_offsets.h"

FN RepeatOffsets wave_read(RepeatOffsets offsets, uint lane) {
    RepeatOffsets read;
    read.first = wave_read(offsets.first, lane);
    read.second = wave_read(offsets.second, lane);
    read.third = wave_read(offsets.third, lane);
    return read;
}

// The offsets after each of the first `lanes` lanes, given each one's own effect, and those before lane 0.
FN RepeatOffsets scan_offsets(RepeatOffsets offsets, uint lanes, RepeatOffsets before) {
    for (uint distance = 1; distance < lanes; distance *= 2) {
        RepeatOffsets earlier = wave_read(offsets, lane_below(distance));
        if (lane_index() >= distance) offsets = resolve_offsets(offsets, earlier);
    }
    return resolve_offsets(offsets, before);
}

#endif
