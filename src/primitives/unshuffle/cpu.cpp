// The loops here have fixed strides and no aliasing, so that compilers turn them into vector shuffles.
#include "primitives/unshuffle/cpu.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "dialect/host.hpp"
#include "runtime/arithmetic.hpp"

namespace zlane::detail {
namespace {

using dialect::u64;
using Byte = std::uint8_t;

/// The elements that are woven at a time. Their byte planes stay in the first cache.
constexpr std::size_t tile_elements = 1024;

template <std::size_t planes>
void weave_fixed(Byte* __restrict to, const Byte* __restrict from, std::size_t stride, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t plane = 0; plane < planes; ++plane)
            to[planes * i + plane] = from[plane * stride + i];
    }
}

/// Weaves `planes` byte planes, `stride` apart, into that many bytes of each of `count` elements.
void weave_planes(Byte* to, std::size_t element_bytes, const Byte* from, std::size_t stride,
                  std::size_t planes, std::size_t count) {
    switch (planes == element_bytes ? planes : 0) {
        case 1: return weave_fixed<1>(to, from, stride, count);
        case 2: return weave_fixed<2>(to, from, stride, count);
        case 4: return weave_fixed<4>(to, from, stride, count);
        case 8: return weave_fixed<8>(to, from, stride, count);
        default:
            for (std::size_t plane = 0; plane < planes; ++plane) {
                for (std::size_t i = 0; i < count; ++i)
                    to[element_bytes * i + plane] = from[plane * stride + i];
            }
    }
}

/// Transposes 8 bits by 8, a row to a byte: squares of one bit change places, then of two, then of four.
u64 transpose_square(u64 square) {
    const auto exchange = [&](unsigned distance, u64 lower) {
        const u64 difference = (square ^ square >> distance) & lower;
        square ^= difference | difference << distance;
    };
    exchange(7, 0x00aa00aa00aa00aa);
    exchange(14, 0x0000cccc0000cccc);
    exchange(28, 0x00000000f0f0f0f0);
    return square;
}

/// Eight bit planes, woven as if they were byte planes, give squares whose transposes are a byte plane.
void weave_bit_planes(Byte* to, std::size_t element_bytes, const Byte* from, std::size_t stride,
                      std::size_t count) {
    constexpr std::size_t most_planes = 8;
    std::array<u64, most_planes * tile_elements / 8> squares;
    for (std::size_t first = 0; first < element_bytes; first += most_planes) {
        const std::size_t planes = std::min(element_bytes - first, most_planes);
        for (std::size_t plane = 0; plane < planes; ++plane) {
            weave_fixed<8>(reinterpret_cast<Byte*>(&squares[plane * count / 8]),
                           from + 8 * (first + plane) * stride, stride, count / 8);
        }
        for (std::size_t i = 0; i < planes * count / 8; ++i) squares[i] = transpose_square(squares[i]);
        weave_planes(to + first, element_bytes, reinterpret_cast<const Byte*>(squares.data()), count, planes,
                     count);
    }
}

}  // namespace

void unshuffle_on_cpu(const ShuffledItem& item, Shuffle shuffle, std::uint32_t element_bytes,
                      std::uint32_t share, std::uint32_t shares) {
    if (item.size == 0) return;
    const Byte* from = &dialect::object_at<const Byte>(item.input);
    Byte* to = &dialect::object_at<Byte>(item.output);
    const u64 elements =
        shuffle == Shuffle::bits ? item.size / element_bytes / 8 * 8 : item.size / element_bytes;
    const u64 per_share = round_up(divide_up(elements, shares), tile_elements);
    for (u64 first = share * per_share; first < std::min(elements, (share + 1) * per_share);
         first += tile_elements) {
        const u64 count = std::min<u64>(elements - first, tile_elements);
        if (shuffle == Shuffle::bits) {
            weave_bit_planes(to + first * element_bytes, element_bytes, from + first / 8, elements / 8,
                             count);
        } else {
            weave_planes(to + first * element_bytes, element_bytes, from + first, elements, element_bytes,
                         count);
        }
    }
    const u64 shuffled = elements * element_bytes;
    if (share == 0) std::memcpy(to + shuffled, from + shuffled, item.size - shuffled);
}

}  // namespace zlane::detail
