// Running one primitive among guard bytes, with dirty scratch, and comparing it with the standard algorithm.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <cstring>
#include <limits>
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
using BitsOf = std::conditional_t<sizeof(T) == 2, std::uint16_t,
                                  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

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

/// The result of no elements, and then of one more at a time. Floats must be such that every sum is exact,
/// and may have only one kind of zero and of NaN.
template <class T>
std::vector<T> running_results(const std::vector<T>& input, std::size_t count, Operator op) {
    using Limits = std::numeric_limits<T>;
    const T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
    const T lowest = Limits::has_infinity ? T(0 - Limits::infinity()) : Limits::min();
    const auto combine = [op](T a, T b) {
        if (op == Operator::sum) return std::is_integral_v<T> ? T(BitsOf<T>(a) + BitsOf<T>(b)) : T(a + b);
        return std::isnan(double(b)) ? b : op == Operator::min ? std::min(a, b) : std::max(a, b);
    };
    std::vector<T> results(count + 1, op == Operator::sum ? T(0) : op == Operator::min ? highest : lowest);
    std::inclusive_scan(input.data(), input.data() + count, results.begin() + 1, combine, results[0]);
    return results;
}

template <class T>
void check_reduce(const Device& device, const std::vector<T>& input, Operator op, const Layout& layout = {}) {
    Case memory(device, layout, input.size());
    const std::size_t from = memory.add_array(input);
    const std::size_t result = memory.add(sizeof(T));
    memory.run(
        [&](Count count) {
            return Reduce{type_of<T>(), memory.at(from), memory.at(result), count, op};
        },
        reduce);
    memory.expect(result, std::vector{running_results(input, layout.real_count(input.size()), op).back()});
    memory.expect(from, input);
}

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

    std::vector<T> sums = running_results(input, layout.real_count(input.size()), options.op);
    memory.expect(total, std::vector{sums.back()});
    sums.erase(options.exclusive ? sums.end() - 1 : sums.begin());
    memory.expect(to, sums, layout.in_place ? &input : nullptr);
    if (!layout.in_place) memory.expect(from, input);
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

/// Keeps about half of the items of several arrays. A size of 1 or 2 stands for indices of so many words.
/// `flag_bits` is 1, 8 or 32.
inline void check_compact_arrays(const Device& device, Random& random, std::size_t size,
                                 const std::vector<std::uint32_t>& sizes, std::uint32_t flag_bits,
                                 const Layout& layout = {}) {
    Data flags((size * flag_bits + 7) / 8);
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < size; ++i) {
        if (below(random, 2) == 0) continue;
        const std::size_t bit = i * flag_bits + below(random, flag_bits);
        flags[bit / 8] |= std::uint8_t(1 << bit % 8);
        if (i < layout.real_count(size)) kept.push_back(i);
    }
    Case memory(device, layout, size);
    const std::size_t flag_range = memory.add(flags, layout.unaligned ? (flag_bits + 7) / 8 : 0);
    const std::size_t counter = memory.add(4);
    std::vector<std::vector<std::uint32_t>> items;
    std::vector<std::size_t> from, to;
    const auto words_of = [&](std::size_t array) {
        return sizes[array] < 4 ? sizes[array] : sizes[array] / 4;
    };
    for (std::size_t array = 0; array < sizes.size(); ++array) {
        from.push_back(
            memory.add_array(items.emplace_back(random_bits<std::uint32_t>(random, size * words_of(array)))));
        to.push_back(memory.add(4 * items.back().size(), layout.unaligned ? 4 : 0));
    }
    std::vector<CompactArray> more(sizes.size() - 1);
    const auto describe = [&](Count count) {
        for (std::size_t i = 1; i < sizes.size(); ++i)
            more[i - 1] = {memory.at(from[i]), 4 * words_of(i), sizes[i] < 4, memory.at(to[i])};
        return Compact{memory.at(flag_range),
                       (flag_bits + 7) / 8,
                       memory.at(from[0]),
                       4 * words_of(0),
                       sizes[0] < 4,
                       memory.at(to[0]),
                       count,
                       memory.at(counter),
                       flag_bits == 1,
                       more.data(),
                       more.size()};
    };
    memory.run(describe, compact);

    for (std::size_t array = 0; array < sizes.size(); ++array) {
        std::vector<std::uint32_t> expected;
        for (const std::size_t i : kept) {
            for (std::size_t word = 0; word < words_of(array); ++word)
                expected.push_back(sizes[array] >= 4 ? items[array][i * words_of(array) + word]
                                   : word == 0       ? std::uint32_t(i)
                                                     : 0);
        }
        memory.expect(to[array], expected);
    }
    memory.expect(counter, std::vector{std::uint32_t(kept.size())});
}

}  // namespace zlane::test
