#include "formats.hpp"

#include <array>

namespace zlane::cli {

using namespace std::string_view_literals;

std::optional<std::string> other_format(std::string_view first_bytes) {
    struct Format {
        std::string_view signature;
        std::string name;
        std::string tool;
    };
    const std::array<Format, 6> formats{
        {{"\x1F\x8B", "gzip", "gzip -d"},
         {"\xFD\x37\x7A\x58\x5A\x00"sv, "xz", "xz -d"},
         {"\x04\x22\x4D\x18", "lz4", "lz4 -d"},
         {"\x02\x21\x4C\x18", "lz4", "lz4 -d"},
         {"\x1E\xB5\x2F\xFD", "pre-1.0 Zstandard", "a zstd built with legacy support"},
         {"\xFD\x2F\xB5\x1E", "pre-1.0 Zstandard", "a zstd built with legacy support"}}};
    std::string bytes(first_bytes);
    if (!bytes.empty() && bytes[0] >= '\x22' && bytes[0] <= '\x27')
        bytes[0] = '\x1E';  // Versions 0.2 to 0.7.
    for (const Format& format : formats) {
        if (bytes.starts_with(format.signature))
            return format.name + " data, which zlane does not decode; use " + format.tool;
    }
    return std::nullopt;
}

}  // namespace zlane::cli
