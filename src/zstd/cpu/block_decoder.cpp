#include "zstd/cpu/block_decoder.hpp"

namespace zlane::zstd {

using namespace dialect;

namespace {

/// Copies forwards, so a source that overlaps the target repeats.
void copy_match(std::uint8_t* target, uint offset, uint length) {
    // What is written repeats with the period `offset`, so each copy can be twice the last.
    const std::uint8_t* source = target - offset;
    for (uint done = 0; done < length;) {
        const uint piece = min(offset + done, length - done);
        std::memcpy(target + done, source, piece);
        done += piece;
    }
}

/// A match that starts `distance` before its frame, and may run on into it.
void copy_from_history(std::uint8_t* target, const History& history, uint distance, Sequence match) {
    uint done = 0;
    while (distance != 0 && done < match.match_length) {
        const uint in_run = distance > history.recent_size ? distance - history.recent_size : distance;
        const uint piece = min(in_run, match.match_length - done);
        std::memcpy(target + done, &object_at<const char>(history_address(history, distance)), piece);
        distance -= piece;
        done += piece;
    }
    if (done < match.match_length) copy_match(target + done, match.offset, match.match_length - done);
}

template <uint Stride>
void copy_overshooting(std::uint8_t* target, const std::uint8_t* source, uint length) {
    uint done = 0;
    do {
        std::memcpy(target + done, source + done, Stride);
        done += Stride;
    } while (done < length);
}

}  // namespace

void BlockDecoder::start_frame(uint window, Address preset) {
    window_ = window;
    history_ = preset_history(preset);
    repeats_ = preset_offsets(preset);
    sources_ = tables_of(preset);
}

/// Whether the table must be built, which the caller then does.
bool BlockDecoder::is_stale(uint table) {
    const TableSource built = std::exchange(built_[table], sources_[table]);
    return built.address != sources_[table].address || built.mode != sources_[table].mode;
}

bool BlockDecoder::decode(const BlockHeader& block) {
    if (!read_sections(block.content, block.size, block_maximum(window_), sections_)) return false;
    decoded_size_ = sections_.literal_count;
    return update_tables(sources_, block, sections_) && decode_literals(block.content) &&
           (sections_.sequence_count == 0 || decode_sequences(block));
}

bool BlockDecoder::decode_literals(u64 content) {
    const u64 stored = content + sections_.literals_at;
    switch (sections_.literals_type) {
        case LITERALS_RAW:
            std::memcpy(literals_.data(), &object_at<const char>(stored), sections_.literal_count);
            return true;
        case LITERALS_RLE:
            std::memset(literals_.data(), int(load8(stored)), sections_.literal_count);
            return true;
        default:
            if (is_stale(HUFFMAN_TABLE)) {
                huffman_log_ = read_huffman_tree({huffman_cells_.data()}, sources_[HUFFMAN_TABLE].address);
                fill_huffman_table({huffman_cells_.data()}, huffman_log_, 0, 1);
            }
            return huffman_log_ != 0 && decode_huffman_streams(content);
    }
}

bool BlockDecoder::decode_huffman_streams(u64 content) {
    const Workspace space{huffman_cells_.data()};
    const uint log = huffman_log_;
    std::array<LiteralStream, 4> streams{};
    std::array<BitStream, 4> bits{};
    for (uint i = 0; i < sections_.streams; ++i) {
        streams[i] = find_literal_stream(content + sections_.literal_streams_at,
                                         sections_.literals_end - sections_.literal_streams_at,
                                         sections_.streams, sections_.literal_count, i);
        bits[i] = open_bits(streams[i].address, streams[i].size);
        if (bits_left(bits[i]) < 0) return false;
    }

    // Four chains of look-ups overlap. The last stream is the shortest, or absent.
    uint together = 0;
    for (; together + 4 <= streams[3].count; together += 4) {
        for (uint i = 0; i < 4; ++i) {
            const uint word = decode_four_literals(space, log, bits[i]);
            std::memcpy(&literals_[streams[i].first + together], &word, sizeof word);
        }
    }
    for (uint i = 0; i < sections_.streams; ++i) {
        for (uint done = together; done < streams[i].count; ++done) {
            literals_[streams[i].first + done] = std::uint8_t(decode_literal(space, log, bits[i]));
        }
        if (bits_left(bits[i]) != 0) return false;
    }
    return true;
}

void BlockDecoder::build_sequence_tables() {
    const std::array tables{&tables_.literal_length, &tables_.offset, &tables_.match_length};
    for (uint table = 0; table < SEQUENCE_TABLES; ++table) {
        if (is_stale(table))
            *tables[table] = build_sequence_table({sequence_cells_.data()}, table, sources_[table]);
    }
}

bool BlockDecoder::decode_sequences(const BlockHeader& block) {
    build_sequence_tables();
    const Workspace space{sequence_cells_.data()};
    BitStream bits = open_bits(block.content + sections_.bitstream_at, block.size - sections_.bitstream_at);
    if (bits_left(bits) < 0) return false;

    // Local copies, which the stores to `sequences_` cannot alias.
    const SequenceTables tables = tables_;
    const uint count = sections_.sequence_count;
    RepeatOffsets repeats = repeats_;
    SequenceReader reader = start_sequences(space, tables, bits);
    u64 literals = 0;
    u64 matches = 0;
    for (uint i = 0; i < count; ++i) {
        const Sequence sequence = next_sequence(space, tables, reader, bits, repeats);
        literals += sequence.literal_length;
        matches += sequence.match_length;
        sequences_[i] = sequence;
    }
    repeats_ = repeats;
    decoded_size_ += uint(matches);
    return sequences_ended(reader, bits) && literals <= sections_.literal_count &&
           sections_.literal_count + matches <= block_maximum(window_);
}

bool BlockDecoder::execute(std::uint8_t* target, std::uint64_t position) const {
    const Reach reach = block_reach(history_, position, window_);
    const uint before = clamp_position(position, window_);
    const uint size = decoded_size_;
    const uint count = sections_.sequence_count;
    const std::uint8_t* literals = literals_.data();
    uint done = 0;
    for (uint i = 0; i < count; ++i) {
        const Sequence sequence = sequences_[i];
        const uint match_start = done + sequence.literal_length;
        const uint end = match_start + sequence.match_length;
        if (!offset_is_valid(reach, sequence.offset, match_start)) return false;
        if (sequence.offset > before + match_start) [[unlikely]] {
            std::memcpy(target + done, literals, sequence.literal_length);
            copy_from_history(target + match_start, history_, sequence.offset - (before + match_start),
                              sequence);
        } else if (end + stride <= size && sequence.offset >= stride) [[likely]] {
            copy_overshooting<stride>(target + done, literals, sequence.literal_length);
            copy_overshooting<stride>(target + match_start, target + match_start - sequence.offset,
                                      sequence.match_length);
        } else {
            std::memcpy(target + done, literals, sequence.literal_length);
            copy_match(target + match_start, sequence.offset, sequence.match_length);
        }
        literals += sequence.literal_length;
        done = end;
    }
    if (done != size) std::memcpy(target + done, literals, size - done);
    return true;
}

}  // namespace zlane::zstd
