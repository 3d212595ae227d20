#include "zstd/cpu/literal_decoder.hpp"

#include "zstd/cpu/attributes.hpp"
#include "zstd/cpu/bit_reader.hpp"
#include "zstd/cpu/instructions.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

constexpr uint literals_per_peek = BitReader::peeked_bits / MAX_CODE_BITS;

/// Runs a chain of look-ups for each reader, side by side, into targets that are `spacing` apart. It stops
/// early if one is spent.
template <uint PerPeek, class... Readers>
ZLANE_ALWAYS_INLINE inline void decode_peeks(const FlatHuffmanTable& table, std::uint8_t* target, uint peeks,
                                             std::size_t spacing, Readers&... readers) {
    const uint shift = 64 - table.log;
    for (std::uint8_t* const end = target + peeks * PerPeek; target != end; target += PerPeek) {
        if (BitReader::is_spent(readers...)) [[unlikely]]
            return;
        // A 1 goes at the bottom of each peek. It rises as codes are shifted out, and so counts their bits.
        std::array upcoming{(readers.peek() | 1)...};
#pragma GCC unroll 5
        for (std::size_t i = 0; i < PerPeek; ++i) {
#pragma GCC unroll 4
            for (std::size_t stream = 0; stream < upcoming.size(); ++stream) {
                const u64 entry = upcoming[stream] >> shift;
                upcoming[stream] <<= table.lengths[entry];
                target[stream * spacing + i] = table.symbols[entry];
            }
        }
        const u64* peek = upcoming.data();
        (readers.skip(uint(std::countr_zero(*peek++))), ...);
    }
}

/// `count` literals from each reader.
template <class... Readers>
void decode_side_by_side(const FlatHuffmanTable& table, std::uint8_t* target, uint count, std::size_t spacing,
                         Readers&... readers) {
    const uint rest = count % literals_per_peek;
    decode_peeks<literals_per_peek>(table, target, count / literals_per_peek, spacing, readers...);
    decode_peeks<1>(table, target + count - rest, rest, spacing, readers...);
}

bool decode_one_stream(const FlatHuffmanTable& table, Address start, uint size, std::uint8_t* target,
                       uint count) {
    BitReader bits(start, size);
    decode_side_by_side(table, target, count, 0, bits);
    return bits.left() == 0;
}

bool decode_four_streams(const FlatHuffmanTable& table, Address start, uint size, std::uint8_t* target,
                         uint count) {
    std::array<LiteralStream, 4> streams;
    for (uint i = 0; i < streams.size(); ++i) {
        streams[i] = find_literal_stream(start, size, 4, count, i);
        if (streams[i].size == 0) return false;
    }
    // Each reader takes in all that lies before its stream, so one register has the origin of all four.
    // One that runs into its neighbour is found out at the end.
    const auto before = [&](uint i) { return uint(streams[i].address - start); };
    const auto open = [&](uint i) { return BitReader(start, before(i) + streams[i].size); };
    const auto ended = [&](const BitReader& bits, uint i) { return bits.left() == 8 * before(i); };
    BitReader a = open(0), b = open(1), c = open(2), d = open(3);
    const uint quarter = streams[0].count;
    const uint shortest = streams[3].count;
    decode_side_by_side(table, target, shortest, quarter, a, b, c, d);
    decode_peeks<1>(table, target + shortest, quarter - shortest, quarter, a, b, c);
    return ended(a, 0) && ended(b, 1) && ended(c, 2) && ended(d, 3);
}

bool decode_streams(const FlatHuffmanTable& table, Address content, const Sections& sections,
                    std::uint8_t* target) {
    const Address start = content + sections.literal_streams_at;
    const uint size = sections.literals_end - sections.literal_streams_at;
    return sections.streams == 1 ? decode_one_stream(table, start, size, target, sections.literal_count)
                                 : decode_four_streams(table, start, size, target, sections.literal_count);
}

}  // namespace

bool LiteralDecoder::decode(const BlockTask& task, Script& script) {
    const Sections& sections = task.sections;
    const BlockHeader& block = task.walk.block;
    const Address stored = block.content + sections.literals_at;
    std::uint8_t* room = script.literal_room.data();
    script.literals = {address_of(room), sections.literal_count};
    // What a copy overshoots stays in the output if the item then fails, so it must not be another's bytes.
    std::memset(room + sections.literal_count, 0, copy_overshoot);
    if (sections.literals_type == LITERALS_RLE) {
        std::memset(room, int(load8(stored)), sections.literal_count);
    } else if (sections.literals_type != LITERALS_RAW) {
        if (must_rebuild(built_, task.tables[HUFFMAN_TABLE])) build_huffman_table(table_, built_.address);
        return table_.log != 0 &&
               with_best_instructions([&] { return decode_streams(table_, block.content, sections, room); });
    } else if (block.size - sections.literals_end >= copy_overshoot) {
        script.literals.first = stored;
    } else {
        copy_exactly(address_of(room), stored, sections.literal_count);
    }
    return true;
}

}  // namespace zlane::zstd
