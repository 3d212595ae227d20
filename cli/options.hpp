// The command line.
#pragma once

#include <string>
#include <variant>
#include <vector>

namespace zlane::cli {

/// Names standard input or standard output.
inline const std::string standard_stream = "-";

struct Options {
    std::vector<std::string> files;  ///< Never empty.
    std::string output;              ///< Empty to name each output after its input.
    std::string device = "auto";
    bool test = false;
    bool force = false;
    bool quiet = false;
    bool list_devices = false;
};

/// The options, or the exit status once help or an error has been printed.
std::variant<Options, int> parse_options(int argc, const char* const* argv);

}  // namespace zlane::cli
