#include "frame_reader.hpp"

#include <algorithm>

#include "failure.hpp"
#include "formats.hpp"
#include "zstd/layout.hpp"

namespace zlane::cli {
namespace {

using namespace dialect;

constexpr const char* shrank = "truncated: it shrank while it was being read";

}  // namespace

const char* FrameReader::bytes_at(std::uint64_t position) {
    const std::uint64_t needed =
        std::min<std::uint64_t>(MAX_FRAME_HEADER_BYTES + BLOCK_HEADER_BYTES, size_ - position);
    if (position < page_start_ || position + needed > page_start_ + page_size_) {
        page_start_ = position;
        for (page_size_ = 0; page_size_ < needed;) {
            const WritableBytes room{&page_[page_size_], page_.size() - page_size_};
            const std::int64_t count = read_some_at(file_.descriptor(), room, position + page_size_);
            if (count < 0) fail_with_errno("cannot read it");
            if (count == 0) throw Failure(shrank);
            page_size_ += static_cast<std::size_t>(count);
        }
    }
    return page_.data() + (position - page_start_);
}

// The library's parser takes addresses, but reads only the headers that it stands on. So before each step it
// is told where the file would start and end, if all of it lay in memory around the page.
FrameInfo FrameReader::read_frame() {
    FrameInfo frame{.position = position_};
    Walk walk = start_walk(0, 0);
    do {
        walk.at = address_of(bytes_at(position_));
        const u64 origin = walk.at - position_;
        walk.end = origin + size_;
        if (!next_block(walk))
            throw Failure(to_status(to_item_result(framing_result(walk, origin))).message());
        position_ = walk.at - origin;
    } while (!walk.block.last);

    frame.size = position_ - frame.position;
    if (walk.frame.has_content_size) frame.content_size = walk.frame.content_size;
    frame.window_bytes = walk.frame.window;
    frame.dictionary_id = walk.frame.dictionary_id;
    if (walk.frame.has_checksum)
        frame.checksum = read_le(address_of(bytes_at(position_ - CHECKSUM_BYTES)), CHECKSUM_BYTES);
    return frame;
}

std::optional<FrameInfo> FrameReader::next() {
    const std::uint64_t left = size_ - position_;
    if (left == 0) {
        // The content of the last block was stepped over, so no read would have missed it.
        if (status_of(file_.descriptor()).value_or(FileStatus{}).size < size_) throw Failure(shrank);
        return std::nullopt;
    }
    const char* first = bytes_at(position_);
    if (position_ == 0) {
        if (const auto format = other_format({first, std::min<std::uint64_t>(left, longest_signature)}))
            throw Failure("it is " + *format);
    }
    // The parser would step over a skippable frame and off the page, so it only gets one that is cut short.
    const u64 address = address_of(first);
    if (!is_skippable(address, left) || skippable_bytes(address) > left) return read_frame();
    const FrameInfo frame{position_, skippable_bytes(address), true};
    position_ += frame.size;
    return frame;
}

}  // namespace zlane::cli
