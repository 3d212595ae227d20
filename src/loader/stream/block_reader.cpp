#include "loader/stream/block_reader.hpp"

#include <algorithm>

namespace zlane::loading {

using namespace dialect;

void BlockReader::consume(Bytes& input, std::size_t bytes) {
    input = {static_cast<const std::uint8_t*>(input.data) + bytes, input.size - bytes};
    consumed_ += bytes;
}

void BlockReader::end_frame() {
    verdict_ = {};
    framed_ = consumed_;
}

bool BlockReader::next(Bytes& input, Tail tail) {
    constexpr std::size_t longest =
        MAX_FRAME_HEADER_BYTES + BLOCK_HEADER_BYTES + MAX_BLOCK_SIZE + CHECKSUM_BYTES;
    while (input.size != 0 && !damaged()) {
        if (to_skip_ != 0) {
            const std::size_t skipped = std::min<std::uint64_t>(to_skip_, input.size);
            consume(input, skipped);
            to_skip_ -= skipped;
            if (to_skip_ == 0) end_frame();
            continue;
        }

        const auto* fresh = static_cast<const std::uint8_t*>(input.data);
        gathered_.resize(held_);
        if (held_ != 0)
            gathered_.insert(gathered_.end(), fresh, fresh + std::min(input.size, longest - held_));
        const Bytes view = held_ != 0 ? Bytes(gathered_) : input;
        Walk walk = walk_;
        walk.at = address_of(view.data);
        walk.end = walk.at + view.size;
        origin_ = walk.at - (consumed_ - held_);

        if (walk.block.last && is_skippable(walk.at, view.size)) {
            // The verdict supposes that the input ends here, so it is `truncated` until the frame does.
            verdict_ = {Code::truncated, 0, 0, position_of(walk.at)};
            to_skip_ = skippable_bytes(walk.at) - std::exchange(held_, 0);
        } else if (next_block(walk)) {
            consume(input, walk.at - address_of(view.data) - std::exchange(held_, 0));
            verdict_ = {Code::truncated, 0, 0, consumed_};
            if (walk.block.last) end_frame();
            walk_ = walk;
            return true;
        } else {
            verdict_ = to_item_result(framing_result(walk, origin_));
            if (damaged() || tail == Tail::leave) break;
            if (held_ == 0) gathered_.assign(fresh, fresh + input.size);
            held_ = gathered_.size();
            consume(input, input.size);
        }
    }
    return false;
}

}  // namespace zlane::loading
