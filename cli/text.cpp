#include "text.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace zlane::cli {
namespace {

/// The length of the printable character that the text starts with; 0 if it starts with something else.
std::size_t printable_length(std::string_view text) {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
    if (byte(0) < 0x80) return byte(0) >= ' ' && byte(0) != 0x7F ? 1 : 0;
    const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
    if (length < 2 || length > std::min<std::size_t>(text.size(), 4)) return 0;
    unsigned code = byte(0) & (0x7FU >> length);
    for (std::size_t i = 1; i < length; ++i) {
        if (byte(i) >> 6 != 2) return 0;
        code = code << 6 | (byte(i) & 0x3F);
    }
    constexpr std::array<unsigned, 5> least{0, 0, 0xA0, 0x800, 0x10000};  // Past C1, and not overlong.
    return code >= least[length] ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        const std::size_t length = printable_length(text);
        safe += length != 0 ? std::string(text.substr(0, length))
                            : format("\\x%02x", static_cast<unsigned char>(text[0]));
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return safe;
}

std::string human_size(std::uint64_t bytes, int unit_width) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    const auto unit = static_cast<std::size_t>(std::bit_width(bytes | 1) - 1) / 10;
    const double value = static_cast<double>(bytes) / static_cast<double>(std::uint64_t{1} << (10 * unit));
    const int decimals = unit == 0 || value >= 100 ? 0 : value >= 10 ? 1 : value > 1 ? 2 : 3;
    return format("%.*f %*s", decimals, value, unit_width, units[unit]);
}

}  // namespace zlane::cli
