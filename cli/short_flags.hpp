// zstd's rules for joined short flags, which are not getopt's.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace zlane::cli {

/// Gives each short flag an argument of its own. In "-dof out", -o takes "out" and -f is a flag; -T, -M and
/// the like take the number that is joined to them, if any; and a compression level is dropped.
std::vector<std::string> split_short_flags(std::span<const std::string> arguments);

}  // namespace zlane::cli
