#include "zstd/cpu/literal_decoder.hpp"

#include <algorithm>

#include "zstd/cpu/instructions.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

constexpr uint literals_per_peek = 57 / MAX_CODE_BITS;

/// The stream has 8 bytes left at least.
void decode_a_peek(const u16* table, uint shift, BitStream& bits, std::uint8_t* target) {
    u64 window = peek64_inside(bits) | 1;  // The one rises by as many bits as are used.
#pragma GCC unroll 5
    for (uint i = 0; i < literals_per_peek; ++i) {
        const uint entry = table[window >> shift];
        window <<= entry & 63;
        target[i] = std::uint8_t(entry >> 8);
    }
    skip_bits(bits, uint(std::countr_zero(window)));
}

/// Runs four chains of look-ups side by side while all have bits to spare, and returns the literals of each.
uint decode_together(const u16* table, uint log, std::array<BitStream, 4>& streams, std::uint8_t* target,
                     uint quarter, uint count) {
    auto [a, b, c, d] = streams;
    uint done = 0;
    for (;;) {
        const int spare_bits = std::min({a.left, b.left, c.left, d.left}) - 64;
        const uint rounds =
            min(uint(max(spare_bits, 0)) / (literals_per_peek * log), (count - done) / literals_per_peek);
        if (rounds == 0) break;
        std::uint8_t* at = target + done;
        done += rounds * literals_per_peek;
        for (; at != target + done; at += literals_per_peek) {
            decode_a_peek(table, 64 - log, a, at);
            decode_a_peek(table, 64 - log, b, at + quarter);
            decode_a_peek(table, 64 - log, c, at + 2 * std::size_t(quarter));
            decode_a_peek(table, 64 - log, d, at + 3 * std::size_t(quarter));
        }
    }
    streams = {a, b, c, d};
    return done;
}

bool decode_streams(Workspace space, uint log, u64 content, const Sections& sections,
                    std::uint8_t* literals) {
    std::array<LiteralStream, 4> streams{};
    std::array<BitStream, 4> bits{};
    for (uint i = 0; i < sections.streams; ++i) {
        streams[i] = find_literal_stream(content + sections.literal_streams_at,
                                         sections.literals_end - sections.literal_streams_at,
                                         sections.streams, sections.literal_count, i);
        bits[i] = open_bits(streams[i].address, streams[i].size);
        if (bits_left(bits[i]) < 0) return false;
    }
    // The last stream is the shortest, or absent.
    const uint together =
        decode_together(space.cells, log, bits, literals, streams[1].first, streams[3].count);
    for (uint i = 0; i < sections.streams; ++i) {
        BitStream own = bits[i];
        std::uint8_t* target = literals + streams[i].first;
        uint done = together;
        for (; done < streams[i].count; ++done) {
            const uint entry = cell(space, peek32(own, 0) >> (32 - log));
            skip_bits(own, entry & 255);
            target[done] = std::uint8_t(entry >> 8);
        }
        if (bits_left(own) != 0) return false;
    }
    return true;
}

}  // namespace

/// What fill_huffman_table() gives, a symbol at a time.
void LiteralDecoder::build_table(Address description) {
    std::array<u16, HUFFMAN_CELLS> tree{};
    const Workspace space{tree.data()};
    log_ = read_huffman_tree(space, description);
    u16* entry = cells_.data();
    for (uint weight = 1; weight <= log_; ++weight) {
        for (uint i = cell(space, WEIGHT_ENDS + weight - 1); i < cell(space, WEIGHT_ENDS + weight); ++i) {
            entry = std::fill_n(entry, 1u << (weight - 1),
                                u16(cell(space, SORTED_SYMBOLS + i) << 8 | (log_ + 1 - weight)));
        }
    }
}

bool LiteralDecoder::decode(const BlockTask& task, Script& script) {
    const Sections& sections = task.sections;
    const BlockHeader& block = task.walk.block;
    const std::uint8_t* stored = &object_at<const std::uint8_t>(block.content + sections.literals_at);
    std::uint8_t* room = script.literal_room.data();
    script.literals = room;
    if (sections.literals_type == LITERALS_RLE) {
        std::memset(room, *stored, sections.literal_count);
    } else if (sections.literals_type != LITERALS_RAW) {
        return with_best_instructions([&] {
            if (must_rebuild(built_, task.tables[HUFFMAN_TABLE])) build_table(built_.address);
            return log_ != 0 && decode_streams({cells_.data()}, log_, block.content, sections, room);
        });
    } else if (block.size - sections.literals_end >= Script::overshoot) {
        script.literals = stored;
    } else {
        std::memcpy(room, stored, sections.literal_count);
    }
    return true;
}

}  // namespace zlane::zstd
