#include "zstd/limits.hpp"

#include <algorithm>
#include <tuple>

#include "runtime/arithmetic.hpp"
#include "zstd/layout.hpp"

namespace zlane {
namespace {

using namespace dialect;

constexpr u64 max_bytes = u64(1) << 40;
constexpr u64 pool_padding = 8 + 15;  // For each block: its records and its literals end on whole vectors.

// Encoders fill 128 KiB blocks, and split them to a few kilobytes at the least.
u64 blocks_of(const Limits& limits) {
    const u64 usual = 2 * limits.items + limits.output_bytes / 4096 + 64;
    return limits.blocks.value_or(
        std::min({usual, limits.input_bytes / BLOCK_HEADER_BYTES, u64(MAX_BLOCKS)}));
}

// Together 1.5 pool bytes for each byte of output.
// Most data needs about 1, and dense tables at level 19 up to 1.45.
u64 sequences_of(const Limits& limits) { return limits.sequences.value_or(limits.output_bytes / 6); }
u64 literals_of(const Limits& limits) { return limits.literals.value_or(limits.output_bytes / 6); }

u64 largest_output_of(const Limits& limits) {
    return std::min(limits.largest_output.value_or(UINT64_MAX), limits.output_bytes);
}

u64 pool_of(const Limits& limits) {
    return RECORD_BYTES * sequences_of(limits) + literals_of(limits) + pool_padding * blocks_of(limits);
}

}  // namespace

Limits operator+(const Limits& a, const Limits& b) {
    Limits sum{
        a.items + b.items,           a.input_bytes + b.input_bytes,     a.output_bytes + b.output_bytes,
        blocks_of(a) + blocks_of(b), sequences_of(a) + sequences_of(b), literals_of(a) + literals_of(b)};
    if (a.largest_output || b.largest_output)
        sum.largest_output = std::max(largest_output_of(a), largest_output_of(b));
    if (a.scratch_budget || b.scratch_budget)
        sum.scratch_budget =
            std::min(a.scratch_budget.value_or(UINT64_MAX), b.scratch_budget.value_or(UINT64_MAX));
    return sum;
}

Limits measure(Bytes item) {
    const Survey survey = survey_item(address_of(item.data), item.size, UINT64_MAX);
    return {1,
            item.size,
            survey.most_output,
            survey.blocks,
            survey.sequences,
            survey.literals,
            survey.most_output};
}

Limits enlarge(const Limits& limits, const ItemResult& refused) {
    Limits larger = limits;
    if (refused.status != Code::scratch_too_small) return larger;
    if (refused.detail == 0) {  // The batch ran out of slices, and never saw its end.
        larger.blocks = std::min<u64>(2 * blocks_of(limits) + 1, MAX_BLOCKS);
        larger.literals = literals_of(limits) + pool_of(limits);
        return larger;
    }
    larger.blocks = std::max<u64>(blocks_of(limits), refused.detail);
    if (const u64 pool = pool_of(larger); pool < refused.size) {
        larger.literals = literals_of(limits) + (refused.size - pool);
    }
    return larger;
}

Result<zstd::Capacity> zstd::capacity_of(const Limits& limits) {
    using Bound = std::tuple<const char*, u64, u64>;
    for (const auto& [name, value, most] :
         {Bound{"items", limits.items, MAX_BLOCKS}, Bound{"input_bytes", limits.input_bytes, max_bytes},
          Bound{"output_bytes", limits.output_bytes, max_bytes},
          Bound{"blocks", blocks_of(limits), MAX_BLOCKS}, Bound{"sequences", sequences_of(limits), max_bytes},
          Bound{"literals", literals_of(limits), max_bytes}}) {
        if (value <= most) continue;
        return Status(Code::invalid_argument, std::string("Limits::") + name + " is " +
                                                  std::to_string(value) + ", and one batch stops at " +
                                                  std::to_string(most));
    }
    return Capacity{uint(limits.items),
                    uint(blocks_of(limits)),
                    detail::round_up(pool_of(limits), 128),
                    limits.input_bytes,
                    limits.output_bytes,
                    largest_output_of(limits),
                    limits.scratch_budget.value_or(UINT64_MAX)};
}

Status zstd::budget_too_small(std::uint64_t budget, std::uint64_t least) {
    return {Code::invalid_argument, "the scratch budget is " + std::to_string(budget) +
                                        " bytes, and this work needs at least " + std::to_string(least)};
}

}  // namespace zlane
