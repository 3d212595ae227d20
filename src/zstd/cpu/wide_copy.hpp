// Short copies with a few wide moves, which may read and write up to `copy_overshoot` bytes past their end.
#pragma once

#include <array>

#include "zstd/cpu/attributes.hpp"
#include "zstd/cpu/bit_reader.hpp"

namespace zlane::zstd {

/// The widest move that every 64-bit core has.
constexpr dialect::uint copy_stride = 16;
constexpr dialect::uint copy_overshoot = 2 * copy_stride;

inline void copy_exactly(Address target, Address source, std::size_t length) {
    std::memcpy(&dialect::object_at<char>(target), &dialect::object_at<const char>(source), length);
}

/// Forwards, from a source that is a stride away at least. It moves `Blind` strides before it looks at the
/// length: that costs less than a wrong guess at it.
template <dialect::uint Blind>
void copy_wide(Address target, Address source, std::uint64_t length) {
    const auto move = [=](std::size_t at) { copy_exactly(target + at, source + at, copy_stride); };
    for (std::size_t i = 0; i < Blind; ++i) move(i * copy_stride);
    if (length <= Blind * copy_stride) [[likely]]
        return;
    for (std::size_t done = Blind * copy_stride; done < length; done += 2 * copy_stride) {
        move(done);
        move(done + copy_stride);
    }
}

/// Repeats the `period` bytes before the target, which are fewer than a stride. It loads them once, since a
/// load of what several stores have just written has to wait for them.
ZLANE_ALWAYS_INLINE inline void repeat_wide(Address target, std::uint64_t period, std::uint64_t length) {
    struct Pattern {
        std::uint64_t mask;    ///< Of the period, in the first word.
        std::uint64_t copies;  ///< Multiplied by this, the period fills that word.
        std::uint64_t step;    ///< The whole periods that the two words then hold.
    };
    static constexpr auto patterns = [] {
        std::array<Pattern, copy_stride> all{};
        for (std::uint64_t bytes = 1; bytes < all.size(); ++bytes) {
            all[bytes] = {~std::uint64_t(0), 0, bytes};
            if (bytes < 8) all[bytes] = {(std::uint64_t(1) << 8 * bytes) - 1, 0, 8 - 8 % bytes};
            for (std::uint64_t at = 0; at < 8; at += bytes) all[bytes].copies |= std::uint64_t(1) << 8 * at;
        }
        return all;
    }();
    const auto [mask, copies, step] = patterns[period];
    const std::uint64_t first = (load64_unaligned(target - period) & mask) * copies;
    const std::uint64_t second = load64_unaligned(target - period + 8);
    for (const Address end = target + length; target < end; target += step) {
        copy_exactly(target, dialect::address_of(&first), 8);
        copy_exactly(target + 8, dialect::address_of(&second), 8);
    }
}

}  // namespace zlane::zstd
