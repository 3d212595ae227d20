// Reading inputs, and writing outputs so that a failure leaves no partial file.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace zlane::cli {

/// Why one file failed. The others go on.
struct FileError : std::runtime_error {
    using runtime_error::runtime_error;
};

std::vector<std::uint8_t> read_input(const std::string& input);

/// "x.zst" gives "x", and "x.tzst" gives "x.tar".
std::string default_output(const std::string& input);

/// Refuses an output that is the input, or that exists and may not be replaced.
void check_output(const std::string& output, const std::string& input, bool replace);

/// A regular file appears under its name only once it is complete, with the input's permissions and time.
void write_output(const std::string& output, const std::string& input,
                  const std::vector<std::uint8_t>& content);

}  // namespace zlane::cli
