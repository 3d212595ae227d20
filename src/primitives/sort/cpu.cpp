#include "primitives/sort/cpu.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "primitives/common/arguments.hpp"

namespace zlane::detail {
namespace {

using namespace dialect;

/// Sorts ranges of keys that are stored as `Bits`.
template <class Bits>
class RangeSorter {
public:
    RangeSorter(const Sort& sort, const SortPasses& passes) : sort_(sort), passes_(passes) {}

    void sort(u64 first, u64 end) const {
        if (end - first <= few) return sort_few(first, end - first);
        for (uint pass = 0; pass < passes_.digits.passes; ++pass) sort_by_digit(pass, first, end);
    }

private:
    static constexpr u64 few = 48;  ///< Up to this many keys, comparing takes less time than clearing bins.

    static Bits& key_at(Address keys, u64 i) { return object_at<Bits>(keys + sizeof(Bits) * i); }

    static u64 load_value(Address values, uint bytes, u64 i, u64 first) {
        if (values == NULL_ADDRESS) return i - first;
        return bytes == 4 ? load32(values + 4 * i) : load64(values + 8 * i);
    }

    static void store_value(Address values, uint bytes, u64 i, u64 value) {
        if (bytes == 4) store32(values + 4 * i, uint(value));
        if (bytes == 8) store64(values + 8 * i, value);
    }

    void sort_by_digit(uint pass, u64 first, u64 end) const {
        const SortArrays arrays = passes_.arrays(pass);
        const KeyOrder order = passes_.order;
        const Digit digit = digit_of_pass(passes_.digits, pass);
        const uint carried = carried_value_bytes(sort_);
        const uint stored = pass + 1 == passes_.digits.passes ? sort_.value_bytes : carried;
        const auto bin_at = [&](u64 i) {
            return bin_of(compared_on_host(key_at(arrays.keys, i), order), digit);
        };
        std::array<u64, BINS> places{};
        for (u64 i = first; i < end; ++i) ++places[bin_at(i)];
        std::exclusive_scan(places.begin(), places.end(), places.begin(), first);
        for (u64 i = first; i < end; ++i) {
            const u64 place = places[bin_at(i)]++;
            key_at(arrays.sorted_keys, place) = key_at(arrays.keys, i);
            if (carried != 0)
                store_value(arrays.sorted_values, stored, place,
                            load_value(arrays.values, carried, i, first));
        }
    }

    void sort_few(u64 first, u64 size) const {
        struct Element {
            u64 field;  ///< The bits that count of the key's compared form.
            Bits key;
            u64 value;
        };
        const Digits& digits = passes_.digits;
        const uint width = digits.end_bit - digits.begin_bit;
        std::array<Element, few> sorted;  // NOLINT(*-member-init): only what is inserted is read.
        for (u64 i = 0; i < size; ++i) {
            const Bits key = key_at(sort_.keys, first + i);
            const u64 compared = compared_on_host(key, passes_.order);
            const Element element{width == 0 ? 0 : compared >> digits.begin_bit << (64 - width), key,
                                  load_value(sort_.values, sort_.value_bytes, first + i, first)};
            u64 place = i;
            for (; place != 0 && sorted[place - 1].field > element.field; --place)
                sorted[place] = sorted[place - 1];
            sorted[place] = element;
        }
        for (u64 i = 0; i < size; ++i) {
            key_at(sort_.sorted_keys, first + i) = sorted[i].key;
            store_value(sort_.sorted_values, sort_.value_bytes, first + i, sorted[i].value);
        }
    }

    const Sort& sort_;
    const SortPasses& passes_;
};

}  // namespace

void sort_on_cpu(const Sort& sort, const SortPasses& passes) {
    const auto count = uint(read_on_host(sort.count));
    const SegmentsArg parts{sort.segments ? sort.segments->offsets : NULL_ADDRESS, NULL_ADDRESS,
                            row_length_of(sort), 0};
    const auto segments =
        sort.segments ? uint(read_on_host(sort.segments->count)) : tiles_of(count, parts.row_length);
    const auto start_of = [&](uint segment) { return segment_start(parts, segment, count); };
    for (uint segment = 0; sort.segments && segment < segments; ++segment) {
        if (start_of(segment) <= start_of(segment + 1)) continue;
        if (sort.segments->count.clamped != NULL_ADDRESS) store32(sort.segments->count.clamped, 1);
        return;
    }
    with_bits(size_of(sort.key_type), [&](auto bits) {
        const RangeSorter<decltype(bits)> sorter(sort, passes);
        for (uint segment = 0; segment < segments; ++segment)
            sorter.sort(start_of(segment), start_of(segment + 1));
    });
}

}  // namespace zlane::detail
