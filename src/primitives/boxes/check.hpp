// A check for every struct that describes an array's elements. `owner` is the struct's name, for the message.
#pragma once

#include <bit>

#include "primitives/unshuffle/check.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {

inline Status check_elements(const char* owner, std::uint64_t dimensions, std::uint32_t element_bytes,
                             std::uint32_t swap_bytes) {
    constexpr std::uint64_t most_dimensions = 64;  // As in NumPy.
    if (dimensions > most_dimensions) {
        return {Code::invalid_argument, std::string(owner) + " has " + std::to_string(dimensions) +
                                            " dimensions, and the limit is " +
                                            std::to_string(most_dimensions)};
    }
    ZLANE_TRY(check_element_bytes(owner, element_bytes));
    if (std::has_single_bit(swap_bytes) && swap_bytes <= 16 && element_bytes % swap_bytes == 0) return {};
    return {Code::invalid_argument, std::string(owner) + "::swap_bytes is " + std::to_string(swap_bytes) +
                                        ", and must be 1, 2, 4, 8 or 16, and divide element_bytes"};
}

}  // namespace zlane::detail
