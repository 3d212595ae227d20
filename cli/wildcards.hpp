// Expanding * and ? in names, which the shells of Windows leave to each program.
#pragma once

#include <string>
#include <vector>

namespace zlane::cli {

/// The paths that match, in order. `*` is any run of characters and `?` is one, in any part of the path, and
/// ASCII letters match in either case. A pattern that matches nothing comes back as it is, for opening it to
/// report.
std::vector<std::string> expand_wildcards(const std::string& pattern);

}  // namespace zlane::cli
