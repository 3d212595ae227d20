// Testing a regular file. Its content is not wanted, so the loader can read it on many threads and keep
// nothing.
#pragma once

#include "console.hpp"
#include "devices.hpp"
#include "inputs.hpp"
#include "zlane/zlane.hpp"

namespace zlane::cli {

/// The size of the content, if the file is sound. Throws for a wrong checksum. Otherwise the file is left to
/// be streamed, which knows other formats and finds the words for what is wrong.
std::optional<std::uint64_t> test_file(const Input& input, const Engine& engine, const StreamOptions& options,
                                       Console& console);

}  // namespace zlane::cli
