// Wave operations that every target builds from its prelude. All lanes of the wave must call them.
#ifndef ZLANE_DIALECT_WAVE_H
#define ZLANE_DIALECT_WAVE_H

FN u64 wave_read(u64 value, uint lane) {
    uint low = wave_read(uint(value), lane);
    uint high = wave_read(uint(value >> 32), lane);
    return u64(high) << 32 | low;
}

FN uint wave_read_last(uint value) { return wave_read(value, WAVE_SIZE - 1); }
FN u64 wave_read_last(u64 value) { return wave_read(value, WAVE_SIZE - 1); }

// The lane `distance` below this one. The lowest lanes wrap around, and should ignore what they read.
FN uint lane_below(uint distance) { return (lane_index() - distance) & (WAVE_SIZE - 1); }

// The value of the lane before this one; `first` for lane 0.
FN uint wave_previous(uint value, uint first) {
    uint previous = wave_read(value, lane_below(1));
    return lane_index() == 0 ? first : previous;
}
FN u64 wave_previous(u64 value, u64 first) {
    u64 previous = wave_read(value, lane_below(1));
    return lane_index() == 0 ? first : previous;
}

// Each lane's value if it is flagged, else that of the nearest flagged lane below, else `before`.
FN uint wave_spread(uint value, bool flag, uint before) {
    return wave_read(flag ? value : before, wave_last_flagged(flag || lane_index() == 0));
}

FN u64 wave_inclusive_add(u64 value) {
    UNROLL
    for (uint distance = 1; distance < WAVE_SIZE; distance *= 2) {
        u64 earlier = wave_read(value, lane_below(distance));
        if (lane_index() >= distance) value += earlier;
    }
    return value;
}

#endif
