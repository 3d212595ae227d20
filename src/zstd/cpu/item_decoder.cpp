#include "zstd/cpu/item_decoder.hpp"

#include "zlane/slices.hpp"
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

/// All that lasts from one block of an item to the next. Between slices it is in the caller's state.
struct ItemProgress {
    BlockTask task{};
    bool has_ended = false;
    u64 block = 0;
    u64 size = 0;
    uint reason = NONE;
    u64 fault = 0;

    // These are about the frame that is being decoded.
    u64 first_block = 0;
    Placement place{};
    Checksum checksum{};

    static ItemProgress at_start(const Item& item) {
        return {{start_walk(item.input, item.input_size), false, {}, {}}};
    }
};
static_assert(sizeof(ItemProgress) <= slice_state_bytes && std::is_trivially_copyable_v<ItemProgress>);

/// A fault stops only the work that a later stage would do. So an item that does not fit is still measured.
class ItemDecoder {
public:
    ItemDecoder(Crew& crew, const Item& item, const Request& request, FrameEnd* ends, ItemProgress& progress)
        : crew_(crew), item_(item), request_(request), ends_(ends), at_(progress) {}

    ItemResult run(u64 most_blocks) {
        BlockTask& task = at_.task;
        for (; most_blocks != 0 && next_block(task.walk, request_.presets); --most_blocks) {
            if (request_.cancelled && request_.cancelled->load(std::memory_order_relaxed)) break;
            if (!reaches(FAILED_FRAME_SIZE)) continue;
            prefetch_small(task.walk.block);
            read_sections_into(task);
            crew_.add(task);
            if (crew_.full()) take_oldest();
        }
        while (!crew_.empty()) take_oldest();

        if (Walk next = task.walk; most_blocks == 0) {
            if (next_block(next, request_.presets))
                return {Code::unfinished, 0, at_.reason == NONE ? at_.size : 0, task.walk.at - item_.input};
            task.walk = next;
        }
        at_.has_ended = true;
        if (task.walk.status != STATUS_OK) return to_item_result(framing_result(task.walk, item_.input));
        switch (at_.reason) {
            case NONE: return {Code::ok, 0, at_.size, 0};
            case FAILED_CAPACITY: return {Code::output_too_small, 0, at_.size, 0};
            case FAILED_CHECKSUM: return {Code::checksum_mismatch, 0, 0, at_.fault - item_.input};
            default: return {Code::corrupt, 0, 0, at_.fault - item_.input};
        }
    }

private:
    [[nodiscard]] bool reaches(uint reason) const { return at_.reason >= reason; }

    void fail(uint reason, Address address) {
        if (reason >= at_.reason) return;
        at_.reason = reason;
        at_.fault = address;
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
        ++at_.block;
    }

    void start_frame(const Walk& walk) {
        const Address preset = preset_of(walk);
        at_.place = {0, 0, walk.frame.window, preset_history(preset), preset_offsets(preset)};
        at_.first_block = at_.block;
        at_.checksum = {};
    }

    void add_block(const BlockTask& task) {
        at_.place.target = item_.output + at_.size;
        std::optional<BlockEffect> effect;
        if (task.sound && reaches(FAILED_CHECKSUM))
            effect = crew_.write_oldest(at_.place, room_in(task.walk.frame));
        if (!effect) effect = measure_and_write(task);
        if (!effect) return fail(FAILED_ENTROPY, task.walk.block);
        if (at_.reason == NONE && is_verified(task.walk)) at_.checksum.add(at_.place.target, effect->size);
        at_.place.repeats = effect->repeats;
        at_.place.position += effect->size;
        at_.size += effect->size;
    }

    [[nodiscard]] Room room_in(const FrameHeader& frame) const {
        u64 bytes = min(item_.output_capacity - at_.size, u64(block_maximum(frame.window)));
        if (frame.has_content_size)
            bytes = min(bytes, frame.content_size - min(at_.place.position, frame.content_size));
        return {uint(bytes), frame.has_content_size};
    }

    /// Takes a block stage by stage, as the kernels do. Nothing if it cannot be measured.
    std::optional<BlockEffect> measure_and_write(const BlockTask& task) {
        const BlockHeader& block = task.walk.block;
        const Script* script = task.sound ? crew_.script_of_oldest(at_.place.repeats) : nullptr;
        if (block.type == BLOCK_COMPRESSED && !script) return {};
        const uint size = script ? script->decoded_size : block.size;
        if (at_.size + size > item_.output_capacity) fail(FAILED_CAPACITY, block);
        if (size != 0 && reaches(FAILED_CHECKSUM)) write_block(block, script);
        return BlockEffect{size,
                           script ? resolve_offsets(script->repeats, at_.place.repeats) : at_.place.repeats};
    }

    void write_block(const BlockHeader& block, const Script* script) {
        if (script) {
            if (!execute(*script, at_.place)) fail(FAILED_OFFSET, block);
        } else if (block.type == BLOCK_RAW) {
            copy_exactly(at_.place.target, block.content, block.size);
        } else {
            std::memset(&object_at<char>(at_.place.target), int(load8(block.content)), block.size);
        }
    }

    [[nodiscard]] bool is_verified(const Walk& walk) const {
        return walk.frame.has_checksum && request_.verify_checksums;
    }

    void finish_frame(const Walk& walk) {
        if (ends_) ends_[at_.first_block] = {at_.place.position, at_.place.repeats, 0};
        if (walk.frame.has_content_size && walk.frame.content_size != at_.place.position)
            fail(FAILED_FRAME_SIZE, walk.block);
        if (is_verified(walk) && at_.checksum.value() != stored_checksum(walk))
            fail(FAILED_CHECKSUM, walk.at - CHECKSUM_BYTES);
    }

    Crew& crew_;
    const Item& item_;
    const Request& request_;
    FrameEnd* ends_;
    ItemProgress& at_;
};

}  // namespace

ItemResult decode_item(Crew& crew, const Item& item, const Request& request, FrameEnd* ends) {
    ItemProgress progress = ItemProgress::at_start(item);
    return ItemDecoder(crew, item, request, ends, progress).run(UINT64_MAX);
}

void decode_item_slice(Crew& crew, const Item& item, const Request& request, ItemResult& result) {
    ItemProgress progress = ItemProgress::at_start(item);
    void* state = &object_at<char>(request.slice.state);
    if (!request.slice.is_first) std::memcpy(&progress, state, sizeof progress);
    if (progress.has_ended) return;
    result = ItemDecoder(crew, item, request, nullptr, progress).run(request.capacity.blocks);
    std::memcpy(state, &progress, sizeof progress);
}

}  // namespace zlane::zstd
