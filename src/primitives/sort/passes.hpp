// What every device's sort shares: the order of keys, the digits, and which arrays each pass moves between.
#pragma once

#include "primitives/common/order.hpp"
#include "runtime/scratch.hpp"
#include "zlane/sort.hpp"

namespace zlane::detail {

/// The size of a value between two passes. Indices need no more than 32 bits until the last.
inline std::uint32_t carried_value_bytes(const Sort& sort) { return sort.indices ? 4 : sort.value_bytes; }

/// Whether it has rows or segments, which are sorted by themselves.
inline bool has_parts(const Sort& sort) { return sort.segments || sort.options.row_length != 0; }

/// A sort that asks for no rows is taken as one row, of the greatest length.
inline std::uint32_t row_length_of(const Sort& sort) {
    const std::uint64_t asked = sort.options.row_length;
    return std::uint32_t(asked == 0 || asked > max_elements ? max_elements : asked);
}

class SortPasses {
public:
    explicit SortPasses(const Sort& sort)
        : order(order_of(sort.key_type, sort.options.float_order, sort.options.descending)),
          digits(digits_of(sort)),
          ends{sort.keys, sort.sorted_keys, sort.values, sort.sorted_values} {}

    /// Takes scratch for one more copy of the keys and values, which arrays() needs.
    void take_spares(const Sort& sort, ScratchCarver& scratch) {
        const std::uint64_t carried = sort.count.maximum * carried_value_bytes(sort);
        // These two are adjacent, so joined keys and values can take both.
        spare_keys_ = scratch.take(sort.count.maximum * size_of(sort.key_type)).address;
        spare_values_ = scratch.take(carried).address;
        const bool widens = sort.value_bytes != carried_value_bytes(sort);
        other_values_ = widens ? scratch.take(carried).address : sort.sorted_values;
    }

    /// Passes alternate between the output and the spare copy, so that the last one writes the output.
    [[nodiscard]] bool writes_output(std::uint32_t pass) const { return (digits.passes - pass) % 2 == 1; }

    [[nodiscard]] dialect::SortArrays arrays(std::uint32_t pass) const {
        dialect::SortArrays arrays =
            writes_output(pass)
                ? dialect::SortArrays{spare_keys_, ends.sorted_keys, spare_values_, other_values_}
                : dialect::SortArrays{ends.sorted_keys, spare_keys_, other_values_, spare_values_};
        if (pass == 0) {
            arrays.keys = ends.keys;
            arrays.values = ends.values;
        }
        if (pass + 1 == digits.passes) arrays.sorted_values = ends.sorted_values;
        return arrays;
    }

    const dialect::KeyOrder order;
    const dialect::Digits digits;
    const dialect::SortArrays ends;  ///< The caller's arrays, which the first pass reads and the last writes.

private:
    /// In place, the first pass cannot write the output, so the number of passes is made even.
    static dialect::Digits digits_of(const Sort& sort) {
        const std::uint32_t end = sort.options.end_bit.value_or(8 * size_of(sort.key_type));
        const std::uint32_t bits = end - sort.options.begin_bit;
        std::uint32_t passes = dialect::tiles_of(bits, dialect::DIGIT_BITS);
        const bool in_place =
            sort.keys == sort.sorted_keys || (sort.value_bytes != 0 && sort.values == sort.sorted_values);
        if (in_place) passes += passes % 2;
        const std::uint32_t held_at = size_of(sort.key_type) == 2 ? 16 : 0;
        return {held_at + sort.options.begin_bit, held_at + end, (bits + passes - 1) / passes, passes};
    }

    Address spare_keys_ = dialect::NULL_ADDRESS;
    Address spare_values_ = dialect::NULL_ADDRESS;
    /// What alternates with `spare_values_`: the output, unless its indices are wider than the passes'.
    Address other_values_ = dialect::NULL_ADDRESS;
};

}  // namespace zlane::detail
