// The format's headers and the kernels' structs, as host code sees them.
#pragma once

#include <cstddef>

#include "primitives/common/layout.hpp"
#include "zlane/decode.hpp"

namespace zlane::dialect {

#include "zstd/format/survey.h"
#include "zstd/format/xxh64.h"
#include "zstd/kernels/common/batch.h"
#include "zstd/kernels/common/records.h"
#include "zstd/kernels/common/thresholds.h"
#include "zstd/kernels/slices/slice.h"

// GLSL's scalar layout agrees with C++ as long as no struct ends in padding.
static_assert(unpadded<FirstArgs> && unpadded<QueueArgs> && unpadded<DecodeArgs> && unpadded<Settings> &&
              unpadded<ItemState> && unpadded<Frame> && unpadded<Block> && unpadded<Preset> &&
              unpadded<FrameEnd> && unpadded<Shortcut> && unpadded<RunningHash> && unpadded<SliceArgs> &&
              unpadded<SlicePlan> && unpadded<SliceState>);
static_assert(sizeof(Preset) == PRESET_BYTES && sizeof(Settings) == SETTINGS_BYTES);
static_assert(sizeof(Counters) == COUNTER_WORDS * sizeof(uint));
static_assert(sizeof(BatchItem) == sizeof(Item) && offsetof(BatchItem, target) == offsetof(Item, output));
static_assert(sizeof(BatchResult) == sizeof(ItemResult) &&
              offsetof(BatchResult, size) == offsetof(ItemResult, size));
static_assert(Code(STATUS_NOT_ZSTANDARD) == Code::not_zstandard &&
              Code(STATUS_TRUNCATED) == Code::truncated && Code(STATUS_CORRUPT) == Code::corrupt &&
              Code(STATUS_CHECKSUM_MISMATCH) == Code::checksum_mismatch &&
              Code(STATUS_OUTPUT_TOO_SMALL) == Code::output_too_small &&
              Code(STATUS_DICTIONARY_NEEDED) == Code::dictionary_needed &&
              Code(STATUS_WINDOW_TOO_LARGE) == Code::window_too_large &&
              Code(STATUS_SCRATCH_TOO_SMALL) == Code::scratch_too_small &&
              Code(STATUS_NOT_LISTED) == Code::not_listed);

inline ItemResult to_item_result(const BatchResult& result) {
    return {Code(result.status), result.detail, result.size, result.position};
}

}  // namespace zlane::dialect
