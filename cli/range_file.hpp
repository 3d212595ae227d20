// --range: decoding a part of one input's content.
#pragma once

#include "devices.hpp"
#include "inputs.hpp"
#include "output.hpp"
#include "zlane/range_reader.hpp"

namespace zlane::cli {

class RangeFile {
public:
    /// Reads the seek table, and chooses a device for the work that the range will be. `options` has a range.
    RangeFile(const Input& input, const Options& options, Engines& engines);

    [[nodiscard]] const Engine& engine() const { return *engine_; }

    /// Returns how many bytes the content had of the range.
    std::uint64_t decode(Output& output, Console& console);

private:
    [[nodiscard]] RangeReader open() const;

    const Options& options_;
    const ContentRange range_;
    const std::uint64_t max_window_bytes_;
    const Readable input_;
    const Engine* engine_;
    RangeReader reader_;
};

}  // namespace zlane::cli
