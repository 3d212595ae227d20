#include "zlane/frames.hpp"

#include "runtime/try.hpp"
#include "zstd/layout.hpp"

namespace zlane {

using namespace dialect;

static_assert(BlockType(BLOCK_RLE) == BlockType::rle && BlockType(BLOCK_COMPRESSED) == BlockType::compressed);

FrameList list_frames(Bytes item) try {
    const u64 origin = address_of(item.data);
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
        if (walk.frame.has_content_size) frame.content_size = walk.frame.content_size;
        frame.window_bytes = walk.frame.window;
        frame.dictionary_id = walk.frame.dictionary_id;
        if (walk.frame.has_checksum) frame.checksum = stored_checksum(walk);
        list.frames.push_back(std::exchange(frame, {}));
    }
} catch (const std::bad_alloc&) {
    return {{}, detail::out_of_host_memory()};
}

}  // namespace zlane
