#include "fuzz/leniency.hpp"

#include "runtime/access.hpp"
#include "support/kernel_decoders.hpp"
#include "zstd/dictionary.hpp"
#include "zstd/presets.hpp"

namespace zlane::fuzz {
namespace {

using namespace dialect;

/// The formats before 1.0 are not in the RFC.
bool is_legacy_frame(u64 address, u64 size) { return size >= 4 && read_le(address, 4) - 0xFD2FB51Eu < 10; }

/// 4.2.1: no code is longer than 11 bits, so no weight is above 11. libzstd takes 12, and lets the weights'
/// own table give a probability to any larger value that then goes unused.
bool has_long_codes(Workspace space, u64 description) {
    const uint header = load8(description);
    Distribution reader = open_distribution(description + 1, header, {256, MAX_WEIGHT_LOG});
    while (header < 128 && has_probability(reader)) next_probability(reader);
    if (reader.symbol > WEIGHT_VALUES) return true;
    uint total = 0;
    for (uint left = read_weights(space, description); left != 0; --left) {
        total += (1u << halfword(space, WEIGHTS + left - 1)) / 2;
    }
    return total >= 1u << MAX_CODE_BITS;
}

/// 4.2.2: a stream must be consumed entirely and exactly. libzstd's fast loop for four streams does not
/// check, and its two-symbol tables forgive a few bits at the end of any stream.
bool has_inexact_stream(Workspace space, SymbolList sorted, uint log, u64 content, const Sections& sections) {
    const auto table = fill_huffman_table(space, sorted, log, 0, 1);
    for (uint i = 0; i < sections.streams; ++i) {
        const LiteralStream stream = find_literal_stream(content + sections.literal_streams_at,
                                                         sections.literals_end - sections.literal_streams_at,
                                                         sections.streams, sections.literal_count, i);
        BitStream bits = open_bits(stream.address, stream.size);
        for (uint left = stream.count; left != 0; --left) decode_literal(space, table, bits);
        if (stream.size != 0 && bits_left(bits) != 0) return true;
    }
    return false;
}

/// Follows a frame's sequences without executing them.
class FrameReplay {
public:
    FrameReplay(const FrameHeader& frame, Address preset)
        : window_(frame.window),
          history_(preset_history(preset)),
          repeats_(preset_offsets(preset)),
          sources_(zstd::tables_of(preset)) {}

    /// Whether this block, the frame's next, breaks one of the rules.
    bool breaks_a_rule(const BlockHeader& block) {
        Sections sections = plain_sections(block.type, block.size);
        if (block.type == BLOCK_COMPRESSED) {
            if (!read_sections(block.content, block.size, NONE, sections)) return false;
            if (!zstd::update_tables(sources_, block, sections)) return false;
        }
        const u64 start = position_;
        const bool broken = has_bad_literals(block, sections) || has_far_offset(block, sections);
        position_ += sections.literal_count;
        return broken || position_ - start > block_maximum(window_);  // 3.1.1.2.4
    }

private:
    bool has_bad_literals(const BlockHeader& block, const Sections& sections) {
        if (!uses_table(sections, HUFFMAN_TABLE)) return false;
        const Workspace space{halfwords_.data()};
        std::array<std::uint8_t, 256> sorted{};
        const uint log = read_huffman_tree(space, {sorted.data()}, sources_[HUFFMAN_TABLE].address);
        return log == 0 ? has_long_codes(space, sources_[HUFFMAN_TABLE].address)
                        : has_inexact_stream(space, {sorted.data()}, log, block.content, sections);
    }

    /// 3.1.1.4 and 5: no offset is beyond the window, bar those into a dictionary while the frame is short.
    /// libzstd allows any that it has the bytes for.
    bool has_far_offset(const BlockHeader& block, const Sections& sections) {
        if (sections.sequence_count == 0) return false;
        const Workspace space{halfwords_.data()};
        const SequenceTables tables = lay_out_tables(SEQUENCE_SYMBOLS, sources_[LITERAL_LENGTH_TABLE],
                                                     sources_[OFFSET_TABLE], sources_[MATCH_LENGTH_TABLE]);
        for (uint table = 0; table < SEQUENCE_TABLES; ++table)
            build_sequence_table(space, 0, tables, table, sources_[table]);
        BitStream bits = open_bits(block.content + sections.bitstream_at, block.size - sections.bitstream_at);
        SequenceStates states = first_states(space, tables, bits);
        u64 literals = 0;
        bool too_far = false;
        for (uint left = sections.sequence_count; left != 0; --left) {
            const Sequence sequence = read_sequence(states, bits, repeats_);
            step_states(space, tables, states, bits);
            literals += sequence.literal_length;
            too_far |= sequence.offset > window_ &&
                       (position_ + literals > window_ || history_.dictionary_size == 0);
            position_ += sequence.match_length;
        }
        return too_far;
    }

    uint window_;
    History history_;
    RepeatOffsets repeats_;
    zstd::TableSources sources_;
    u64 position_ = 0;
    std::array<u16, std::max(HUFFMAN_HALFWORDS, SEQUENCE_SYMBOLS + 512 * SEQUENCE_TABLES)> halfwords_{};
};

}  // namespace

bool has_long_codes(Bytes dictionary) {
    std::array<u16, HUFFMAN_HALFWORDS> halfwords{};
    return has_long_codes({halfwords.data()}, address_of(dictionary.data) + 8);
}

bool breaks_a_rule_that_libzstd_waives(Bytes input, const ItemResult& refusal, Bytes dictionary) {
    const u64 fault = address_of(input.data) + refusal.position;
    if (refusal.status == Code::window_too_large) return true;  // 3.1.1.1.2 lets a decoder set a limit.
    if (refusal.status == Code::not_zstandard) return is_legacy_frame(fault, input.size - refusal.position);
    if (refusal.status != Code::corrupt) return false;

    static const Device cpu = *Device::open("cpu");
    const Dictionaries dictionaries = *Dictionaries::create_one(cpu, dictionary);
    const Presets presets = *zstd::DictionarySet::presets_on(detail::Access::backend(cpu), dictionaries);
    std::optional<FrameReplay> frame;
    Walk walk = start_walk(address_of(input.data), input.size);
    while (next_block(walk)) {
        if (walk.block.first) frame.emplace(walk.frame, find_preset(presets, walk.frame.dictionary_id));
        const bool broken = frame->breaks_a_rule(walk.block);
        if (walk.block.content == fault + BLOCK_HEADER_BYTES) return broken;
    }
    return walk.at == fault && walk.block.size > block_maximum(walk.frame.window);  // 3.1.1.2.4
}

}  // namespace zlane::fuzz
