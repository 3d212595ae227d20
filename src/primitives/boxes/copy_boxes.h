// Copies boxes of N-dimensional arrays. In: a table of boxes, their axes, and their sources or a fill value.
// Out: the boxes' targets.
//
// A group takes a share of a box (shares.hpp), and goes through it row by row. A thread copies one *unit* at
// a time: 16, 4 or 1 bytes, the most that the box's alignment allows. It uses no wave operations.
//
// Swapping the byte order takes byte i from byte i ^ flips, where `flips` is `swap_bytes` - 1. The upper bits
// of `flips` choose which unit to load, and the lower ones reorder its bytes. To swap 8 bytes in units of 4,
// `flips` is 7: the word at 0 is loaded from 4, the word at 4 from 0, and each is reversed.
#include "primitives/boxes/boxes_args.h"

FN uint reorder_word(uint word, uint flips) {
    if ((flips & 1) != 0) word = (word >> 8 & 0x00ff00ffu) | (word << 8 & 0xff00ff00u);
    return (flips & 2) != 0 ? word >> 16 | word << 16 : word;
}

FN uvec4 reorder_vector(uvec4 words, uint flips) {
    uvec4 same = {reorder_word(words.x, flips), reorder_word(words.y, flips), reorder_word(words.z, flips),
                  reorder_word(words.w, flips)};
    uvec4 in_pairs = {same.y, same.x, same.w, same.z};
    uvec4 reversed = {same.w, same.z, same.y, same.x};
    return flips == 15 ? reversed : flips == 7 ? in_pairs : same;
}

FN void copy_unit(Address target, Address source, uint unit, uint flips) {
    if (unit == 16) {
        store128(target, reorder_vector(load128(source), flips));
    } else if (unit == 4) {
        store32(target, reorder_word(load32(source), flips));
    } else {
        store8(target, load8(source));
    }
}

FN void clear_unit(Address target, uint unit) {
    uvec4 zeros = {0u, 0u, 0u, 0u};
    if (unit == 16) {
        store128(target, zeros);
    } else if (unit == 4) {
        store32(target, 0u);
    } else {
        store8(target, 0u);
    }
}

KERNEL(copy_boxes, BoxArgs, BOX_THREADS) {
    uint flips = args.swap_bytes - 1;
    uint shares = read_count(args.count) * args.shares_per_box;
    for (uint next = group_index(); next < shares; next += group_count()) {
        Rows rows = rows_of(args, next / args.shares_per_box);
        uint unit = rows.alignment == 16 ? 16u : rows.alignment >= 4 ? 4u : 1u;
        uint per_row = rows.bytes / unit;
        // A box may have almost 2^32 units, and then an index of 32 bits could wrap around and never end.
        u64 first = next % args.shares_per_box * BOX_THREADS + flat_thread_index();
        for (u64 index = first; index < rows.count * per_row; index += args.shares_per_box * BOX_THREADS) {
            RowStart start = start_of(rows, uint(index) / per_row);
            uint offset = uint(index) % per_row * unit;
            if (rows.source != NULL_ADDRESS) {
                copy_unit(start.target + offset, start.source + (offset ^ (flips & (0 - unit))), unit, flips);
            } else if (args.fill != NULL_ADDRESS) {
                copy_unit(start.target + offset, args.fill + offset % args.element_bytes, unit, 0u);
            } else {
                clear_unit(start.target + offset, unit);
            }
        }
    }
}
