#include "arrays/checksums.hpp"

#include <algorithm>
#include <array>

namespace zlane::arrays {
namespace {

/// Entry b of table k is the CRC of the byte b followed by k zeros, so that eight look-ups take eight bytes.
constexpr auto crc_tables = [] {
    constexpr std::uint32_t castagnoli = 0x82f63b78;  // Lowest bit first.
    std::array<std::array<std::uint32_t, 256>, 8> tables{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
        std::uint32_t crc = byte;
        for (auto& table : tables) {
            for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * castagnoli;
            table[byte] = crc;
        }
    }
    return tables;
}();

}  // namespace

std::uint32_t crc32c(StoredBytes bytes) {
    std::uint32_t crc = UINT32_MAX;
    for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
        const std::uint64_t before = crc;
        crc = 0;
        for (std::size_t i = 0; i < 8; ++i) crc ^= crc_tables[7 - i][(bytes[i] ^ before >> (8 * i)) & 0xff];
    }
    for (const std::uint8_t byte : bytes) crc = crc >> 8 ^ crc_tables[0][(crc ^ byte) & 0xff];
    return ~crc;
}

std::uint32_t fletcher32(StoredBytes bytes) {
    // The sums are in one's complement: a multiple of 65,535 is 65,535, and only zeros add up to 0.
    const auto reduced = [](std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 65535 + 1; };
    constexpr std::size_t run_bytes = 1 << 20;  // The sums over this many bytes cannot overflow.
    std::uint64_t sum = 0;
    std::uint64_t sum_of_sums = 0;
    for (std::size_t start = 0; start < bytes.size(); start += run_bytes) {
        const std::size_t stop = std::min(start + run_bytes, bytes.size());
        for (std::size_t at = start; at < stop; at += 2) {
            sum += 256U * bytes[at] + (at + 1 < stop ? bytes[at + 1] : 0U);
            sum_of_sums += sum;
        }
        sum = reduced(sum);
        sum_of_sums = reduced(sum_of_sums);
    }
    return std::uint32_t(sum_of_sums << 16 | sum);
}

}  // namespace zlane::arrays
