// The notations by which the WGSL of the prelude and of a lowered kernel is fitted to a device and its slots.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "backends/tuning.hpp"

namespace zlane::detail::webgpu {

/// For each name that may stand between dollar signs, the numbers that take its place in turn.
using Marks = std::map<std::string_view, std::vector<std::uint32_t>>;

/// Repeats each line that has a mark, with the block that it opens: see dialect/wgsl/memory.wgsl.
std::string repeat_marked_lines(std::string_view text, const Marks& marks);

std::string replace_all(std::string_view text, std::string_view mark, std::uint32_t number);

/// Unrolls loops, and drops the branches that are not taken: see tools/lowering/constants.py.
std::string settle_constants(std::string_view text, const std::vector<Constant>& constants);

}  // namespace zlane::detail::webgpu
