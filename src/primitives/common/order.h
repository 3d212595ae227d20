// Maps numbers of any type to unsigned integers in the same order, so that one kernel sorts or compares them
// all. The host includes this too.
//
// A key's *ordered form* is made in three steps, none of which loses a bit:
//
//  1. A negative float has all but its sign flipped, since its other bits grow as its value falls.
//  2. The sign bit is flipped, unless the type is unsigned. For a descending order, so is every bit.
//  3. For NumPy's order of floats, the number of NaNs of one sign is subtracted. That wraps the NaNs at the
//     start around to the end, behind the others.
//
// Its *compared form* then gives one value to the keys that NumPy takes as equal. For an ascending f32:
//
//              key        after step 2   ordered form   compared form
//     -NaN     FFC00000   003FFFFF       FFC00000       FFFFFFFF
//     -inf     FF800000   007FFFFF       00000000       00000000
//     -1       BF800000   407FFFFF       40000000       40000000
//     -0       80000000   7FFFFFFF       7F800000       7F800001
//     +0       00000000   80000000       7F800001       7F800001
//     +1       3F800000   BF800000       BF000001       BF000001
//     +inf     7F800000   FF800000       FF000001       FF000001
//     +NaN     7FC00000   FFC00000       FF400001       FFFFFFFF
//
// In any other order than NumPy's, both forms are the result of step 2.
#ifndef ZLANE_PRIMITIVES_COMMON_ORDER_H
#define ZLANE_PRIMITIVES_COMMON_ORDER_H

// A 16-bit key is held in the upper half of a word, and its masks lie there too. For a 64-bit key these are
// the upper words, which wide_mask() completes.
struct KeyOrder {
    uint flip;           // The bits that step 2 flips.
    uint negative_flip;  // The bits that step 1 flips. The sign is not one, so the step undoes itself.
    uint nan_rotation;   // What step 3 subtracts.
    uint key_bytes;
};

// Repeats the lowest bit of the upper word through the lower: 000FFFFF becomes 000FFFFF FFFFFFFF.
FN u64 wide_mask(uint upper) { return u64(upper) << 32 | (0u - (upper & 1)); }

FN bool changes_keys(KeyOrder order) { return (order.flip | order.negative_flip) != 0; }

FN uint flip_negative(uint key, KeyOrder order) { return key ^ (uint(int(key) >> 31) & order.negative_flip); }
// This uses a mask and not a condition, for which NVIDIA's Vulkan driver gives the sort 50 more registers.
FN u64 flip_negative(u64 key, KeyOrder order) {
    uint negative = uint(int(key >> 32) >> 31);
    return key ^ ((u64(negative) << 32 | negative) & wide_mask(order.negative_flip));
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

// The two zeros are adjacent, and the first becomes the second. The NaNs are the last `2 * nan_rotation`
// forms, and all become the highest. Where `nan_rotation` is 0, nothing changes.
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
