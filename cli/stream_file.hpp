// Decoding one input of any size, in bounded memory.
#pragma once

#include "inputs.hpp"
#include "output.hpp"
#include "zlane/stream.hpp"

namespace zlane::cli {

struct StreamJob {
    const Input& input;
    Output& output;
    Console& console;
    bool pass_through;  ///< Copy what is not Zstandard, where a frame should start.
};

/// Returns the size of the content.
std::uint64_t stream_file(const StreamJob& job, File file, StreamDecoder decoder);

}  // namespace zlane::cli
