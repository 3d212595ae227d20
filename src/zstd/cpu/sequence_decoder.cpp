#include "zstd/cpu/sequence_decoder.hpp"

#include <algorithm>

#include "zstd/cpu/attributes.hpp"
#include "zstd/cpu/instructions.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

/// What each code of each table stands for.
constexpr auto meanings = [] {
    std::array<std::array<FseEntry, Probabilities::most_symbols>, SEQUENCE_TABLES> all{};
    auto& [literal, offset, match] = all;
    for (uint code = 0; code < LENGTH_CODES; ++code) {
        FseEntry& entry =
            code < FIRST_MATCH_LENGTH_CODE ? literal[code] : match[code - FIRST_MATCH_LENGTH_CODE];
        entry = {0, std::uint8_t(LENGTH_EXTRA_BITS[code]), 0, LENGTH_BASELINES[code]};
    }
    for (uint code = 0; code < 32; ++code) offset[code] = {0, std::uint8_t(code), 0, 1u << code};
    return all;
}();

/// From a description that read_sections() has accepted.
void build_table(WideFseTable& built, uint table, const TableSource& source) {
    const Alphabet alphabet = sequence_alphabet(table);
    if (source.mode == MODE_RLE) {
        built.log = 0;
        built.entries[0] = meanings[table][load8(source.address)];
        return;
    }
    Probabilities probabilities;
    if (source.mode == MODE_FSE) {
        read_probabilities(probabilities, source.address, source.size, alphabet);
    } else {
        std::copy_n(&PREDEFINED_PROBABILITIES[first_probability(table)], alphabet.symbols,
                    probabilities.of.begin());
        probabilities.log = predefined_log(table);
        probabilities.symbols = alphabet.symbols;
    }
    fill_fse_table(built, probabilities, meanings[table].data());
}

ZLANE_ALWAYS_INLINE inline bool fill_script(Script& script, SequenceStream stream, uint block_limit) {
    u64 literals = 0;
    u64 size = script.literals.count;
    Sequence* next = script.sequences.data();
    for (Sequence* const last = next + script.sequence_count; next != last; ++next) {
        Sequence sequence{};
        if (!stream.next(sequence)) return false;
        *next = sequence;
        literals += sequence.literal_length;
        size += sequence.match_length;
    }
    script.repeats = stream.repeats();
    script.decoded_size = uint(size);
    return stream.ended() && literals <= script.literals.count && size <= block_limit;
}

ZLANE_ALWAYS_INLINE inline bool pass_on(SequenceStream& stream, BlockWriter& writer, uint count) {
    for (Sequence sequence{}; count != 0; --count) {
        if (!stream.next(sequence) || !writer.add(sequence)) [[unlikely]]
            return false;
    }
    return true;
}

}  // namespace

BitReader SequenceDecoder::prepare(const BlockTask& task) {
    for (uint table = 0; table < SEQUENCE_TABLES; ++table) {
        TableSource source = task.tables[table];
        // Wherever a block asks for it, the predefined table is the same one.
        if (source.mode == MODE_PREDEFINED) source.address = address_of(PREDEFINED_PROBABILITIES);
        if (must_rebuild(built_[table], source)) build_table(tables_[table], table, source);
    }
    const BlockHeader& block = task.walk.block;
    return {block.content + task.sections.bitstream_at, block.size - task.sections.bitstream_at};
}

bool SequenceDecoder::decode(const BlockTask& task, Script& script) {
    script.sequence_count = task.sections.sequence_count;
    script.decoded_size = script.literals.count;
    std::fill_n(&script.sequences[script.sequence_count], Script::look_ahead, Sequence{});
    if (script.sequence_count == 0) return true;

    const BitReader bits = prepare(task);
    return with_best_instructions([&] {
        return fill_script(script, {tables_, bits, script.repeats}, block_maximum(task.walk.frame.window));
    });
}

std::optional<BlockEffect> SequenceDecoder::write(const BlockTask& task, Literals literals,
                                                  const Placement& place, Room room) {
    // Nothing may be written beyond the content. This many sequences cover what an earlier one overshoots.
    constexpr uint covering = (copy_overshoot + MIN_MATCH - 1) / MIN_MATCH;
    const uint count = task.sections.sequence_count;
    const uint exact = room.is_promised ? 0 : min(count, covering);
    const BitReader bits = prepare(task);
    return with_best_instructions([&]() -> std::optional<BlockEffect> {
        SequenceStream stream(tables_, bits, place.repeats);
        BlockWriter writer(place, literals, room.bytes);
        if (!pass_on(stream, writer, count - exact)) return {};
        writer.stop_overshooting();
        if (!pass_on(stream, writer, exact) || !stream.ended() || !writer.finish()) return {};
        return BlockEffect{writer.written(), stream.repeats()};
    });
}

}  // namespace zlane::zstd
