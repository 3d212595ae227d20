#include "zlane/frames.hpp"

#include "runtime/try.hpp"
#include "zstd/layout.hpp"

namespace zlane {

using namespace dialect;

static_assert(BlockType(BLOCK_RLE) == BlockType::rle && BlockType(BLOCK_COMPRESSED) == BlockType::compressed);

namespace {

/// Fills in what a frame's header says.
void describe_header(FrameInfo& frame, const FrameHeader& header) {
    if (header.has_content_size) frame.content_size = header.content_size;
    frame.window_bytes = header.window;
    frame.dictionary_id = header.dictionary_id;
}

}  // namespace

// A walk takes addresses, but reads only the headers that it stands on. So before each step it is told where
// the item would start and end, if all of it lay in memory around the bytes that were fetched.
Result<FrameInfo> read_frame(std::uint64_t position, std::uint64_t item_bytes, const FetchBytes& fetch) try {
    if (position >= item_bytes) return to_status({Code::truncated, 0, 0, position});
    const auto unreadable = [] { return Status(Code::unreadable, "cannot read a header"); };
    FrameInfo frame{.position = position};
    Walk walk = start_walk(0, 0);
    do {
        const u64 left = item_bytes - position;
        walk.at = address_of(fetch(position, min(left, u64(MAX_FRAME_HEADER_BYTES + BLOCK_HEADER_BYTES))));
        if (walk.at == 0) return unreadable();
        // The walk would step over a skippable frame, and off those bytes.
        if (walk.block.last && is_skippable(walk.at, left) && skippable_bytes(walk.at) <= left)
            return FrameInfo{position, skippable_bytes(walk.at), true};
        const Address origin = walk.at - position;
        walk.end = origin + item_bytes;
        if (!next_block(walk)) return to_status(to_item_result(framing_result(walk, origin)));
        position = walk.at - origin;
    } while (!walk.block.last);

    frame.size = position - frame.position;
    describe_header(frame, walk.frame);
    if (!walk.frame.has_checksum) return frame;
    const void* checksum = fetch(position - CHECKSUM_BYTES, CHECKSUM_BYTES);
    if (!checksum) return unreadable();
    frame.checksum = read_le(address_of(checksum), CHECKSUM_BYTES);
    return frame;
}
ZLANE_CATCH

FrameList list_frames(Bytes item) try {
    const Address origin = address_of(item.data);
    FrameList list;
    FrameInfo frame;
    for (Walk walk = start_walk(origin, item.size);;) {
        const u64 left = walk.end - walk.at;
        if (walk.block.last && is_skippable(walk.at, left) && skippable_bytes(walk.at) <= left) {
            list.frames.push_back({walk.at - origin, skippable_bytes(walk.at), true});
            walk.at += skippable_bytes(walk.at);
            continue;
        }
        if (!next_block(walk)) {
            list.status = to_status(to_item_result(framing_result(walk, origin)));
            return list;
        }
        frame.blocks.push_back(
            {walk.block.content - BLOCK_HEADER_BYTES - origin, BlockType(walk.block.type), walk.block.size});
        if (!walk.block.last) continue;

        frame.position = walk.frame.start - origin;
        frame.size = walk.at - walk.frame.start;
        describe_header(frame, walk.frame);
        if (walk.frame.has_checksum) frame.checksum = stored_checksum(walk);
        list.frames.push_back(std::exchange(frame, {}));
    }
} catch (const std::bad_alloc&) {
    return {{}, detail::out_of_host_memory()};
}

}  // namespace zlane
