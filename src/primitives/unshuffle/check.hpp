// Checks for every struct that has a shuffle or an element's size. `owner` is its name, for the message.
#pragma once

#include <string>

#include "zlane/unshuffle.hpp"

namespace zlane::detail {

inline Status check_element_bytes(const char* owner, std::uint32_t element_bytes) {
    if (element_bytes != 0 && element_bytes <= max_element_bytes) return {};
    return {Code::invalid_argument, std::string(owner) + "::element_bytes is " +
                                        std::to_string(element_bytes) + ", and must be from 1 to " +
                                        std::to_string(max_element_bytes)};
}

inline Status check_shuffle(const char* owner, Shuffle shuffle, std::uint32_t element_bytes) {
    if (shuffle > Shuffle::bc5)
        return {Code::invalid_argument, std::string(owner) + "::shuffle is not a Shuffle"};
    return check_element_bytes(owner, element_bytes);
}

}  // namespace zlane::detail
