#include "loader/seeking/seek_table.hpp"

#include <algorithm>

#include "loader/seeking/headers.hpp"
#include "runtime/try.hpp"
#include "zstd/layout.hpp"

namespace zlane::seeking {
namespace {

Status wrong_table(const std::string& how) { return {Code::corrupt, "the seek table is wrong: " + how}; }

std::string at_byte(std::uint64_t position) { return " at byte " + std::to_string(position); }

}  // namespace

Status Claim::misplaced(const Status& verdict_on_headers) const {
    return wrong_table("it has a frame from byte " + std::to_string(start.input) + " to " +
                       std::to_string(end.input) + ", and there is none (" + verdict_on_headers.message() +
                       ")");
}

Status Claim::wrong_size(const std::string& real_size) const {
    return wrong_table("it gives the frame" + at_byte(start.input) + " " + std::to_string(content_bytes()) +
                       " bytes of content, and the frame has " + real_size);
}

Status Claim::wrong_checksum() const {
    return {Code::checksum_mismatch, "the content of the frame" + at_byte(start.input) +
                                         " does not match its checksum in the seek table"};
}

/// Reads tables from the last to the first: each one's frames start where the one before it ends.
class SeekTable::Parser {
public:
    /// `frame_starts`, if given, has where each frame of the input really starts, and then `end`.
    Parser(const Readable& input, std::uint64_t end, const std::vector<std::uint64_t>* frame_starts)
        : input_(input), frame_starts_(frame_starts), start_(end) {}

    Result<SeekTable> run() {
        for (;;) {
            const auto found = read_table();
            ZLANE_TRY(found);
            if (!*found) break;
        }
        // So far each entry has held its frame's sizes, in place of its start.
        std::ranges::reverse(sizes_);
        sizes_.emplace_back();
        Place place{start_, 0};
        for (Entry& entry : sizes_) {
            const Place size = std::exchange(entry.start, place);
            place = {place.input + size.input, place.content + size.content};
        }
        SeekTable table(0);
        table.entries_ = std::move(sizes_);
        return table;
    }

private:
    static constexpr std::uint32_t table_magic = dialect::SKIPPABLE_MAGIC + 0xE;
    static constexpr std::uint32_t footer_magic = 0x8F92EAB1;
    static constexpr std::uint64_t header_bytes = dialect::SKIPPABLE_HEADER_BYTES;
    static constexpr std::uint64_t footer_bytes = 9;
    static constexpr std::uint8_t checksum_flag = 0x80;
    static constexpr std::uint8_t reserved_flags = 0x7C;

    Status fetch(std::uint64_t position, std::size_t bytes) {
        fetched_.resize(bytes);
        return input_.read(position, fetched_).status();
    }

    [[nodiscard]] std::uint32_t word(std::size_t offset) const {
        return dialect::read_le(dialect::address_of(fetched_.data() + offset), 4);
    }

    /// Whether the bytes before `start_` are a table's, as far as is known.
    Result<bool> follows_table() {
        if (start_ < header_bytes + footer_bytes) return false;
        if (frame_starts_) {
            ZLANE_TRY(fetch(*(std::ranges::lower_bound(*frame_starts_, start_) - 1), 4));
            if (word(0) != table_magic) return false;
        }
        ZLANE_TRY(fetch(start_ - 4, 4));
        return word(0) == footer_magic;
    }

    /// The table that ends at `start_`, which then moves to its first frame. False if there is none.
    Result<bool> read_table() {
        if (auto found = follows_table(); !found || !*found) return found;
        const std::string footer = "its footer" + at_byte(start_ - footer_bytes);
        ZLANE_TRY(fetch(start_ - footer_bytes, footer_bytes));
        const std::uint32_t count = word(0);
        const std::uint8_t flags = fetched_[4];
        if ((flags & reserved_flags) != 0) return wrong_table(footer + " has reserved bits set");
        const std::string counted = footer + " counts " + std::to_string(count) + " frames, ";
        if (count > most_frames)
            return wrong_table(counted + "and the most is " + std::to_string(most_frames));

        const std::size_t entry_bytes = (flags & checksum_flag) != 0 ? 12 : 8;
        const std::uint64_t bytes = header_bytes + std::uint64_t{count} * entry_bytes + footer_bytes;
        if (bytes > start_) return wrong_table(counted + "for which the input has no room");
        start_ -= bytes;
        ZLANE_TRY(fetch(start_, header_bytes));
        if (word(0) != table_magic || word(4) != bytes - header_bytes)
            return wrong_table(counted + "and no table of that size starts" + at_byte(start_));

        sizes_.push_back({{bytes, 0}});
        ZLANE_TRY(read_entries(start_ + header_bytes, count, entry_bytes));
        if (frame_starts_ && !std::ranges::binary_search(*frame_starts_, start_))
            return wrong_table("its sizes put its first frame" + at_byte(start_) + ", where none starts");
        return true;
    }

    /// An entry takes memory only once it has been found to fit, so a count alone takes none.
    Status read_entries(std::uint64_t position, std::size_t count, std::size_t entry_bytes) {
        constexpr std::size_t entries_per_read = 1 << 16;
        while (count != 0) {
            const std::size_t some = std::min(count, entries_per_read);
            count -= some;
            ZLANE_TRY(fetch(position + count * entry_bytes, some * entry_bytes));
            for (std::size_t at = some * entry_bytes; at != 0;) {
                at -= entry_bytes;
                Entry entry{{word(at), word(at + 4)}};
                // Writers differ on the checksum of no content, so that one is ignored.
                if (entry_bytes == 12 && entry.start.content != 0) entry.checksum = word(at + 8);
                ZLANE_TRY(add(entry));
            }
        }
        return {};
    }

    Status add(const Entry& entry) {
        const auto [input, content] = entry.start;
        if (input == 0 && content == 0) return {};
        if (input > start_) return wrong_table("its frames have more bytes than the input has before it");
        start_ -= input;
        constexpr std::uint64_t densest = dialect::MAX_BLOCK_SIZE / (dialect::BLOCK_HEADER_BYTES + 1);
        if (input < header_bytes || content > densest * input) {
            return wrong_table("no frame of " + std::to_string(input) + " bytes has " +
                               std::to_string(content) + " bytes of content");
        }
        sizes_.push_back(entry);
        return {};
    }

    const Readable& input_;
    const std::vector<std::uint64_t>* frame_starts_;
    std::uint64_t start_;  ///< All of the input from here on has been accounted for.
    std::vector<std::uint8_t> fetched_;
    std::vector<Entry> sizes_;  ///< The frames found so far, in reverse order.
};

Result<SeekTable> SeekTable::read(const Readable& input, Trailing trailing) {
    const auto end = trailing == Trailing::ignore ? end_of_frames(input) : input.size().value_or(0);
    ZLANE_TRY(end);
    if (auto table = Parser(input, *end, nullptr).run();
        table ? table->size() == 0 || table->start().input == 0 : table.status().code() != Code::corrupt)
        return table;

    // The table is wrong, or it follows a file that has none, or it is no table at all but the end of a
    // frame's content, as when a seekable file is compressed again. Only the frames can tell which.
    std::vector<std::uint64_t> frame_starts{0};
    Headers headers(input);
    const auto followed = headers.follow(0, *end, Trailing::error, [&](const FrameInfo& frame) {
        frame_starts.push_back(frame.position + frame.size);
    });
    if (!followed && !headers.input_failed())
        return wrong_table("it does not fit the input, which is damaged (" + followed.status().message() +
                           ")");
    ZLANE_TRY(followed);
    return Parser(input, *end, &frame_starts).run();
}

std::size_t SeekTable::find(std::uint64_t position) const {
    const auto content_before = [](const Entry& entry) { return entry.start.content; };
    return std::size_t(std::ranges::upper_bound(entries_, position, {}, content_before) - entries_.begin()) -
           1;
}

void SeekTable::put_behind(std::uint64_t content_bytes) {
    for (Entry& entry : entries_) entry.start.content += content_bytes;
}

}  // namespace zlane::seeking
