// Weaves byte planes into elements, in registers. *Plane* j holds byte j of every element.
//
// A thread makes two vectors of the output from eight words of the planes. Call the planes a, b, c and so on,
// and write a0123 for the word that holds the first byte of elements 0 to 3. Then a vector is made so:
//
//     1 byte an element     a0123 a4567 a89AB aCDEF  ->  the same
//     2 bytes an element    a0123 b0123 a4567 b4567  ->  a0 b0 a1 b1 a2 b2 ... a7 b7
//     4 bytes an element    a0123 b0123 c0123 d0123  ->  a0 b0 c0 d0 a1 b1 ... c3 d3
//
// Elements of 8 bytes need a word from each of eight planes. Those hold four elements, which fill both
// vectors. Bytes are drawn in the order of memory here, so a word's lowest is on the left.
#ifndef ZLANE_PRIMITIVES_UNSHUFFLE_INTERLEAVE_H
#define ZLANE_PRIMITIVES_UNSHUFFLE_INTERLEAVE_H

#include "primitives/unshuffle/unshuffle_args.h"

struct Held {
    uint words[HELD_WORDS];
};

// An item is *regular* if it can be loaded in words and stored in vectors: its elements have 1, 2, 4 or 8
// bytes, its planes of `plane_bytes` are aligned words, and its elements fill aligned vectors.
FN bool is_regular(Shuffled item, uint element_bytes, u64 elements, u64 plane_bytes) {
    return element_bytes <= 8 && count_ones(element_bytes) == 1 &&
           (uint(item.source) | uint(plane_bytes)) % 4 == 0 &&
           (uint(item.target) | uint(elements) * element_bytes) % 16 == 0;
}

// Dividing 64 bits is a long routine on a GPU, so only an item of 4 GiB or more does it.
FN u64 whole_elements(u64 size, uint element_bytes) {
    return size == u64(uint(size)) ? u64(uint(size) / element_bytes) : size / element_bytes;
}

// The index in the tile of a thread's first vector, or with `second` its other one. Adjacent threads have
// adjacent vectors, except for elements of 8 bytes, where a thread's own two are adjacent.
FN uint vector_of(uint element_bytes, uint second) {
    return element_bytes == 8 ? 2 * flat_thread_index() + second
                              : second * UNSHUFFLE_THREADS + flat_thread_index();
}

// Which plane a thread's `word` comes from, of the HELD_WORDS that it holds.
FN uint plane_of(uint element_bytes, uint word) { return word & (element_bytes - 1); }
// Which word of that plane it is, counted from the tile's start. The tile's vectors take their words from the
// planes in turn, so the nth is word n / element_bytes. For 1, 2 and 4, that is a shift by element_bytes / 2.
FN uint plane_word_of(uint element_bytes, uint word) {
    if (element_bytes == 8) return flat_thread_index();
    return (4 * vector_of(element_bytes, word / 4) + word % 4) >> (element_bytes / 2);
}

// Takes the words as pairs of fields of `width` bits, and exchanges the upper field of each pair in `a` with
// the lower one in `b`. `lower` is the mask of the lower fields. With a width of 8, and then of 16:
//
//     a0 a1 a2 a3   ->   a0 b0 a2 b2   ->   a0 b0 a1 b1
//     b0 b1 b2 b3        a1 b1 a3 b3        a2 b2 a3 b3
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

// One vector from four words, as drawn at the top. For elements of 8 bytes it gives half of each of four.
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
    if (element_bytes == 8) {
        // `first` has the lower words of four elements, and `second` their upper words.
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

// For the whole group: copies what was not shuffled, which is the item's bytes from `start` on.
FN void copy_rest(Shuffled item, u64 start) {
    for (uint at = flat_thread_index(); at < uint(item.size - start); at += UNSHUFFLE_THREADS)
        store8(item.target + start + at, load8(item.source + start + at));
}

#endif
