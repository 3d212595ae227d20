// Weaving byte planes into elements, in registers. Plane j holds byte j of each of a tile's elements.
//
// A thread makes two vectors of 16 bytes from eight words of the planes. With planes a, b, c and d, and a0
// for the first byte of a word of a:
//
//     2 bytes an element:  a0123 b0123 a4567 b4567  ->  a0 b0 a1 b1 ... a7 b7
//     4 bytes an element:  a0123 b0123 c0123 d0123  ->  a0 b0 c0 d0 a1 b1 c1 d1 ... d3
//
// Elements of 8 bytes take a word from each of eight planes, for both vectors together.
#ifndef ZLANE_PRIMITIVES_UNSHUFFLE_INTERLEAVE_H
#define ZLANE_PRIMITIVES_UNSHUFFLE_INTERLEAVE_H

#include "primitives/unshuffle/unshuffle_args.h"

struct Held {
    uint words[HELD_WORDS];
};

// Whether an item can be moved in words and vectors. Each plane of its input has `plane_bytes`.
FN bool is_regular(Shuffled item, uint element_bytes, u64 elements, u64 plane_bytes) {
    return element_bytes <= 8 && count_ones(element_bytes) == 1 &&
           (uint(item.source) | uint(plane_bytes)) % 4 == 0 &&
           (uint(item.target) | uint(elements) * element_bytes) % 16 == 0;
}

// Dividing 64 bits is a long routine on a GPU, and nearly every item is spared it.
FN u64 whole_elements(u64 size, uint element_bytes) {
    return size == u64(uint(size)) ? u64(uint(size) / element_bytes) : size / element_bytes;
}

// Which vector of the tile a thread's first or second one is.
FN uint vector_of(uint element_bytes, uint second) {
    return element_bytes == 8 ? 2 * flat_thread_index() + second
                              : second * UNSHUFFLE_THREADS + flat_thread_index();
}

// Which plane one of a thread's words comes from, and which word of that plane it is.
FN uint plane_of(uint element_bytes, uint word) { return word & (element_bytes - 1); }
FN uint plane_word_of(uint element_bytes, uint word) {
    if (element_bytes == 8) return flat_thread_index();
    return (4 * vector_of(element_bytes, word / 4) + word % 4) >>
           (element_bytes / 2);  // 1, 2, 4: by 0, 1, 2.
}

// Transposes squares of two fields by two: the upper field of each pair in `a` changes places with the lower
// one in `b`. `lower` is the mask of the lower fields, which are `width` bits wide.
FN void exchange_fields(INOUT(uint) a, INOUT(uint) b, uint width, uint lower) {
    uint new_a = (a & lower) | (b << width & ~lower);
    b = (a >> width & lower) | (b & ~lower);
    a = new_a;
}

// Word i of the result is byte i of each of the four words.
FN uvec4 transpose_bytes(uint a, uint b, uint c, uint d) {
    exchange_fields(a, b, 8, 0x00ff00ffu);
    exchange_fields(c, d, 8, 0x00ff00ffu);
    exchange_fields(a, c, 16, 0x0000ffffu);
    exchange_fields(b, d, 16, 0x0000ffffu);
    uvec4 result = {a, b, c, d};
    return result;
}

// One vector from four words, for elements of up to 4 bytes.
FN uvec4 interleave(uint element_bytes, uint a, uint b, uint c, uint d) {
    if (element_bytes >= 4) return transpose_bytes(a, b, c, d);
    if (element_bytes == 2) {
        exchange_fields(a, b, 8, 0x00ff00ffu);
        exchange_fields(a, b, 16, 0x0000ffffu);
        exchange_fields(c, d, 8, 0x00ff00ffu);
        exchange_fields(c, d, 16, 0x0000ffffu);
    }
    uvec4 result = {a, b, c, d};
    return result;
}

// Stores those of a thread's two vectors that lie within the tile's `size` bytes.
FN void store_interleaved(Address tile, uint size, uint element_bytes, Held held) {
    uvec4 first = interleave(element_bytes, held.words[0], held.words[1], held.words[2], held.words[3]);
    uvec4 second = interleave(element_bytes, held.words[4], held.words[5], held.words[6], held.words[7]);
    if (element_bytes == 8) {  // Those are the lower halves of four elements, and their upper halves.
        uvec4 first_two = {first.x, second.x, first.y, second.y};
        uvec4 last_two = {first.z, second.z, first.w, second.w};
        first = first_two;
        second = last_two;
    }
    uint first_at = 16 * vector_of(element_bytes, 0);
    uint second_at = 16 * vector_of(element_bytes, 1);
    if (first_at < size) store128(tile + first_at, first);
    if (second_at < size) store128(tile + second_at, second);
}

// Copies what was not shuffled: the bytes of an item from `start` on.
FN void copy_rest(Shuffled item, u64 start) {
    for (uint at = flat_thread_index(); at < uint(item.size - start); at += UNSHUFFLE_THREADS)
        store8(item.target + start + at, load8(item.source + start + at));
}

#endif
