// Loads and stores of keys and values. A key of 16 bits, a *half key*, is held in the upper half of a word,
// so that its sign is where a 32-bit key has it and one variant takes both.
//
// The includer defines:
//   KEY_WORDS   the words in which a key is held: 1 or 2
#ifndef ZLANE_PRIMITIVES_COMMON_KEY_H
#define ZLANE_PRIMITIVES_COMMON_KEY_H

#include "primitives/common/order.h"

#if KEY_WORDS == 1
#define Key uint
#else
#define Key u64
#endif

FN Address element_address(Address array, uint bytes, uint index) { return array + u64(bytes) * index; }

// An element has 2, 4 or 8 bytes. One of 2 comes back in bits 16 to 31.
FN u64 load_element(Address array, uint bytes, uint index) {
    Address address = element_address(array, bytes, index);
    return bytes == 2 ? u64(load16(address) << 16) : bytes == 4 ? u64(load32(address)) : load64(address);
}

// For a row of loads that may each be absent. Any work on an element inside the branch would make each load
// wait for the one before, so this gives one of 2 bytes as it is in memory, and raise_half() moves it
// afterwards.
FN u64 load_or_pad(bool present, Address array, uint bytes, uint index, u64 padding) {
    if (bytes == 2) return u64(present ? load16(element_address(array, 2, index)) : uint(padding) >> 16);
    return present ? load_element(array, bytes, index) : padding;
}
FN u64 raise_half(u64 element, uint bytes) { return bytes == 2 ? u64(uint(element) << 16) : element; }

// An element has 4 or 8 bytes. If `bytes` is 0, as in a sort without values, nothing is stored.
FN void store_element(Address array, uint bytes, uint index, u64 value) {
    if (bytes == 4) store32(element_address(array, 4, index), uint(value));
    if (bytes == 8) store64(element_address(array, 8, index), value);
}

FN bool has_half_keys(KeyOrder order) { return KEY_WORDS == 1 && order.key_bytes == 2; }

FN Key load_key(Address array, KeyOrder order, uint index) {
    return Key(load_element(array, has_half_keys(order) ? 2 : 4 * KEY_WORDS, index));
}

// On WebGPU, a kernel that can store part of a word reaches that array through atomics, which is slower. So
// the store of a half key is kept out of store_element(), and out of the variants for 64-bit keys.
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
