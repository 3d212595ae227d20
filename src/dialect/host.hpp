// The single-thread part of the dialect as host C++: enough for argument structs and format functions.
// The simulator adds threads and collectives. docs/kernels.md says what each name means.
#pragma once

#include <bit>
#include <cassert>
#include <cstdint>

#define FN [[maybe_unused]] static inline
#define METHOD
#define TABLE constexpr
#define UNROLL

// The public header's own. The simulator hides it behind a class, which checks how kernels use addresses.
namespace zlane {
using Address = std::uint64_t;
}

namespace zlane::dialect {

static_assert(std::endian::native == std::endian::little, "devices and the format are little-endian");

using i16 = std::int16_t;
using u16 = std::uint16_t;
using uint = std::uint32_t;
using u64 = std::uint64_t;

template <class T>
T& object_at(Address address) {
    return *reinterpret_cast<T*>(static_cast<std::uintptr_t>(u64(address)));
}

inline Address address_of(const void* pointer) { return Address(reinterpret_cast<std::uintptr_t>(pointer)); }

template <class T>
struct Elements {
    Address address;

    T& operator[](uint index) const {
        assert(u64(index) * sizeof(T) < (u64(1) << 31) && "Vulkan may wrap this offset: advance the base");
        return object_at<T>(address + u64(index) * sizeof(T));
    }
};

FN uint count_ones(uint value) { return uint(std::popcount(value)); }
FN uint leading_zeros(uint value) { return uint(std::countl_zero(value)); }
FN uint shift_in(uint high, uint low, uint shift) {
    assert(shift < 32);
    return uint(((u64(high) << 32 | low) << shift) >> 32);
}
FN uint funnel_left(uint high, uint low, uint shift) { return shift_in(high, low, shift & 31); }
FN uint funnel_right(uint high, uint low, uint shift) {
    return uint((u64(high) << 32 | low) >> (shift & 31));
}
FN uint opaque(uint value) { return value; }
FN float float_of(uint bits) { return std::bit_cast<float>(bits); }
FN uint bits_of(float value) { return std::bit_cast<uint>(value); }

}  // namespace zlane::dialect

#include "dialect/cpp.hpp"
