// Reads each block's section headers. A lane takes a block.
//
// In: indexed blocks. Out: their sections; each one's need in `pool_before`, for a scan; and their length
// classes in the entropy queues, with their ranks in those.
#include "zstd/kernels/common/queues.h"

KERNEL(parse_sections, DecodeArgs, DECODE_THREADS) {
    for (uint block = grid_thread(); block < block_count(args); block += grid_threads()) {
        uint type = args.blocks.at[block].type;
        uint size = args.blocks.at[block].size;
        Sections sections = plain_sections(type, size);
        if (type == BLOCK_COMPRESSED) {
            uint limit = block_maximum(args.frames.at[args.blocks.at[block].frame].window);
            if (!read_sections(args.blocks.at[block].content, size, limit, sections)) {
                fail_item(args, FAILED_SECTIONS, block);
                sections = plain_sections(BLOCK_RAW, 0);
            }
        }
        args.blocks.at[block].sections = sections;
        args.pool_before.at[block + 1] = type == BLOCK_COMPRESSED ? pool_need(sections) : 0;

        // True of a block without sequences; the kernels for sequences correct the others.
        args.blocks.at[block].decoded_size = sections.literal_count;
        args.blocks.at[block].repeats = symbolic_offsets();

        UNROLL
        for (uint stage = 0; stage < ENTROPY_STAGES; ++stage) {
            uint index = class_in_stage(stage, type, args.blocks.at[block].content, sections);
            args.blocks.at[block].queue_class[stage] = index;
            if (index != NONE)
                args.blocks.at[block].queue_rank[stage] =
                    atomic_add(args.counters.at[0].class_blocks[index], 1u);
        }
    }
}
