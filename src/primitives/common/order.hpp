// The KeyOrder of each type, and the keys' forms on the host. order.h explains them.
#pragma once

#include "primitives/common/layout.hpp"
#include "zlane/elements.hpp"

namespace zlane::detail {

/// The bits of a float's infinity, at the top of a word as in KeyOrder. It is 0 for an integer.
constexpr std::uint32_t infinity_of(Type type) {
    if (type == Type::f32 || type == Type::bf16) return 0x7F80'0000;
    return type == Type::f64 ? 0x7FF0'0000 : type == Type::f16 ? 0x7C00'0000 : 0;
}

/// Whether keys with different bits can be equal.
constexpr bool merges_keys(Type type, FloatOrder floats) {
    return floats == FloatOrder::numpy && infinity_of(type) != 0;
}

constexpr dialect::KeyOrder order_of(Type type, FloatOrder floats, bool descending) {
    constexpr std::uint32_t sign = 0x8000'0000;
    const std::uint32_t all = size_of(type) == 2 ? 0xFFFF'0000 : UINT32_MAX;
    const bool is_unsigned = type == Type::u16 || type == Type::u32 || type == Type::u64;
    return {.flip = (is_unsigned ? 0 : sign) ^ (descending ? all : 0),
            .negative_flip = infinity_of(type) != 0 ? all - sign : 0,
            .nan_rotation = merges_keys(type, floats) ? all - sign - infinity_of(type) : 0,
            .key_bytes = size_of(type)};
}

/// For the `cpu` device: calls `work` with a zero of the unsigned type that has this size.
template <class Work>
void with_bits(std::uint32_t bytes, const Work& work) {
    bytes == 2 ? work(std::uint16_t{}) : bytes == 4 ? work(std::uint32_t{}) : work(std::uint64_t{});
}

/// For the `cpu` device: a key's compared form.
template <class Bits>
std::common_type_t<Bits, std::uint32_t> compared_on_host(Bits key, dialect::KeyOrder order) {
    if constexpr (sizeof(Bits) == 2) {
        return compared_on_host(std::uint32_t{key} << 16, order);
    } else {
        return compared_form(to_ordered(key, order), order);
    }
}

}  // namespace zlane::detail
