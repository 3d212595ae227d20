// What the primitives work on.
#pragma once

#include <cstdint>
#include <type_traits>

namespace zlane {

/// The most elements that one scan, sort or compaction takes.
constexpr std::uint64_t max_elements = std::uint64_t{1} << 31;

enum class Type { u32, i32, f32, u64, i64, f64 };

constexpr std::uint32_t size_of(Type type) { return type < Type::u64 ? 4 : 8; }

template <class T>
constexpr Type type_of() {
    static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8), "a number of 32 or 64 bits");
    if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? Type::f32 : Type::f64;
    } else if constexpr (std::is_signed_v<T>) {
        return sizeof(T) == 4 ? Type::i32 : Type::i64;
    } else {
        return sizeof(T) == 4 ? Type::u32 : Type::u64;
    }
}

}  // namespace zlane
