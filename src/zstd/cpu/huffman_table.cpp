#include "zstd/cpu/huffman_table.hpp"

#include <span>
#include <utility>

#include "zstd/cpu/fse_table.hpp"
#include "zstd/cpu/instructions.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

constexpr uint byte_values = 256;

/// A bucket for each value of four bits, so symbols are sorted as their weights are read.
struct Buckets {
    void add(uint symbol, uint weight) { symbols[weight][counts[weight]++] = std::uint8_t(symbol); }

    std::array<uint, 16> counts{};
    std::array<std::array<std::uint8_t, byte_values>, 16> symbols;
};

constexpr auto weight_meanings = [] {
    std::array<FseEntry, WEIGHT_VALUES> all{};
    for (uint weight = 0; weight < WEIGHT_VALUES; ++weight) all[weight].baseline = weight;
    return all;
}();

/// Two interleaved states, until one of them runs out of bits. Returns the number of weights; 0 if corrupt.
uint sort_compressed_weights(Buckets& buckets, Address address, uint size) {
    Probabilities probabilities;
    const uint skipped = read_probabilities(probabilities, address, size, {WEIGHT_VALUES, MAX_WEIGHT_LOG});
    if (skipped == 0) return 0;
    WideFseTable table;
    fill_fse_table(table, probabilities, weight_meanings.data());

    BitReader bits(address + skipped, size - skipped);
    u64 fields = bits.take(2 * table.log);
    const FseEntry* other = &table.entries[take_field(fields, table.log)];
    const FseEntry* state = &table.entries[take_field(fields, table.log)];
    if (bits.left() < 0) return 0;
#pragma GCC unroll 2
    for (uint symbol = 0; symbol + 2 < byte_values; ++symbol) {
        buckets.add(symbol, state->baseline);
        fields = bits.take(state->state_bits);
        if (bits.left() < 0) {
            buckets.add(symbol + 1, other->baseline);
            return symbol + 2;
        }
        state = std::exchange(other, state->next(fields));
    }
    return 0;
}

uint sort_weights(Buckets& buckets, Address description) {
    const uint header = load8(description);
    if (header < 128) return sort_compressed_weights(buckets, description + 1, header);
    const uint count = header - 127;
    for (uint symbol = 0; symbol < count; ++symbol)
        buckets.add(symbol, load8(description + 1 + symbol / 2) >> (symbol % 2 == 0 ? 4 : 0) & 15);
    return count;
}

/// Returns the length of the longest code; 0 if corrupt.
uint add_last_symbol(Buckets& buckets, uint symbol) {
    uint total = 0;
    for (uint weight = 1; weight < buckets.counts.size(); ++weight)
        total += buckets.counts[weight] << (weight - 1);
    const TreeTop top = complete_tree(total, buckets.counts[1] != 0);
    buckets.add(symbol, top.last_weight);
    return top.log;
}

void fill_entries(FlatHuffmanTable& table, uint log, const Buckets& buckets) {
    std::size_t entry = 0;
    for (uint weight = 1; weight <= log; ++weight) {
        const uint share = 1u << (weight - 1);
        for (const std::uint8_t symbol : std::span(buckets.symbols[weight]).first(buckets.counts[weight])) {
            for (std::size_t done = 0; done < share; done += FlatHuffmanTable::fill_step) {
                std::memset(&table.lengths[entry + done], int(log + 1 - weight), FlatHuffmanTable::fill_step);
                std::memset(&table.symbols[entry + done], symbol, FlatHuffmanTable::fill_step);
            }
            entry += share;
        }
    }
}

}  // namespace

void build_huffman_table(FlatHuffmanTable& table, Address description) {
    with_best_instructions([&] {
        Buckets buckets;
        const uint stated = sort_weights(buckets, description);
        table.log = stated == 0 ? 0 : add_last_symbol(buckets, stated);
        fill_entries(table, table.log, buckets);
    });
}

}  // namespace zlane::zstd
