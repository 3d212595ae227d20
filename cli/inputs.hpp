// From names, lists and directories to the files to decode.
#pragma once

#include "console.hpp"
#include "file.hpp"

namespace zlane::cli {

struct Input {
    std::string path;
    std::optional<FileStatus> status;  ///< Nothing if it is not there, which opening it will report.

    [[nodiscard]] bool is_standard() const { return path == standard_stream; }
    [[nodiscard]] bool is_regular() const { return status && status->kind == FileKind::regular; }
    [[nodiscard]] std::uint64_t size() const { return status ? status->size : 0; }
    [[nodiscard]] std::string name() const { return is_standard() ? "stdin" : path; }
};

struct Inputs {
    std::vector<Input> files;
    bool complete = true;  ///< False if something was left out that makes the run a failure.
};

Inputs gather_inputs(const Options& options, Console& console);

}  // namespace zlane::cli
