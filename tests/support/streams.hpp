// Driving a StreamDecoder from start to end.
#pragma once

#include <functional>

#include "support/devices.hpp"

namespace zlane::test {

struct Feed {
    std::size_t piece = SIZE_MAX;  ///< The most that one `write` is offered.
    std::size_t flush_every = 0;   ///< Bytes of input; 0 for never.
    StreamOptions options{};
};

/// Calls `use` with each chunk, on the host. Each piece of input is in an allocation of just its size.
Status feed_stream(const Device& device, const Data& input, const Feed& feed,
                   const std::function<void(Bytes)>& use);

struct Streamed {
    Status status;
    Data content;
    std::size_t chunks = 0;
};

Streamed run_stream(const Device& device, const Data& input, const Feed& feed = {});

}  // namespace zlane::test
