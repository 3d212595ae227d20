// Whether a missing device fails its tests, or skips them.
#pragma once

#include <cstdlib>
#include <string_view>

namespace zlane::test {

inline bool is_required(std::string_view device) {
    const char* required = std::getenv("ZLANE_TEST_REQUIRE");
    return required && std::string_view(required).find(device) != std::string_view::npos;
}

}  // namespace zlane::test
