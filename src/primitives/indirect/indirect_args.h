// The arguments of an indirect draw or dispatch, from a count. The `cpu` device runs this too.
#ifndef ZLANE_PRIMITIVES_INDIRECT_INDIRECT_ARGS_H
#define ZLANE_PRIMITIVES_INDIRECT_INDIRECT_ARGS_H

#include "primitives/common/count.h"

const uint MAX_INDIRECT_WORDS = 5;

struct IndirectArgs {
    CountArg count;
    Address target;
    uint words[MAX_INDIRECT_WORDS];  // The API's struct, as it would be for one unit.
    uint size;                       // How many of those words are stored.
    uint counted_word;               // The index of the word that is multiplied by the number of units.
    uint unit;                       // The count is divided by this, and rounded up, to give the units.
};

FN void store_indirect_words(IndirectArgs args) {
    uint count = read_count(args.count);
    uint units = count == 0 ? 0 : tiles_of(count, args.unit);
    for (uint i = 0; i < min(args.size, MAX_INDIRECT_WORDS); ++i)
        store32(args.target + u64(4 * per_lane(i)), args.words[i] * (i == args.counted_word ? units : 1));
}

#endif
