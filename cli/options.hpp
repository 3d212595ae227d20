// The command line.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "zlane/range_reader.hpp"

namespace zlane::cli {

enum class Action { compress, decompress, test, list, list_devices, self_test };

/// How much is said, as zstd counts it.
enum Verbosity { errors = 1, summaries = 2, details = 3 };

struct ContentRange {
    std::uint64_t start = 0;
    std::uint64_t length = UINT64_MAX;
};

struct Options {
    Action action = Action::compress;
    std::vector<std::string> files;
    std::vector<std::string> file_lists;
    bool recursive = false;

    bool to_stdout = false;
    std::string output;
    std::string flat_directory;
    std::string mirror_directory;
    bool force = false;
    bool remove_sources = false;
    std::optional<bool> sparse;
    std::optional<bool> pass_through;

    std::string dictionary;
    std::string patch_from;
    std::uint64_t max_window_bytes = std::uint64_t{1} << 31;
    bool verify_checksums = true;
    std::optional<ContentRange> range;
    SeekTableUse seek_table = SeekTableUse::check;
    std::string device = "auto";
    unsigned threads = 0;

    int verbosity = summaries;
    std::optional<bool> progress;
    std::array<bool, 3> fake_terminal{};  ///< For each standard stream, whether to treat it as a terminal.
};

/// Nothing if the help or the version was asked for, and has been printed. Throws a Failure for bad usage.
std::optional<Options> parse_options(const std::vector<std::string>& arguments);

}  // namespace zlane::cli
