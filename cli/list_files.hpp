// -l, in the layout that scripts written for zstd expect.
#pragma once

#include "inputs.hpp"

namespace zlane::cli {

/// Goes on after a bad file. False if there was one.
bool list_files(const Options& options, const std::vector<Input>& inputs, Console& console);

}  // namespace zlane::cli
