// What the stages of a batch pass to each other. The host includes this too, to size and fill it in.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_BATCH_H
#define ZLANE_ZSTD_KERNELS_COMMON_BATCH_H

#include "primitives/common/count.h"
#include "zstd/format/presets.h"

// The size of a group, in most kernels. It is one wave of the widest size.
const uint DECODE_THREADS = 128;
// The size of a group that executes a frame. It is the most that every API allows.
const uint FRAME_THREADS = 256;
// The size of a group for literals, and of each of the three roles in a group for sequences. These are small
// because the tables use up shared memory long before a multiprocessor runs out of threads.
const uint ENTROPY_THREADS = 32;
// One group can decode the sequences of this many blocks in 32 KiB, the least that a device may have.
const uint LEAST_SEQUENCE_ROOM = 9;
// A block's FSE tables are small if they have no more entries than this. libzstd's do, up to 1,024 sequences.
const uint SMALL_TABLE_HALFWORDS = 3 * 128;
// In a batch with no more blocks of literals than the first of these, a block with as many literals as the
// second gets a whole group.
const uint FEW_LITERAL_BLOCKS = 1024;
const uint MIN_LONG_LITERALS = 4096;
// A block with fewer sequences never gets a whole group for them. A length class starts here.
const uint MIN_LONG_SEQUENCES = 504;

const uint MAX_BLOCKS = 1u << 24;  // Keeps every array under 2 GiB, and a block's index in a failure's key.
const uint NONE = 0xFFFFFFFFu;
const uint SEGMENT_BYTES = 4096;  // What one wave expands of a chased frame: see chase.h.
const uint STRIP_CELLS = 1024;    // What one group resolves of a segment.
const uint MIN_CHASED_BYTES = 4 * SEGMENT_BYTES;

// These two have the layouts of zlane::Item and zlane::ItemResult.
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

// Why an item failed, in the order of the stages that find it. A failure's key is `reason << 24 | block`, and
// an atomic minimum keeps each item's lowest. So the verdict does not depend on timing, and a stage can ask
// about earlier stages while its own lanes are adding failures.
const uint FAILED_FRAMING = 0;    // A bad frame or block header. The walk has already written its result.
const uint FAILED_ADMISSION = 1;  // Its blocks, or its literals and records, do not fit the scratch.
const uint FAILED_SECTIONS = 2;
const uint FAILED_ENTROPY = 3;
const uint FAILED_FRAME_SIZE = 4;
const uint FAILED_CAPACITY = 5;
const uint FAILED_OFFSET = 6;
const uint FAILED_CHECKSUM = 7;

struct ItemState {
    u64 size;      // Of its content, once it is placed.
    uint failure;  // A key, or NONE.
    uint block_count;
};

// Blocks are numbered through the whole batch. A frame has the number of its first block, so the array of
// frames is as long as that of blocks, and has gaps.
struct Frame {
    Address target;  // Where its content goes.
    u64 size;        // As stated; once placed, as found.
    Address preset;  // NULL_ADDRESS if it starts from nothing.
    u64 executed;    // Where its next executor starts: see stragglers.h.
    uint window;
    uint block_count;
    uint has_size;
    uint has_checksum;
    uint checksum;
    uint first_segment;  // NONE unless it is chased.
};

// A queue is a list of blocks, or of frames, that one stage fills and a later one works off.
const uint LITERAL_QUEUE = 0;
const uint SEQUENCE_QUEUE = 1;
const uint SMALL_SEQUENCE_QUEUE = 2;  // Blocks with small tables.
const uint SORTED_QUEUES = 3;         // Those above, which are sorted by length class.
const uint WAVE_QUEUE = 3;            // Frames that one wave executes.
const uint GROUP_QUEUE = 4;           // Frames that one group executes.
const uint VERIFY_QUEUE = 5;
const uint QUEUES = 6;
const uint ENTROPY_STAGES = 2;  // A block is in at most one queue for literals, and one for sequences.
const uint LENGTH_CLASSES = 128;

struct Block {
    Address content;
    u64 position;  // Where it starts in the content of its frame.
    uint size;     // As in its header.
    uint type;
    uint item;
    uint frame;
    Sections sections;
    uint table_source[ENTROPY_TABLES];  // The block that describes each table; NONE for the preset.
    uint queue_class[ENTROPY_STAGES];   // Its length class, for literals and for sequences: see queues.h.
    uint queue_rank[ENTROPY_STAGES];    // Among the blocks of that class.
    uint decoded_size;
    uint literal_wrap;  // See records.h.
    uint match_wrap;
    RepeatOffsets repeats;  // Its effect on the repeat offsets; once placed, those that it starts from.
};

const uint SIZE_CLASSES = 32;  // Class k has the frames of 2^k to 2^(k+1) - 1 segments.

// Zeroed by count_blocks.
struct Counters {
    uint blocks;       // In the items that fit the scratch.
    uint long_blocks;  // The first this many of the sequence queue are left to decode_long_sequences.
    uint segments;     // In the frames that are chased.
    uint hashes;       // How many of those frames have a checksum.
    uint queue_length[QUEUES];
    uint queue_ticket[QUEUES];                          // The first place that nobody has taken.
    uint queue_workers[QUEUES];                         // The waves or groups at work: see stragglers.h.
    uint class_blocks[SORTED_QUEUES * LENGTH_CLASSES];  // In each length class of each queue.
    uint class_segments[SIZE_CLASSES];                  // In all the frames of each size class.
};
const uint COUNTER_WORDS = 4 + 3 * QUEUES + SORTED_QUEUES * LENGTH_CLASSES + SIZE_CLASSES;

// The checksum of a chased frame, as far as hash_parts has come.
struct RunningHash {
    u64 accumulators[4];
    uint frame;
    uint segments;  // How many of its segments the accumulators have had.
};

// How many frames can have one. Any more are left to verify_frames, which hashes them after the chase.
FN uint max_running_hashes(uint max_segments) {
    return min(max_segments / (MIN_CHASED_BYTES / SEGMENT_BYTES), 512u);
}

// What a streaming decoder, or the next slice, needs in order to go on from where a frame ends.
struct FrameEnd {
    u64 size;
    RepeatOffsets repeats;
    uint unused;
};

// A run of blocks that the walk of an item can step over: see shortcuts.h.
struct Shortcut {
    Address start;  // Its first header. If there is no run, see next_start().
    Address end;    // The header after its last block.
    uint item;
    uint blocks;
    uint largest;      // The largest Block_Size in it; 0 in a trail, whose blocks the walk has checked.
    uint first_block;  // Counted from the item's first. NONE until the item's walk has taken this shortcut.
    uint frame;        // Likewise, the first block of its frame.
    uint unused;
};
// At most this many items get shortcuts. With more large items than that, their walks run side by side, and
// take little of the batch's time anyway.
const uint MAX_ROUTES = 64;
const uint ROUTE_SHORTCUTS = 128;
// An item needs this much input to get shortcuts. A batch has no routes unless its limits allow that, and
// also an item with this much content.
const uint MIN_SHORTCUT_INPUT = 1 << 20;
const uint MIN_SHORTCUT_OUTPUT = 8 << 20;
// An item with room for less gets a trail at most. It likely has so few blocks that it is walked in the time
// that guessing takes.
const uint MIN_GUESSED_OUTPUT = 32 << 20;

// Arguments that few stages need, and DecodeArgs has no room for. count_blocks leaves them in scratch.
struct Settings {
    Presets presets;
    Address frame_ends;  // NULL_ADDRESS if the host wants none.
    uint items;
    uint routes;  // 0 in a batch that is too small for shortcuts. They follow this struct in scratch.
};
const uint SETTINGS_BYTES = 32;

POINTER64(SettingsPointer, Settings);
POINTER64(Shortcuts, Shortcut);
POINTER64(FrameEnds, FrameEnd);
POINTER64(RunningHashes, RunningHash);
POINTER(CountersPointer, Counters);
POINTER64(Totals, u64);
POINTER64(BatchItems, BatchItem);
POINTER64(BatchResults, BatchResult);
POINTER64(ItemStates, ItemState);
POINTER64(Frames, Frame);
POINTER64(Blocks, Block);

// The arguments of the kernels that run before the settings are in scratch.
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
    uint routes;
};

// The arguments of queue_blocks.
struct QueueArgs {
    CountersPointer counters;
    Blocks blocks;
    WordArray queues;
    uint max_blocks;
    uint max_long_blocks;  // The groups of decode_long_sequences.
};

// The arguments of all the other stages. They fill the 128 bytes that every API allows.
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
    WordArray segment_blocks;  // The block in which each segment starts. chase.h puts more behind it.
    Address pool;              // Records and literals. The cells of a stretch follow it.
    u64 pool_bytes;
    uint max_blocks;
    uint max_segments;  // The most that can be chased; 0 if every frame is too small.
    uint stretch_segments;
    uint stretch;    // The one that this dispatch works on.
    uint wave_cost;  // These two decide how frames are executed: see thresholds.h.
    uint group_cost;
};

// The result of an item that starts at `source`, and whose walk has failed.
FN BatchResult framing_result(Walk walk, Address source) {
    uint detail = walk.status == STATUS_DICTIONARY_NEEDED ? walk.frame.dictionary_id : 0;
    BatchResult result = {walk.status, detail, 0, walk.at - source};
    return result;
}

// Rounded up, like the literals, so that both can be stored as whole vectors.
FN uint record_bytes(Sections sections) { return (8 * sections.sequence_count + 15) & ~15u; }

// A compressed block's share of the pool: its records, then its literals unless the input holds them raw.
FN uint pool_need(Sections sections) {
    uint literals = sections.literals_type == LITERALS_RAW ? 0 : sections.literal_count;
    return record_bytes(sections) + ((literals + 15) & ~15u);
}

#endif
