// Making text for a person.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace zlane::cli {

template <class... Values>
std::string format(const char* pattern, Values... values) {
    std::string text(static_cast<std::size_t>(std::snprintf(nullptr, 0, pattern, values...)), '\0');
    std::snprintf(text.data(), text.size() + 1, pattern, values...);
    return text;
}

/// Escapes what a terminal could take for a command: control characters, and bytes that are not UTF-8.
std::string printable(std::string_view text);

/// Such as "282 KiB", with three significant digits. The unit is padded to `unit_width`.
std::string human_size(std::uint64_t bytes, int unit_width = 0);

}  // namespace zlane::cli
