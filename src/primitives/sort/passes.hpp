// What every device's sort shares: the order of keys, the digits, and which arrays each pass moves between.
#pragma once

#include "primitives/common/layout.hpp"
#include "runtime/scratch.hpp"
#include "zlane/sort.hpp"

namespace zlane::detail {

class SortPasses {
public:
    /// Takes scratch for one more copy of the keys and values.
    SortPasses(const Sort& sort, ScratchCarver& scratch)
        : order(order_of(sort)),
          digits(digits_of(sort)),
          ends{sort.keys, sort.sorted_keys, sort.values, sort.sorted_values},
          spare_keys_(scratch.take(sort.count.maximum * size_of(sort.key_type)).address),
          spare_values_(scratch.take(sort.count.maximum * sort.value_bytes).address) {}

    /// Passes alternate between the output and the spare copy, so that the last one writes the output.
    [[nodiscard]] dialect::SortArrays arrays(std::uint32_t pass) const {
        const bool to_output = (digits.passes - pass) % 2 == 1;
        dialect::SortArrays arrays =
            to_output ? dialect::SortArrays{spare_keys_, ends.sorted_keys, spare_values_, ends.sorted_values}
                      : dialect::SortArrays{ends.sorted_keys, spare_keys_, ends.sorted_values, spare_values_};
        if (pass == 0) {
            arrays.keys = ends.keys;
            arrays.values = ends.values;
        }
        return arrays;
    }

    const dialect::KeyOrder order;
    const dialect::Digits digits;
    const dialect::SortArrays ends;

private:
    static dialect::KeyOrder order_of(const Sort& sort) {
        const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(sort.key_type) - 1);
        const bool is_unsigned = sort.key_type == Type::u32 || sort.key_type == Type::u64;
        const bool is_float = sort.key_type == Type::f32 || sort.key_type == Type::f64;
        return {(is_unsigned ? 0 : sign) ^ (sort.options.descending ? UINT64_MAX : 0),
                is_float ? sign - 1 : 0};
    }

    /// In place, the first pass cannot write the output, so the number of passes is made even.
    static dialect::Digits digits_of(const Sort& sort) {
        const std::uint32_t end = sort.options.end_bit.value_or(8 * size_of(sort.key_type));
        const std::uint32_t bits = end - sort.options.begin_bit;
        std::uint32_t passes = dialect::tiles_of(bits, dialect::DIGIT_BITS);
        const bool in_place =
            sort.keys == sort.sorted_keys || (sort.value_bytes != 0 && sort.values == sort.sorted_values);
        if (in_place) passes += passes % 2;
        return {sort.options.begin_bit, end, (bits + passes - 1) / passes, passes};
    }

    Address spare_keys_;
    Address spare_values_;
};

}  // namespace zlane::detail
