// Running one primitive among guard bytes, with dirty scratch, and comparing it with the standard algorithm.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <compare>
#include <cstring>
#include <numeric>

#include "support/guarded.hpp"
#include "support/samples.hpp"

namespace zlane::test {

using testing::HasSubstr;

/// How a case is laid out, and where its count comes from.
struct Layout {
    bool in_place = false;
    bool unaligned = false;  ///< To 16 bytes, but aligned to an element.
    std::optional<std::uint32_t>
        on_device{};  ///< The count in device memory; the maximum is the input's size.

    /// All combinations in turn. The device's count is `size`, so make the input longer with padded().
    static Layout varied(std::size_t turn, std::size_t size) {
        return {turn % 2 == 1, turn % 5 == 3,
                turn % 3 == 2 ? std::optional(std::uint32_t(size)) : std::nullopt};
    }
    [[nodiscard]] std::size_t padded(std::size_t size) const {
        return on_device ? size + size / 2 + 3 : size;
    }
    [[nodiscard]] std::size_t real_count(std::size_t maximum) const {
        return std::min<std::size_t>(on_device.value_or(UINT32_MAX), maximum);
    }
};

/// Guarded ranges, with a count and its flag.
class Case : public GuardedRanges {
public:
    Case(const Device& device, const Layout& layout, std::size_t maximum)
        : device_(device),
          layout_(layout),
          maximum_(maximum),
          words_(add(std::array{layout.on_device.value_or(0), 0U})) {}

    template <class T>
    std::size_t add_array(const std::vector<T>& values) {
        return add(values, layout_.unaligned ? sizeof(T) : 0);
    }

    /// The input's own range in place, and otherwise a dirty one.
    template <class T>
    std::size_t add_output(std::size_t input) {
        return layout_.in_place ? input : add(maximum_ * sizeof(T), layout_.unaligned ? sizeof(T) : 0);
    }

    [[nodiscard]] Address at(std::size_t range) const { return span(range).address; }

    /// `describe(count)` gives the operation.
    /// It is called before there are addresses too, to size the scratch.
    template <class Describe, class Operation = std::invoke_result_t<Describe, Count>>
    void run(const Describe& describe, Status (*record)(Commands&, const Operation&, Span)) {
        const std::size_t scratch = add(must(scratch_bytes(device_, describe(maximum_))));
        upload(device_);
        Commands commands = must(Commands::create(device_));
        const Count count =
            layout_.on_device ? Count::on_device(at(words_), maximum_, at(words_) + 4) : maximum_;
        must(record(commands, describe(count), span(scratch)));
        must(commands.run());
        download(device_);
        EXPECT_EQ(content<std::uint32_t>(words_)[1], layout_.on_device.value_or(0) > maximum_ ? 1U : 0U)
            << "the flag";
    }

    /// The range starts with `expected`, and the rest is as it was: `before`, or dirt.
    template <class T>
    void expect(std::size_t range, const std::vector<T>& expected,
                const std::vector<T>* before = nullptr) const {
        const Data found = content(range);
        Data wanted(found.size(), dirt);
        if (before)
            std::copy_n(reinterpret_cast<const std::uint8_t*>(before->data()), wanted.size(), wanted.begin());
        std::copy_n(reinterpret_cast<const std::uint8_t*>(expected.data()), expected.size() * sizeof(T),
                    wanted.begin());
        if (found == wanted) return;
        const auto byte =
            std::size_t(std::mismatch(found.begin(), found.end(), wanted.begin()).first - found.begin());
        ADD_FAILURE() << "element " << byte / sizeof(T) << " is wrong, with a count of " << expected.size()
                      << " of " << maximum_;
    }

private:
    const Device& device_;
    Layout layout_;
    std::size_t maximum_;
    std::size_t words_;
};

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// Any bits at all, NaN included.
template <class T>
std::vector<T> random_bits(Random& random, std::size_t size) {
    std::mt19937_64 wide(random());
    std::vector<T> values(size);
    for (T& value : values) value = std::bit_cast<T>(static_cast<BitsOf<T>>(wide()));
    return values;
}

/// 0, 1, and one either side of each boundary.
inline std::vector<std::size_t> sizes_around(std::initializer_list<std::size_t> boundaries) {
    std::vector<std::size_t> sizes{0, 1};
    for (const std::size_t boundary : boundaries)
        sizes.insert(sizes.end(), {boundary - 1, boundary, boundary + 1});
    return sizes;
}

/// Floats must be such that every sum is exact.
template <class T>
void check_scan(const Device& device, const std::vector<T>& input, const ScanOptions& options,
                const Layout& layout = {}) {
    Case memory(device, layout, input.size());
    const std::size_t from = memory.add_array(input);
    const std::size_t to = memory.add_output<T>(from);
    const std::size_t total = memory.add(sizeof(T));
    memory.run(
        [&](Count count) {
            return Scan{type_of<T>(), memory.at(from), memory.at(to), count, memory.at(total), options};
        },
        scan);

    const auto add = [](T a, T b) {
        return std::is_integral_v<T> ? T(BitsOf<T>(a) + BitsOf<T>(b)) : T(a + b);
    };
    std::vector<T> sums(layout.real_count(input.size()) + 1);
    std::inclusive_scan(input.data(), input.data() + sums.size() - 1, sums.begin() + 1, add);
    memory.expect(total, std::vector{sums.back()});
    sums.erase(options.exclusive ? sums.end() - 1 : sums.begin());
    memory.expect(to, sums, layout.in_place ? &input : nullptr);
    if (!layout.in_place) memory.expect(from, input);
}

/// The order that the options ask for, from the standard library's comparisons where all bits count.
template <class Key>
bool sorts_before(Key a, Key b, const SortOptions& options) {
    if (options.descending) std::swap(a, b);
    if (options.begin_bit == 0 && !options.end_bit) return std::is_lt(std::strong_order(a, b));
    const auto field = [&](Key key) {
        const auto end = options.end_bit.value_or(8 * sizeof(Key));
        const auto sign = BitsOf<Key>{1} << (8 * sizeof(Key) - 1);
        auto bits = std::bit_cast<BitsOf<Key>>(key);
        if (std::is_signed_v<Key>) bits = std::is_floating_point_v<Key> && bits >= sign ? ~bits : bits ^ sign;
        return end == options.begin_bit ? 0
                                        : std::uint64_t{bits} << (64 - end) >> (64 - end + options.begin_bit);
    };
    return field(a) < field(b);
}

/// A `Value` of void sorts keys alone.
template <class Value, class Key>
void check_sort(const Device& device, const std::vector<Key>& keys, const SortOptions& options,
                const Layout& layout = {}) {
    constexpr bool paired = !std::is_void_v<Value>;
    using Stored = std::conditional_t<paired, Value, std::uint32_t>;
    std::vector<Stored> values(keys.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Stored>(i * 0x9E3779B97F4A7C15);

    Case memory(device, layout, keys.size());
    const std::size_t keys_from = memory.add_array(keys);
    const std::size_t keys_to = memory.add_output<Key>(keys_from);
    const std::size_t values_from = memory.add_array(values);
    const std::size_t values_to = memory.add_output<Stored>(values_from);
    const auto describe = [&](Count count) {
        return Sort{type_of<Key>(),
                    memory.at(keys_from),
                    memory.at(keys_to),
                    count,
                    paired ? std::uint32_t{sizeof(Stored)} : 0,
                    paired ? memory.at(values_from) : 0,
                    paired ? memory.at(values_to) : 0,
                    options};
    };
    memory.run(describe, sort);

    std::vector<std::size_t> order(layout.real_count(keys.size()));
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return sorts_before(keys[a], keys[b], options); });
    std::vector<Key> sorted_keys(order.size());
    std::vector<Stored> sorted_values(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
        sorted_keys[i] = keys[order[i]];
        sorted_values[i] = values[order[i]];
    }
    memory.expect(keys_to, sorted_keys, layout.in_place ? &keys : nullptr);
    if (paired) memory.expect(values_to, sorted_values, layout.in_place ? &values : nullptr);
    if (layout.in_place) return;
    memory.expect(keys_from, keys);
    memory.expect(values_from, values);
}

/// Keeps about `percent` of the items.
template <class Item, class Flag>
void check_compact(const Device& device, Random& random, std::size_t size, std::size_t percent, bool indices,
                   Layout layout = {}) {
    layout.in_place = false;
    const auto items = random_bits<Item>(random, size);
    std::vector<Flag> flags(size);
    for (Flag& flag : flags)
        flag = Flag(below(random, 100) < percent ? 1U << below(random, 8 * sizeof(Flag)) : 0);

    Case memory(device, layout, size);
    const std::size_t flag_range = memory.add_array(flags);
    const std::size_t from = memory.add_array(items);
    const std::size_t to = memory.add_output<Item>(from);
    const std::size_t kept = memory.add(4);
    const auto describe = [&](Count count) {
        return Compact{memory.at(flag_range),
                       sizeof(Flag),
                       indices ? 0 : memory.at(from),
                       sizeof(Item),
                       indices,
                       memory.at(to),
                       count,
                       memory.at(kept)};
    };
    memory.run(describe, compact);

    std::vector<Item> expected;
    for (std::size_t i = 0; i < layout.real_count(size); ++i) {
        if (flags[i] != 0) expected.push_back(indices ? Item(i) : items[i]);
    }
    memory.expect(to, expected);
    memory.expect(kept, std::vector{std::uint32_t(expected.size())});
}

}  // namespace zlane::test
