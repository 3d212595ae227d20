// Numbers of any type as unsigned integers of the same order, so that one kernel sorts or compares them all.
// The host includes this too.
#ifndef ZLANE_PRIMITIVES_COMMON_ORDER_H
#define ZLANE_PRIMITIVES_COMMON_ORDER_H

// A key's *ordered form* is `(key ^ flip) - least`, with `^ negative_flip` too if the key's top bit is set.
// No bits are lost. Ascending floats come out so:
//
//     `least` is 0:            -NaN  -inf ... -0  +0 ... +inf  +NaN
//     `least` is that of -inf:       -inf ... -0  +0 ... +inf  +NaN  -NaN
//
// A 16-bit key is held in the upper half of a word. For a 64-bit key these are the upper words of the masks,
// and each lower word repeats the upper one's last bit.
struct KeyOrder {
    uint flip;
    uint negative_flip;  // It has no top bit.
    uint least;
    uint key_bytes;
};

FN u64 wide_mask(uint upper) { return u64(upper) << 32 | (0u - (upper & 1)); }

FN bool changes_keys(KeyOrder order) { return (order.flip | order.negative_flip) != 0; }

FN uint flip_negative(uint key, KeyOrder order) { return key ^ (uint(int(key) >> 31) & order.negative_flip); }
FN u64 flip_negative(u64 key, KeyOrder order) {
    return key ^ (int(key >> 32) < 0 ? wide_mask(order.negative_flip) : u64(0));
}

FN uint to_ordered(uint key, KeyOrder order) {
    return (flip_negative(key, order) ^ order.flip) - order.least;
}
FN u64 to_ordered(u64 key, KeyOrder order) {
    return (flip_negative(key, order) ^ wide_mask(order.flip)) - wide_mask(order.least);
}

FN uint from_ordered(uint key, KeyOrder order) {
    return flip_negative((key + order.least) ^ order.flip, order);
}
FN u64 from_ordered(u64 key, KeyOrder order) {
    return flip_negative((key + wide_mask(order.least)) ^ wide_mask(order.flip), order);
}

// An ordered form as NumPy compares it, where `least` is set: the first zero becomes the second, and every
// NaN the highest value. Each sign has `least` NaNs, so they are the last `2 * least` of the forms.
FN uint rank_of(uint key, KeyOrder order) {
    uint step = order.least == 0 ? 0 : order.key_bytes == 2 ? 0x10000u : 1u;
    uint second_zero = 0x80000000u - order.least;
    return key > ~0u - 2 * order.least ? ~0u : key == second_zero - step ? second_zero : key;
}
FN u64 rank_of(u64 key, KeyOrder order) {
    u64 least = wide_mask(order.least);
    u64 second_zero = (u64(1) << 63) - least;
    return key > ~u64(0) - 2 * least ? ~u64(0) : key == second_zero - (order.least & 1) ? second_zero : key;
}

#endif
