#include "zstd/cpu/item_decoder.hpp"

#include "zstd/cpu/checksum.hpp"
#include "zstd/cpu/instructions.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

/// A block is read at several places and mostly backwards, so a small one is over before the hardware has
/// found a pattern to fetch by.
void prefetch_small(const BlockHeader& block) {
    constexpr uint line = 64;
    constexpr uint largest = 4096;
    if (block.type != BLOCK_COMPRESSED || block.size > largest) return;
    for (uint at = 0; at < block.size; at += line) prefetch_line(block.content + block.size - 1 - at);
}

/// A fault stops only the work that a later stage would do. So an item that does not fit is still measured.
class ItemDecoder {
public:
    ItemDecoder(Crew& crew, const Item& item, const Request& request, FrameEnd* ends)
        : crew_(crew), item_(item), request_(request), ends_(ends) {}

    ItemResult run() {
        BlockTask task{start_walk(item_.input, item_.input_size), false, {}, {}};
        while (next_block(task.walk, request_.presets)) {
            if (request_.cancelled && request_.cancelled->load(std::memory_order_relaxed)) break;
            if (!reaches(FAILED_FRAME_SIZE)) continue;
            prefetch_small(task.walk.block);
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
        place_ = {0, 0, walk.frame.window, preset_history(preset), preset_offsets(preset)};
        first_block_ = block_;
        checksum_ = {};
    }

    void add_block(const BlockTask& task) {
        place_.target = item_.output + size_;
        std::optional<BlockEffect> effect;
        if (task.sound && reaches(FAILED_CHECKSUM))
            effect = crew_.write_oldest(place_, room_in(task.walk.frame));
        if (!effect) effect = measure_and_write(task);
        if (!effect) return fail(FAILED_ENTROPY, task.walk.block);
        if (reason_ == NONE && is_verified(task.walk)) checksum_.add(place_.target, effect->size);
        place_.repeats = effect->repeats;
        place_.position += effect->size;
        size_ += effect->size;
    }

    [[nodiscard]] Room room_in(const FrameHeader& frame) const {
        u64 bytes = min(item_.output_capacity - size_, u64(block_maximum(frame.window)));
        if (frame.has_content_size)
            bytes = min(bytes, frame.content_size - min(place_.position, frame.content_size));
        return {uint(bytes), frame.has_content_size};
    }

    /// Takes a block stage by stage, as the kernels do. Nothing if it cannot be measured.
    std::optional<BlockEffect> measure_and_write(const BlockTask& task) {
        const BlockHeader& block = task.walk.block;
        const Script* script = task.sound ? crew_.script_of_oldest(place_.repeats) : nullptr;
        if (block.type == BLOCK_COMPRESSED && !script) return {};
        const uint size = script ? script->decoded_size : block.size;
        if (size_ + size > item_.output_capacity) fail(FAILED_CAPACITY, block);
        if (size != 0 && reaches(FAILED_CHECKSUM)) write_block(block, script);
        return BlockEffect{size, script ? resolve_offsets(script->repeats, place_.repeats) : place_.repeats};
    }

    void write_block(const BlockHeader& block, const Script* script) {
        if (script) {
            if (!execute(*script, place_)) fail(FAILED_OFFSET, block);
        } else if (block.type == BLOCK_RAW) {
            copy_exactly(place_.target, block.content, block.size);
        } else {
            std::memset(&object_at<char>(place_.target), int(load8(block.content)), block.size);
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
