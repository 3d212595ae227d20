// Where the entropy stages find the description of a block's table.
#ifndef ZLANE_ZSTD_KERNELS_COMMON_TABLE_SOURCES_H
#define ZLANE_ZSTD_KERNELS_COMMON_TABLE_SOURCES_H

#include "zstd/kernels/common/stage.h"

FN TableSource find_table(DecodeArgs args, uint block, uint table) {
    uint source = args.blocks.at[block].table_source[table];
    if (source == NONE) return preset_table(args.frames.at[args.blocks.at[block].frame].preset, table);
    return block_table(args.blocks.at[source].content, args.blocks.at[source].size,
                       args.blocks.at[source].sections, table);
}

#endif
