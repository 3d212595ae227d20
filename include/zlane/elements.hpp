// What the primitives work on.
#pragma once

#include <cstdint>
#include <type_traits>

namespace zlane {

/// The most elements that one operation takes.
constexpr std::uint64_t max_elements = std::uint64_t{1} << 31;

/// The last four are only for keys: of a sort, or of runs. `bf16` is bfloat16.
enum class Type { u32, i32, f32, u64, i64, f64, u16, i16, f16, bf16 };

constexpr std::uint32_t size_of(Type type) { return type < Type::u64 ? 4 : type < Type::u16 ? 8 : 2; }

template <class T>
constexpr Type type_of() {
    static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8),
                  "a number of 16, 32 or 64 bits");
    if constexpr (std::is_floating_point_v<T>) {
        static_assert(sizeof(T) != 2, "name Type::f16 or Type::bf16 yourself");
        return sizeof(T) == 4 ? Type::f32 : Type::f64;
    } else if constexpr (std::is_signed_v<T>) {
        return sizeof(T) == 2 ? Type::i16 : sizeof(T) == 4 ? Type::i32 : Type::i64;
    } else {
        return sizeof(T) == 2 ? Type::u16 : sizeof(T) == 4 ? Type::u32 : Type::u64;
    }
}

/// How floats compare as keys. Either way their bits are kept.
enum class FloatOrder {
    /// IEEE 754's total order: NaN with the sign bit, -inf, ..., -0.0, +0.0, ..., +inf, other NaN.
    total,
    /// The two zeros are equal. So are all NaNs, which come last in either direction.
    numpy,
};

/// What a scan or a reduction combines elements by. Integer sums wrap. The minimum or maximum of floats is
/// NaN if any of them is. Of no elements, the sum is 0, the minimum is the type's highest number, and the
/// maximum its lowest, which for floats are the infinities.
enum class Operator { sum, min, max };

}  // namespace zlane
