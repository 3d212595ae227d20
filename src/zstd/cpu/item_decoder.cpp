#include "zstd/cpu/item_decoder.hpp"

#include "zstd/cpu/checksum.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

/// A fault stops only the work that a later stage would do. So an item that does not fit is still measured.
class ItemDecoder {
public:
    ItemDecoder(Crew& crew, const Item& item, const Request& request, FrameEnd* ends)
        : crew_(crew), item_(item), request_(request), ends_(ends) {}

    ItemResult run() {
        BlockTask task{start_walk(item_.input, item_.input_size), false, {}, {}};
        while (next_block(task.walk, request_.presets)) {
            if (!reaches(FAILED_FRAME_SIZE)) continue;
            read_sections_into(task);
            crew_.add(task);
            if (crew_.full()) take_oldest();
        }
        while (!crew_.empty()) take_oldest();

        if (task.walk.status != STATUS_OK) return to_item_result(framing_result(task.walk, item_.input));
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
    void fail(uint reason, const BlockHeader& block) { fail(reason, block.content - BLOCK_HEADER_BYTES); }

    [[nodiscard]] Address preset_of(const Walk& walk) const {
        return find_preset(request_.presets, walk.frame.dictionary_id);
    }

    void read_sections_into(BlockTask& task) const {
        const BlockHeader& block = task.walk.block;
        if (block.first) task.tables = tables_of(preset_of(task.walk));
        task.sound =
            block.type == BLOCK_COMPRESSED &&
            read_sections(block.content, block.size, block_maximum(task.walk.frame.window), task.sections) &&
            update_tables(task.tables, block, task.sections);
    }

    void take_oldest() {
        if (reaches(FAILED_FRAME_SIZE)) {
            const BlockTask& task = crew_.oldest();
            if (task.walk.block.first) start_frame(task.walk);
            add_block(task);
            if (task.walk.block.last) finish_frame(task.walk);
        }
        crew_.retire_oldest();
        ++block_;
    }

    void start_frame(const Walk& walk) {
        const Address preset = preset_of(walk);
        place_ = {nullptr, 0, walk.frame.window, preset_history(preset), preset_offsets(preset)};
        first_block_ = block_;
        checksum_ = {};
    }

    void add_block(const BlockTask& task) {
        const BlockHeader& block = task.walk.block;
        const Script* script = task.sound ? crew_.script_of_oldest(place_.repeats) : nullptr;
        if (block.type == BLOCK_COMPRESSED && !script) return fail(FAILED_ENTROPY, block);
        const uint size = script ? script->decoded_size : block.size;
        if (size_ + size > item_.output_capacity) fail(FAILED_CAPACITY, block);
        if (size != 0 && reaches(FAILED_CHECKSUM)) write_block(block, script);
        if (reason_ == NONE && is_verified(task.walk)) checksum_.add(item_.output + size_, size);
        if (script) place_.repeats = resolve_offsets(script->repeats, place_.repeats);
        place_.position += size;
        size_ += size;
    }

    void write_block(const BlockHeader& block, const Script* script) {
        place_.target = &object_at<std::uint8_t>(item_.output + size_);
        if (script) {
            if (!execute(*script, place_)) fail(FAILED_OFFSET, block);
        } else if (block.type == BLOCK_RAW) {
            std::memcpy(place_.target, &object_at<const char>(block.content), block.size);
        } else {
            std::memset(place_.target, int(load8(block.content)), block.size);
        }
    }

    [[nodiscard]] bool is_verified(const Walk& walk) const {
        return walk.frame.has_checksum && request_.verify_checksums;
    }

    void finish_frame(const Walk& walk) {
        if (ends_) ends_[first_block_] = {place_.position, place_.repeats, 0};
        if (walk.frame.has_content_size && walk.frame.content_size != place_.position)
            fail(FAILED_FRAME_SIZE, walk.block);
        if (is_verified(walk) && checksum_.value() != stored_checksum(walk))
            fail(FAILED_CHECKSUM, walk.at - CHECKSUM_BYTES);
    }

    Crew& crew_;
    const Item& item_;
    const Request& request_;
    FrameEnd* ends_;
    u64 block_ = 0;
    u64 size_ = 0;
    uint reason_ = NONE;
    u64 fault_ = 0;

    // Of the frame.
    u64 first_block_ = 0;
    Placement place_{};
    Checksum checksum_;
};

}  // namespace

ItemResult decode_item(Crew& crew, const Item& item, const Request& request, FrameEnd* ends) {
    return ItemDecoder(crew, item, request, ends).run();
}

}  // namespace zlane::zstd
