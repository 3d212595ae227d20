#include "zstd/cpu/item_decoder.hpp"

#include "zstd/cpu/checksum.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

/// A fault stops only the work that a later stage would do. So an item that does not fit is still measured.
class ItemDecoder {
public:
    ItemDecoder(BlockDecoder& blocks, const Item& item, const Request& request, FrameEnd* ends)
        : blocks_(blocks),
          item_(item),
          request_(request),
          ends_(ends),
          walk_(start_walk(item.input, item.input_size)) {}

    ItemResult run() {
        for (; next_block(walk_, request_.presets); ++block_) {
            if (!reaches(FAILED_FRAME_SIZE)) continue;
            if (walk_.block.first) start_frame();
            add_block();
            if (walk_.block.last) finish_frame();
        }
        if (walk_.status != STATUS_OK) return to_item_result(framing_result(walk_, item_.input));
        switch (reason_) {
            case NONE: return {Code::ok, 0, size_, 0};
            case FAILED_CAPACITY: return {Code::output_too_small, 0, size_, 0};
            case FAILED_CHECKSUM: return {Code::checksum_mismatch, 0, 0, fault_ - item_.input};
            default: return {Code::corrupt, 0, 0, fault_ - item_.input};
        }
    }

private:
    [[nodiscard]] bool reaches(uint reason) const { return reason_ >= reason; }

    void fail(uint reason, u64 address) {
        if (reason >= reason_) return;
        reason_ = reason;
        fault_ = address;
    }
    void fail(uint reason) { fail(reason, walk_.block.content - BLOCK_HEADER_BYTES); }

    void start_frame() {
        blocks_.start_frame(walk_.frame.window, find_preset(request_.presets, walk_.frame.dictionary_id));
        first_block_ = block_;
        frame_start_ = size_;
    }

    void add_block() {
        const BlockHeader& block = walk_.block;
        const bool compressed = block.type == BLOCK_COMPRESSED;
        if (compressed && !blocks_.decode(block)) return fail(FAILED_ENTROPY);
        const u64 start = size_;
        size_ += compressed ? blocks_.decoded_size() : block.size;
        if (size_ > item_.output_capacity) return fail(FAILED_CAPACITY);
        if (size_ == start || !reaches(FAILED_CHECKSUM)) return;

        std::uint8_t* target = &object_at<std::uint8_t>(item_.output + start);
        if (block.type == BLOCK_RAW) {
            std::memcpy(target, &object_at<const char>(block.content), block.size);
        } else if (block.type == BLOCK_RLE) {
            std::memset(target, int(load8(block.content)), block.size);
        } else if (!blocks_.execute(target, start - frame_start_)) {
            fail(FAILED_OFFSET);
        }
    }

    void finish_frame() {
        const u64 size = size_ - frame_start_;
        if (ends_) ends_[first_block_] = {size, blocks_.repeats(), 0};
        if (walk_.frame.has_content_size && walk_.frame.content_size != size) fail(FAILED_FRAME_SIZE);
        if (reason_ != NONE || !walk_.frame.has_checksum || !request_.verify_checksums) return;
        Checksum checksum;
        checksum.add(item_.output + frame_start_, size);
        if (checksum.value() != stored_checksum(walk_)) fail(FAILED_CHECKSUM, walk_.at - CHECKSUM_BYTES);
    }

    BlockDecoder& blocks_;
    const Item& item_;
    const Request& request_;
    FrameEnd* ends_;
    Walk walk_;
    u64 block_ = 0;
    u64 first_block_ = 0;  ///< Of the frame.
    u64 size_ = 0;
    u64 frame_start_ = 0;
    uint reason_ = NONE;
    u64 fault_ = 0;
};

}  // namespace

ItemResult decode_item(BlockDecoder& decoder, const Item& item, const Request& request, FrameEnd* ends) {
    return ItemDecoder(decoder, item, request, ends).run();
}

}  // namespace zlane::zstd
