// FSE decoding tables (RFC 8878, 4.1), as a core wants them. A kernel packs an entry in 16 bits, to save
// shared memory. Here an entry leaves nothing to work out.
#pragma once

#include "zstd/cpu/bit_reader.hpp"
#include "zstd/cpu/entropy.hpp"

namespace zlane::zstd {

/// A state is a pointer to one, so a loop needs no register for its table.
struct FseEntry {
    std::uint8_t state_bits;
    std::uint8_t extra_bits;
    std::int16_t jump;       ///< From this entry to the one that the state's bits count from.
    std::uint32_t baseline;  ///< What the extra bits are added to.

    /// These two take their bits from the bottom of `fields`.
    const FseEntry* next(std::uint64_t& fields) const {
        return this + (jump + std::int64_t(take_field(fields, state_bits)));
    }
    std::uint32_t value(std::uint64_t& fields) const {
        return baseline + std::uint32_t(take_field(fields, extra_bits));
    }
};

struct WideFseTable {
    static constexpr dialect::uint most_states = 512;

    std::uint8_t log;
    std::array<FseEntry, most_states> entries;
};

/// A distribution, with `LESS_THAN_ONE` for -1.
struct Probabilities {
    static constexpr dialect::uint most_symbols = 1 << dialect::FSE_SYMBOL_BITS;

    dialect::uint log;
    dialect::uint symbols;  ///< The others have no state.
    std::array<dialect::u16, most_symbols> of;
};

/// Returns the length of the description; 0 if it is corrupt.
dialect::uint read_probabilities(Probabilities& probabilities, Address address, dialect::uint size,
                                 dialect::Alphabet alphabet);

/// The probabilities add up to the table's size. `meanings` has the baseline and extra bits of each symbol.
void fill_fse_table(WideFseTable& table, const Probabilities& probabilities, const FseEntry* meanings);

}  // namespace zlane::zstd
