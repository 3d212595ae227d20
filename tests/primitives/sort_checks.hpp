// Comparing a sort with std::stable_sort, for keys of every type.
#pragma once

#include "primitives/checks.hpp"

namespace zlane::test {

/// The bits of a float16 and of a bfloat16.
enum class Half : std::uint16_t {};
enum class BFloat : std::uint16_t {};

template <class Key>
constexpr Type key_type_of() {
    if constexpr (std::is_enum_v<Key>) {
        return std::is_same_v<Key, Half> ? Type::f16 : Type::bf16;
    } else {
        return type_of<Key>();
    }
}

/// A key as a number that C++ can compare.
template <class Key>
Key number_of(Key key) {
    return key;
}

inline float number_of(BFloat key) { return std::bit_cast<float>(std::uint32_t(key) << 16); }

inline float number_of(Half key) {
    const auto bits = std::uint32_t(key);
    const std::uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float size = exponent == 31  ? std::bit_cast<float>(0x7F80'0000 | fraction << 13)
                       : exponent == 0 ? std::ldexp(float(fraction), -24)
                                       : std::ldexp(float(1024 + fraction), int(exponent) - 25);
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(size) | bits >> 15 << 31);
}

/// Random floats, of which most are a zero, an infinity, a NaN, or next to one of those.
template <class Key>
std::vector<Key> odd_floats(Random& random, std::size_t size) {
    using Bits = BitsOf<Key>;
    constexpr auto sign = Bits(Bits{1} << (8 * sizeof(Key) - 1));
    Bits infinity = sign - 1;
    while (std::isnan(number_of(std::bit_cast<Key>(infinity)))) infinity &= Bits(infinity - 1);
    const std::array<Bits, 6> sizes{0, 1, Bits(infinity - 1), infinity, Bits(infinity + 1), sign - 1};
    std::vector<Key> keys = random_bits<Key>(random, size);
    for (Key& key : keys) {
        const std::size_t choice = below(random, sizes.size() + 2);
        if (choice < sizes.size())
            key = std::bit_cast<Key>(Bits(sizes[choice] | (std::bit_cast<Bits>(key) & sign)));
    }
    return keys;
}

/// The order that the options ask for, from the standard library's comparisons where all bits count.
template <class Key>
bool sorts_before(Key a, Key b, const SortOptions& options) {
    const auto x = number_of(a), y = number_of(b);
    if (options.float_order == FloatOrder::numpy) {
        if (std::isnan(double(y))) return !std::isnan(double(x));
        return options.descending ? y < x : x < y;
    }
    if (options.begin_bit == 0 && !options.end_bit)
        return std::is_lt(options.descending ? std::strong_order(y, x) : std::strong_order(x, y));
    const auto field = [&](Key key) {
        using Number = decltype(x);
        const auto end = options.end_bit.value_or(8 * sizeof(Key));
        const std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(Key) - 1);
        std::uint64_t bits = std::bit_cast<BitsOf<Key>>(key);
        if (std::is_signed_v<Number>)
            bits = std::is_floating_point_v<Number> && bits >= sign ? ~bits : bits ^ sign;
        return end == options.begin_bit ? 0 : bits << (64 - end) >> (64 - end + options.begin_bit);
    };
    return options.descending ? field(b) < field(a) : field(a) < field(b);
}

/// What a Sort has beside its options.
struct SortExtras {
    bool indices = false;
    std::vector<std::uint32_t> offsets{};  ///< Empty for no segments.
};

/// Where each range that is sorted by itself starts, and where the last one ends.
inline std::vector<std::size_t> bounds_of(std::size_t count, std::size_t row_length,
                                          const SortExtras& extras) {
    std::vector<std::size_t> bounds;
    for (const std::size_t offset : extras.offsets) bounds.push_back(std::min(offset, count));
    if (!extras.offsets.empty()) return std::ranges::is_sorted(bounds) ? bounds : std::vector<std::size_t>{};
    for (std::size_t at = 0; at < count; at += row_length == 0 ? count : row_length) bounds.push_back(at);
    bounds.push_back(count);
    return bounds;
}

/// What an output holds before the sort.
template <class T>
std::vector<T> untouched(const std::vector<T>& input, bool in_place) {
    constexpr std::uint64_t dirt = UINT64_MAX / 255 * Case::dirt;
    return in_place ? input : std::vector(input.size(), std::bit_cast<T>(BitsOf<T>(dirt)));
}

/// A `Value` of void sorts keys alone.
template <class Value, class Key>
void check_sort(const Device& device, const std::vector<Key>& keys, const SortOptions& options,
                const Layout& layout = {}, const SortExtras& extras = {}) {
    constexpr bool paired = !std::is_void_v<Value>;
    using Stored = std::conditional_t<paired, Value, std::uint32_t>;
    std::vector<Stored> values(keys.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Stored>(i * 0x9E3779B97F4A7C15);

    Case memory(device, layout, keys.size());
    const std::size_t keys_from = memory.add_array(keys);
    const std::size_t keys_to = memory.add_output<Key>(keys_from);
    const std::size_t values_from = memory.add_array(values);
    const std::size_t values_to = memory.add_output<Stored>(values_from);
    const std::size_t offsets = memory.add_array(extras.offsets);
    const std::size_t disorder = memory.add(std::array{0U});
    const auto describe = [&](Count count) {
        Sort operation{key_type_of<Key>(),
                       memory.at(keys_from),
                       memory.at(keys_to),
                       count,
                       paired ? std::uint32_t{sizeof(Stored)} : 0,
                       paired && !extras.indices ? memory.at(values_from) : 0,
                       paired ? memory.at(values_to) : 0,
                       options,
                       extras.indices};
        if (!extras.offsets.empty())
            operation.segments = {memory.at(offsets),
                                  Count::on_device(0, extras.offsets.size() - 1, memory.at(disorder))};
        return operation;
    };
    memory.run(describe, sort);

    std::vector<std::size_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<Key> sorted_keys = untouched(keys, layout.in_place);
    std::vector<Stored> sorted_values = untouched(values, layout.in_place);
    const auto bounds = bounds_of(layout.real_count(keys.size()), options.row_length, extras);
    for (std::size_t part = 0; part + 1 < bounds.size(); ++part) {
        std::stable_sort(
            order.data() + bounds[part], order.data() + bounds[part + 1],
            [&](std::size_t a, std::size_t b) { return sorts_before(keys[a], keys[b], options); });
        for (std::size_t i = bounds[part]; i < bounds[part + 1]; ++i) {
            sorted_keys[i] = keys[order[i]];
            sorted_values[i] = extras.indices ? Stored(order[i] - bounds[part]) : values[order[i]];
        }
    }
    memory.expect(keys_to, sorted_keys);
    if (paired) memory.expect(values_to, sorted_values);
    memory.expect(disorder, std::vector{bounds.empty() ? 1U : 0U});
    if (layout.in_place) return;
    memory.expect(keys_from, keys);
    memory.expect(values_from, values);
}

}  // namespace zlane::test
