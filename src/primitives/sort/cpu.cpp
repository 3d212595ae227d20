#include "primitives/sort/cpu.hpp"

#include <array>
#include <numeric>

#include "primitives/common/arguments.hpp"

namespace zlane::detail {
namespace {

using namespace dialect;

template <class Key>
void sort_by_digit(const SortArrays& arrays, u64 count, uint value_bytes, KeyOrder order, Digit digit) {
    const auto key_at = [&](u64 i) { return object_at<const Key>(arrays.keys + sizeof(Key) * i); };
    std::array<u64, BINS> places{};
    for (u64 i = 0; i < count; ++i) ++places[bin_of(to_ordered(key_at(i), order), digit)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), u64(0));
    for (u64 i = 0; i < count; ++i) {
        const u64 place = places[bin_of(to_ordered(key_at(i), order), digit)]++;
        object_at<Key>(arrays.sorted_keys + sizeof(Key) * place) = key_at(i);
        if (value_bytes == 4) store32(arrays.sorted_values + 4 * place, load32(arrays.values + 4 * i));
        if (value_bytes == 8) store64(arrays.sorted_values + 8 * place, load64(arrays.values + 8 * i));
    }
}

}  // namespace

void sort_on_cpu(const Sort& sort, const SortPasses& passes) {
    const u64 count = read_on_host(sort.count);
    const auto loop = size_of(sort.key_type) == 4 ? sort_by_digit<uint> : sort_by_digit<u64>;
    for (uint pass = 0; pass < passes.digits.passes; ++pass) {
        loop(passes.arrays(pass), count, sort.value_bytes, passes.order, digit_of_pass(passes.digits, pass));
    }
}

}  // namespace zlane::detail
