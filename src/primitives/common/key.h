// Loading and storing keys and values. The variant sets KEY_WORDS.
#ifndef ZLANE_PRIMITIVES_COMMON_KEY_H
#define ZLANE_PRIMITIVES_COMMON_KEY_H

#include "primitives/common/order.h"

#if KEY_WORDS == 1
#define Key uint
#else
#define Key u64
#endif

FN Address element_address(Address array, uint bytes, uint index) { return array + u64(bytes) * index; }

// An element of 2 bytes is held in the upper half of a word.
FN u64 load_element(Address array, uint bytes, uint index) {
    Address address = element_address(array, bytes, index);
    return bytes == 2 ? u64(load16(address) << 16) : bytes == 4 ? u64(load32(address)) : load64(address);
}

// Of 0, 4 or 8 bytes.
FN void store_element(Address array, uint bytes, uint index, u64 value) {
    if (bytes == 4) store32(element_address(array, 4, index), uint(value));
    if (bytes == 8) store64(element_address(array, 8, index), value);
}

FN bool has_half_keys(KeyOrder order) { return KEY_WORDS == 1 && order.key_bytes == 2; }

FN Key load_key(Address array, KeyOrder order, uint index) {
    return Key(load_element(array, has_half_keys(order) ? 2 : 4 * KEY_WORDS, index));
}

// On WebGPU, a kernel that can store part of a word reaches that array through atomics, which is slower.
FN void store_key(Address array, UNUSED KeyOrder order, uint index, Key key) {
#if KEY_WORDS == 1
    if (has_half_keys(order)) {
        store16(element_address(array, 2, index), key >> 16);
        return;
    }
#endif
    store_element(array, 4 * KEY_WORDS, index, key);
}

#endif
