// One item in slices: checks the arguments, and sizes each slice for the worst blocks.
#include "zlane/slices.hpp"

#include "kernel_list.hpp"
#include "runtime/access.hpp"
#include "runtime/scratch.hpp"
#include "runtime/try.hpp"
#include "zstd/pipeline.hpp"

namespace zlane {
namespace {

static_assert(sizeof(dialect::SliceState) <= slice_state_bytes);

Result<zstd::Capacity> capacity_of_slice(const DecodeSlice& slice) {
    if (slice.blocks == 0 || slice.blocks > max_slice_blocks) {
        return Status(Code::invalid_argument, "DecodeSlice::blocks is " + std::to_string(slice.blocks) +
                                                  ", and must be from 1 to " +
                                                  std::to_string(max_slice_blocks));
    }
    const std::uint64_t content = std::uint64_t{slice.blocks} * dialect::MAX_BLOCK_SIZE;
    return zstd::Capacity{.items = 1,
                          .blocks = slice.blocks,
                          .pool_bytes = detail::round_up(slice.blocks * zstd::largest_block_pool, 128),
                          .output_bytes = content,
                          .largest_output = content,
                          .scratch_budget = slice.scratch_budget.value_or(UINT64_MAX),
                          .is_slice = true};
}

}  // namespace

Status prepare_slices(const Device& device) try {
    detail::Backend& backend = detail::Access::backend(device);
    ZLANE_TRY(zstd::prepare_pipeline(backend, true));
    return backend.prepare_all(kernels::sets::slicing);
}
ZLANE_CATCH

Result<std::uint64_t> slice_scratch_bytes(const Device& device, const DecodeSlice& slice) try {
    const auto capacity = capacity_of_slice(slice);
    ZLANE_TRY(capacity);
    return zstd::scratch_bytes_for(detail::Access::backend(device), *capacity);
}
ZLANE_CATCH

Status decode_slice(Commands& commands, const DecodeSlice& slice, Span scratch,
                    const DecodeOptions& options) try {
    const auto capacity = capacity_of_slice(slice);
    ZLANE_TRY(capacity);
    ZLANE_TRY(detail::check_address("DecodeSlice::item", slice.item, alignof(Item)));
    ZLANE_TRY(detail::check_address("DecodeSlice::result", slice.result, alignof(ItemResult)));
    ZLANE_TRY(detail::check_address("DecodeSlice::state", slice.state, 16));
    return zstd::record(detail::Access::recording(commands),
                        {.batch = {slice.item, slice.result, 1, slice.extents},
                         .capacity = *capacity,
                         .scratch = scratch,
                         .slice = {slice.state, slice.first, Code::unfinished}},
                        options);
}
ZLANE_CATCH

}  // namespace zlane
