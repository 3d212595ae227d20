#include "zstd/cpu/fse_table.hpp"

#include "zstd/cpu/instructions.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

using StateSymbols = std::array<std::uint8_t, WideFseTable::most_states>;
using Ranks =
    std::array<uint, Probabilities::most_symbols>;  ///< As in format/fse.h: the next of each symbol.

/// Gives each state its symbol and each symbol its first rank, with hardly a branch that depends on the data.
void spread_symbols(const Probabilities& probabilities, StateSymbols& symbols, Ranks& ranks) {
    // Each symbol as often as it has states, but for those of less than one. Most runs take one store.
    constexpr uint run_step = 16;
    std::array<std::uint8_t, WideFseTable::most_states + run_step> runs;
    std::array<std::uint8_t, Probabilities::most_symbols> rare;
    std::size_t spread = 0;
    std::size_t rare_count = 0;
    for (uint symbol = 0; symbol < probabilities.symbols; ++symbol) {
        const uint is_rare = probabilities.of[symbol] == LESS_THAN_ONE;
        const uint run = u16(probabilities.of[symbol] + is_rare);
        ranks[symbol] = run + is_rare;
        rare[rare_count] = std::uint8_t(symbol);
        rare_count += is_rare;
        std::memset(&runs[spread], int(symbol), run_step);
        for (uint done = run_step; done < run; done += run_step)
            std::memset(&runs[spread + done], int(symbol), run_step);
        spread += run;
    }

    // The stride visits every state once. Those of the rare symbols take one without using it up.
    const uint size = 1u << probabilities.log;
    const uint stride = size / 2 + size / 8 + 3;
    const std::uint8_t* next = runs.data();
#pragma GCC unroll 4
    for (uint visit = 0; visit < size; ++visit) {
        const uint state = visit * stride & (size - 1);
        symbols[state] = *next;
        next += state < spread;
    }
    for (std::size_t i = 0; i < rare_count; ++i) symbols[size - 1 - i] = rare[i];
}

void fill_entries(FseEntry* entries, const Probabilities& probabilities, const FseEntry* meanings) {
    StateSymbols symbols;
    Ranks ranks;
    spread_symbols(probabilities, symbols, ranks);
    const uint size = 1u << probabilities.log;
#pragma GCC unroll 2
    for (std::size_t state = 0; state < size; ++state) {
        const std::uint8_t symbol = symbols[state];
        const uint rank = ranks[symbol]++;
        const uint state_bits = leading_zeros(rank) - leading_zeros(size);
        entries[state] = meanings[symbol];
        entries[state].state_bits = std::uint8_t(state_bits);
        entries[state].jump = std::int16_t((rank << state_bits) - (size + state));
    }
}

}  // namespace

uint read_probabilities(Probabilities& probabilities, Address address, uint size, Alphabet alphabet) {
    return with_best_instructions([&] {
        Distribution reader = open_distribution(address, size, alphabet);
        store_probabilities({probabilities.of.data()}, 0, reader);
        probabilities.log = reader.log;
        probabilities.symbols = reader.symbol;
        return distribution_bytes(reader);
    });
}

void fill_fse_table(WideFseTable& table, const Probabilities& probabilities, const FseEntry* meanings) {
    table.log = std::uint8_t(probabilities.log);
    with_best_instructions([&] { fill_entries(table.entries.data(), probabilities, meanings); });
}

}  // namespace zlane::zstd
