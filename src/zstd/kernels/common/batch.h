// What the stages of a batch pass to each other. The host includes this too, to size and fill it in.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_BATCH_H
#define ZLANE_ZSTD_KERNELS_COMMON_BATCH_H

#include "primitives/common/count.h"
#include "zstd/format/presets.h"

// In a group of every kernel but the entropy stages: one wave of the widest size.
const uint DECODE_THREADS = 128;
// In a group for literals, and in each role for sequences. Shared memory limits those long before threads do.
const uint ENTROPY_THREADS = 32;
const uint LEAST_SEQUENCE_ROOM = 9;  // Blocks that a group has room for in 32 KiB.
// What libzstd's three tables come to for up to 1,024 sequences.
const uint SMALL_TABLE_CELLS = 3 * 128;

const uint MAX_BLOCKS = 1u << 24;  // Keeps every array under 2 GiB, and a block's index in a failure's key.
const uint NONE = 0xFFFFFFFFu;
const uint SEGMENT_BYTES = 4096;  // What one wave expands of a chased frame.
const uint STRIP_CELLS = 1024;    // What one group resolves of it.
const uint MIN_CHASED_BYTES = 4 * SEGMENT_BYTES;

// zlane::Item and zlane::ItemResult.
struct BatchItem {
    Address source;
    u64 source_size;
    Address target;
    u64 target_capacity;
};

struct BatchResult {
    uint status;
    uint detail;
    u64 size;
    u64 position;
};

// Why an item failed. Its key is `reason << 24 | block`, and the lowest key wins: so the verdict does not
// depend on timing, and a stage can ask about earlier stages while its own lanes are adding failures.
const uint FAILED_FRAMING = 0;  // Its result is already written.
const uint FAILED_ADMISSION = 1;
const uint FAILED_SECTIONS = 2;
const uint FAILED_ENTROPY = 3;
const uint FAILED_FRAME_SIZE = 4;
const uint FAILED_CAPACITY = 5;
const uint FAILED_OFFSET = 6;
const uint FAILED_CHECKSUM = 7;

struct ItemState {
    u64 size;
    uint failure;  // A key, or NONE.
    uint block_count;
};

// A frame is kept at the index of its first block.
struct Frame {
    Address target;  // Where its content goes.
    u64 size;        // As stated; once placed, as found.
    Address preset;  // Its address, or 0.
    uint window;
    uint block_count;
    uint has_size;
    uint has_checksum;
    uint checksum;
    uint first_segment;  // NONE unless it is chased.
};

// Lists of blocks, or of frames by their first block, that a stage works off.
const uint LITERAL_QUEUE = 0;
const uint SEQUENCE_QUEUE = 1;
const uint SMALL_SEQUENCE_QUEUE = 2;
const uint SORTED_QUEUES = 3;  // Those above, which are sorted by length class.
const uint WAVE_QUEUE = 3;     // Frames that one wave executes.
const uint GROUP_QUEUE = 4;
const uint VERIFY_QUEUE = 5;
const uint QUEUES = 6;
const uint ENTROPY_STAGES = 2;  // A block is in at most one queue for literals, and one for sequences.
const uint LENGTH_CLASSES = 128;

struct Block {
    Address content;
    u64 position;  // Of its output, in its frame.
    uint size;     // As in its header.
    uint type;
    uint item;
    uint frame;
    Sections sections;
    uint table_source[ENTROPY_TABLES];  // The block that describes each table; NONE for the preset.
    uint queue_class[ENTROPY_STAGES];   // See queues.h.
    uint queue_rank[ENTROPY_STAGES];    // Among the blocks of that class.
    uint decoded_size;
    uint literal_wrap;  // See records.h.
    uint match_wrap;
    RepeatOffsets repeats;  // Its effect on the repeat offsets; once placed, those that it starts from.
};

const uint SIZE_CLASSES = 32;

// Zeroed by count_blocks.
struct Counters {
    uint blocks;  // Of the admitted items.
    uint segments;
    uint queue_length[QUEUES];
    uint queue_ticket[QUEUES];
    uint resolve_ticket;
    uint class_blocks[SORTED_QUEUES * LENGTH_CLASSES];
    uint class_segments[SIZE_CLASSES];  // Of the frames that have 2^k to 2^(k+1) - 1 segments.
};
const uint COUNTER_WORDS = 3 + 2 * QUEUES + SORTED_QUEUES * LENGTH_CLASSES + SIZE_CLASSES;

// How frames are executed, bar the smallest. All but the first are for tests.
const uint BY_CHOICE = 0;
const uint BY_WAVES = 1;
const uint BY_GROUPS = 2;
const uint BY_CHASE = 3;

// What a stream needs in order to go on from a frame. It is kept at the index of the frame's first block.
struct FrameEnd {
    u64 size;
    RepeatOffsets repeats;
    uint unused;
};

// A run of blocks that the walk of an item can step over: see shortcuts.h.
struct Shortcut {
    Address entry;  // The address of its first header; 0 if there is no run.
    Address exit;   // That of the header after its last block.
    uint item;
    uint blocks;
    uint largest;      // Of the sizes in its headers.
    uint first_block;  // Both counted in the item, once its walk has come this way. Until then NONE.
    uint frame;
    uint unused;
};
// Items that can have shortcuts. In a batch with more long ones, no walk takes long in proportion.
const uint SHORTCUT_ROWS = 8;
const uint ROW_SHORTCUTS = 128;
const uint MIN_SHORTCUT_ITEM = 16 << 20;  // Bytes. A shorter item is walked in the time that guessing takes.

// Arguments that few stages need, and DecodeArgs has no room for. count_blocks leaves them in scratch.
struct Settings {
    Presets presets;
    Address frame_ends;  // NO_ADDRESS if the host wants none.
    uint items;
    uint shortcut_rows;  // 0 in a batch that is too small for any. The shortcuts follow this struct.
};
const uint SETTINGS_BYTES = 32;

POINTER64(SettingsPointer, Settings);
POINTER64(Shortcuts, Shortcut);
POINTER64(FrameEnds, FrameEnd);
POINTER(CountersPointer, Counters);
POINTER64(Totals, u64);
POINTER64(BatchItems, BatchItem);
POINTER64(BatchResults, BatchResult);
POINTER64(ItemStates, ItemState);
POINTER64(Frames, Frame);
POINTER64(Blocks, Block);

// Of the kernels that run before the settings are in scratch.
struct FirstArgs {
    BatchItems items;
    BatchResults results;
    CountArg item_count;
    Presets presets;
    Address frame_ends;
    SettingsPointer settings;
    WordArray counters;
    ItemStates states;
    Totals blocks_before;
    Totals pool_before;
    Frames frames;
    Blocks blocks;
    uint max_blocks;
    uint shortcut_rows;
};

struct DecodeArgs {
    BatchItems items;
    BatchResults results;
    SettingsPointer settings;
    CountersPointer counters;
    ItemStates states;
    Totals blocks_before;  // For each item and for the end, the blocks of the items before it.
    Frames frames;
    Blocks blocks;
    Totals pool_before;        // The same for each block, of pool bytes.
    WordArray queues;          // `max_blocks` for each.
    WordArray segment_blocks;  // The block in which each segment starts.
    Address pool;              // Sequence records and literals. The chase window follows it.
    u64 pool_bytes;
    uint max_blocks;
    uint max_segments;
    uint window_segments;
    uint window;        // The chase window that this dispatch works on.
    uint chase_weight;  // The cost of a segment to one wave, in segments chased.
    uint executor;
};

// Of an item that starts at `source`, and whose walk has failed.
FN BatchResult framing_result(Walk walk, Address source) {
    uint detail = walk.status == STATUS_DICTIONARY_NEEDED ? walk.frame.dictionary_id : 0;
    BatchResult result = {walk.status, detail, 0, walk.at - source};
    return result;
}

FN uint record_bytes(Sections sections) { return (8 * sections.sequence_count + 15) & ~15u; }

// A compressed block's share of the pool: its records, then its literals unless the input holds them raw.
FN uint pool_need(Sections sections) {
    uint literals = sections.literals_type == LITERALS_RAW ? 0 : sections.literal_count;
    return record_bytes(sections) + ((literals + 15) & ~15u);
}

#endif
