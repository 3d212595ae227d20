// What `Trailing::ignore` ignores.
#pragma once

#include <cstdint>

#include "zlane/status.hpp"

namespace zlane::zstd {

/// Whether a walk of headers has stopped at other data, and not at damage. `framed` bytes of whole frames
/// came first, and `rest` bytes follow them. Whatever starts with a whole magic number is a frame.
constexpr bool is_trailing(Code verdict, std::uint64_t framed, std::uint64_t rest) {
    constexpr std::uint64_t magic_bytes = 4;
    return framed != 0 &&
           (verdict == Code::not_zstandard || (verdict == Code::truncated && rest < magic_bytes));
}

}  // namespace zlane::zstd
