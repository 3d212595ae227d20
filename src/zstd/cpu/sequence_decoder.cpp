#include "zstd/cpu/sequence_decoder.hpp"

#include <algorithm>

#include "zstd/cpu/instructions.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;
using Entry = SequenceDecoder::Entry;

constexpr uint peeked_bits = 57;

/// The next `count` bits at the bottom, where the last to be read is lowest. The bits above them are any.
u64 take_bits(BitStream& bits, uint count) {
    const u64 window = peek64(bits) >> ((64 - count) & 63);
    skip_bits(bits, count);
    return window;
}

uint take_field(u64& window, std::uint8_t count) {
    const u64 field = window & ((u64(1) << count) - 1);
    window >>= count;
    return uint(field);
}

bool decode_stream(const Entry* entries, const std::array<FseTable, SEQUENCE_TABLES>& tables, BitStream bits,
                   const BlockTask& task, Script& script) {
    const auto first_entry = [&](FseTable table) {
        u64 window = take_bits(bits, table.log);
        return entries + uint(table.origin + (1u << table.log) + take_field(window, std::uint8_t(table.log)));
    };
    const Entry* literal = first_entry(tables[LITERAL_LENGTH_TABLE]);
    const Entry* offset = first_entry(tables[OFFSET_TABLE]);
    const Entry* match = first_entry(tables[MATCH_LENGTH_TABLE]);

    RepeatOffsets repeats = script.repeats;
    u64 literals = 0;
    u64 matches = 0;
    uint state_bits = 0;
    Sequence* next = script.sequences.data();
    for (Sequence* const last = next + script.sequence_count; next != last; ++next) {
        state_bits = uint(literal->state_bits + match->state_bits + offset->state_bits);
        const uint late_bits = literal->extra_bits + state_bits;
        const uint early_bits = uint(offset->extra_bits + match->extra_bits);
        u64 early = 0;
        u64 late = 0;
        if (early_bits + late_bits <= peeked_bits) [[likely]] {
            late = take_bits(bits, early_bits + late_bits);
            early = late >> late_bits;
        } else {
            early = take_bits(bits, early_bits);
            late = take_bits(bits, late_bits);
        }
        const Entry* next_offset_entry = entries + offset->next + take_field(late, offset->state_bits);
        const Entry* next_match_entry = entries + match->next + take_field(late, match->state_bits);
        const Entry* next_literal_entry = entries + literal->next + take_field(late, literal->state_bits);
        const uint literal_length = literal->baseline + take_field(late, literal->extra_bits);
        const uint match_length = match->baseline + take_field(early, match->extra_bits);
        const uint offset_value = offset->baseline + take_field(early, offset->extra_bits);
        *next = {literal_length, match_length, next_offset(repeats, offset_value, literal_length != 0)};
        literals += literal_length;
        matches += match_length;
        offset = next_offset_entry;
        match = next_match_entry;
        literal = next_literal_entry;
    }
    script.repeats = repeats;
    script.decoded_size += uint(matches);
    const uint literal_count = task.sections.literal_count;
    // The format has no step after the last sequence.
    return bits_left(bits) + int(state_bits) == 0 && literals <= literal_count &&
           literal_count + matches <= block_maximum(task.walk.frame.window);
}

}  // namespace

void SequenceDecoder::build_table(uint table, const TableSource& source) {
    const FseTable built = tables_[table] =
        build_sequence_table({cells_.data()}, FIRST_SEQUENCE_TABLE + 512 * table, table, source);
    const uint first_code = table == MATCH_LENGTH_TABLE ? FIRST_MATCH_LENGTH_CODE : 0;
    for (uint state = 1u << built.log; state < 2u << built.log; ++state) {
        const uint packed = fse_entry({cells_.data()}, built, state);
        const uint symbol = fse_symbol(packed);
        const uint state_bits = fse_step_bits(built, packed);
        const bool is_offset = table == OFFSET_TABLE;
        entries_[uint(built.origin + state)] = {
            is_offset ? 1u << symbol : LENGTH_BASELINES[first_code + symbol],
            u16(built.origin + fse_next_state(packed, 0, state_bits)),
            std::uint8_t(is_offset ? symbol : LENGTH_EXTRA_BITS[first_code + symbol]),
            std::uint8_t(state_bits)};
    }
}

bool SequenceDecoder::decode(const BlockTask& task, Script& script) {
    script.sequence_count = task.sections.sequence_count;
    script.decoded_size = task.sections.literal_count;
    std::fill_n(&script.sequences[script.sequence_count], Script::look_ahead, Sequence{});
    if (script.sequence_count == 0) return true;

    const BlockHeader& block = task.walk.block;
    const BitStream bits =
        open_bits(block.content + task.sections.bitstream_at, block.size - task.sections.bitstream_at);
    return bits_left(bits) >= 0 && with_best_instructions([&] {
               for (uint table = 0; table < SEQUENCE_TABLES; ++table) {
                   if (must_rebuild(built_[table], task.tables[table]))
                       build_table(table, task.tables[table]);
               }
               return decode_stream(entries_.data(), tables_, bits, task, script);
           });
}

}  // namespace zlane::zstd
