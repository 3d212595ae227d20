// Numbers of any type as unsigned integers of the same order, so that one kernel sorts or compares them all.
// The host includes this too.
#ifndef ZLANE_PRIMITIVES_COMMON_ORDER_H
#define ZLANE_PRIMITIVES_COMMON_ORDER_H

// A key's *ordered form* is `(key ^ flip) - rotation`, with `^ negative_flip` too if the key's top bit is
// set. No bits are lost. Ascending floats come out so:
//
//     `rotation` is 0:            -NaN  -inf ... -0  +0 ... +inf  +NaN
//     `rotation` is that of -inf:       -inf ... -0  +0 ... +inf  +NaN  -NaN
//
// A 16-bit key is held in the upper half of a word. For a 64-bit key these are the upper words of the masks,
// and each lower word repeats the upper one's last bit.
struct KeyOrder {
    uint flip;
    uint negative_flip;  // It has no top bit.
    uint nan_rotation;
    uint key_bytes;
};

FN u64 wide_mask(uint upper) { return u64(upper) << 32 | (0u - (upper & 1)); }

FN bool changes_keys(KeyOrder order) { return (order.flip | order.negative_flip) != 0; }

FN uint flip_negative(uint key, KeyOrder order) { return key ^ (uint(int(key) >> 31) & order.negative_flip); }
FN u64 flip_negative(u64 key, KeyOrder order) {
    return key ^ (int(key >> 32) < 0 ? wide_mask(order.negative_flip) : u64(0));
}

FN uint to_ordered(uint key, KeyOrder order) {
    return (flip_negative(key, order) ^ order.flip) - order.nan_rotation;
}
FN u64 to_ordered(u64 key, KeyOrder order) {
    return (flip_negative(key, order) ^ wide_mask(order.flip)) - wide_mask(order.nan_rotation);
}

FN uint from_ordered(uint ordered, KeyOrder order) {
    return flip_negative((ordered + order.nan_rotation) ^ order.flip, order);
}
FN u64 from_ordered(u64 ordered, KeyOrder order) {
    return flip_negative((ordered + wide_mask(order.nan_rotation)) ^ wide_mask(order.flip), order);
}

// An ordered form as NumPy compares it, where `rotation` is set: the first zero becomes the second, and every
// NaN the highest value. Each sign has `rotation` NaNs, so they are the last `2 * rotation` of the forms.
FN uint compared_form(uint ordered, KeyOrder order) {
    uint step = order.nan_rotation == 0 ? 0 : order.key_bytes == 2 ? 0x10000u : 1u;
    uint second_zero = 0x80000000u - order.nan_rotation;
    return ordered > ~0u - 2 * order.nan_rotation ? ~0u
           : ordered == second_zero - step        ? second_zero
                                                  : ordered;
}
FN u64 compared_form(u64 ordered, KeyOrder order) {
    u64 rotation = wide_mask(order.nan_rotation);
    u64 second_zero = (u64(1) << 63) - rotation;
    return ordered > ~u64(0) - 2 * rotation                    ? ~u64(0)
           : ordered == second_zero - (order.nan_rotation & 1) ? second_zero
                                                               : ordered;
}

#endif
