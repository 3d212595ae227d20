// Reading an FSE table description: the probability of each symbol (RFC 8878, 4.1.1).
//
//     Distribution reader = open_distribution(address, size, alphabet);
//     while (has_probability(reader)) { uint symbol = reader.symbol; int p = next_probability(reader); }
//     distribution_bytes(reader)
#ifndef ZLANE_ZSTD_FORMAT_DISTRIBUTION_H
#define ZLANE_ZSTD_FORMAT_DISTRIBUTION_H

#include "zstd/format/bytes.h"

struct Alphabet {
    uint symbols;
    uint max_log;  // The highest Accuracy_Log: a table has at most 2^max_log states.
};

struct Distribution {
    Address address;
    uint size;
    Alphabet alphabet;
    uint log;        // The Accuracy_Log.
    uint position;   // In bits.
    uint symbol;     // The one whose probability is next.
    uint remaining;  // States that no symbol has yet.
};

FN uint distribution_log(uint first_byte) { return 5 + (first_byte & 15); }

FN Distribution open_distribution(Address address, uint size, Alphabet alphabet) {
    uint log = distribution_log(bits_at(address, size, 0));
    Distribution reader = {address, size, alphabet, log, 4, 0, 1u << log};
    return reader;
}

FN bool has_probability(Distribution reader) {
    return reader.remaining != 0 && reader.symbol < reader.alphabet.symbols &&
           reader.log <= reader.alphabet.max_log;
}

// Reads the probability of `reader.symbol`, where -1 stands for "less than one". A zero is followed by a
// count of further zeros, and the reader steps over those symbols.
FN int next_probability(INOUT(Distribution) reader) {
    // The stored value is the probability plus one, from 0 to `largest`. The `short_values` smallest take
    // `width` bits, and the others one more. With a `largest` of 157, that is 7 bits for 0 to 97.
    uint largest = reader.remaining + 1;
    uint width = floor_log2(largest);
    uint short_values = (2u << width) - 1 - largest;
    uint bits = bits_at(reader.address, reader.size, reader.position);
    uint value = low_bits(bits, width);
    if (value >= short_values) {
        if ((bits >> width & 1) != 0) value += (1u << width) - short_values;
        ++width;
    }
    reader.position += width;
    reader.remaining -= value == 0 ? 1 : value - 1;
    ++reader.symbol;

    // The count comes two bits at a time, and a 3 says that more of it follows.
    uint zeros = value == 1 ? 3 : 0;
    while (zeros == 3 && reader.symbol < reader.alphabet.symbols) {
        zeros = bits_at(reader.address, reader.size, reader.position) & 3;
        reader.position += 2;
        reader.symbol += zeros;
    }
    return int(value) - 1;
}

// The length of a description that has been read to its end; 0 if it is invalid.
FN uint distribution_bytes(Distribution reader) {
    uint bytes = (reader.position + 7) / 8;
    return reader.remaining == 0 && bytes <= reader.size ? bytes : 0;
}

#endif
