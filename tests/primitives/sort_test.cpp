#include <cmath>
#include <limits>

#include "primitives/sort/shapes.hpp"
#include "primitives/sort_checks.hpp"
#include "runtime/access.hpp"

namespace zlane::test {
namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

constexpr std::array sort_algorithms{SortAlgorithm::one_sweep, SortAlgorithm::count_then_scatter};

class Sorts : public DeviceTest {
protected:
    std::size_t tile(Type key = Type::u32, u32 value_bytes = 0) {
        return shape({.key_type = key, .value_bytes = value_bytes}).long_tile;
    }
    std::size_t one_tile(Type key = Type::u32) { return shape({.key_type = key}).group_limit; }
    detail::SortShape shape(const Sort& sort) { return shape_of(detail::Access::backend(device()), sort); }

    /// Offsets from `first` on, with these lengths between them.
    static SortExtras segments(std::size_t first, const std::vector<std::size_t>& lengths,
                               bool indices = false) {
        SortExtras extras{indices, {u32(first)}};
        for (const std::size_t length : lengths)
            extras.offsets.push_back(extras.offsets.back() + u32(length));
        return extras;
    }

    template <class Key, class Value>
    void check_sizes(const std::vector<std::size_t>& sizes) {
        for (const std::size_t size : sizes) {
            for (const SortAlgorithm algorithm : sort_algorithms) {
                const std::size_t turn = below(random, 30);
                SCOPED_TRACE(testing::Message() << "algorithm " << int(algorithm) << ", turn " << turn);
                const Layout layout = Layout::varied(turn, size);
                check_sort<Value>(device(), random_bits<Key>(random, layout.padded(size)),
                                  {.descending = below(random, 2) == 0, .algorithm = algorithm}, layout);
            }
        }
    }

    Random random{4};
};

TEST_P(Sorts, NarrowAroundEveryBoundary) {
    check_sizes<u32, u32>(sizes_around(
        {one_tile(), dialect::COUNTING_ROWS * dialect::PRIMITIVE_THREADS, tile(), effort(2, 40) * tile()}));
}

TEST_P(Sorts, WideAroundEveryBoundary) {
    check_sizes<u64, u64>(sizes_around({one_tile(Type::u64), tile(Type::u64), 2 * tile(Type::u64)}));
}

TEST_P(Sorts, EveryTypeOfKeyAndValue) {
    const std::vector<std::size_t> sizes{200, effort(1, 9) * tile() + 77};
    check_sizes<u32, void>(sizes);
    check_sizes<std::int32_t, u64>(sizes);
    check_sizes<float, u32>(sizes);
    check_sizes<u64, u32>(sizes);
    check_sizes<std::int64_t, void>(sizes);
    check_sizes<double, u64>(sizes);
}

TEST_P(Sorts, ShortTilesAroundTheirBoundaries) {
    const detail::SortShape narrow = shape({.value_bytes = 4});
    check_sizes<u32, u32>(sizes_around({3 * narrow.short_tile, narrow.few_keys}));
    check_sizes<double, u64>({one_tile(Type::f64) + 1});

    const auto scratch_for = [&](u64 count) { return must(scratch_bytes(device(), Sort{.count = count})); };
    EXPECT_LE(scratch_for(shape({}).few_keys), scratch_for(shape({}).few_keys + 1));
}

// On a GPU, most of the other tests have so few keys that they take short tiles.
TEST_P(Sorts, LongTilesOfEveryShape) {
    if (device().info().software || !runs_kernels()) GTEST_SKIP() << "the other tests take them";
    const std::size_t size = shape({.key_type = Type::f16}).few_keys + 77;
    const SortOptions numpy{.float_order = FloatOrder::numpy};
    check_sort<void>(device(), random_bits<float>(random, size), {});
    check_sort<u64>(device(), random_bits<std::int32_t>(random, size), {}, {}, {.indices = true});
    check_sort<u64>(device(), random_bits<u32>(random, size), {.end_bit = 24});
    check_sort<void>(device(), random_bits<double>(random, size), {});
    check_sort<u32>(device(), random_bits<u64>(random, size), {}, {.in_place = true});
    check_sort<u64>(device(), random_bits<u64>(random, size), {});
    check_sort<u32>(device(), odd_floats<Half>(random, size), numpy);
    check_sort<void>(device(), odd_floats<double>(random, size), numpy, {},
                     segments(3, {size / 3, size / 2}));
}

TEST_P(Sorts, EqualSortedReversedAndSkewedKeys) {
    const std::size_t size = effort(2, 50) * tile() + 5;
    std::vector<u32> sorted(size);
    std::iota(sorted.begin(), sorted.end(), 0);
    auto skewed = random_bits<u32>(random, size);
    for (u32& key : skewed) key &= u32(random() & random() & random() & random());
    for (const auto& keys : {std::vector(size, 0U), std::vector(size, UINT32_MAX), sorted,
                             std::vector(sorted.rbegin(), sorted.rend()), skewed}) {
        for (const SortAlgorithm algorithm : sort_algorithms)
            check_sort<u32>(device(), keys, {.algorithm = algorithm});
    }
}

TEST_P(Sorts, DigitsOnWhichAllKeysAgree) {
    const std::size_t size = effort(1, 9) * tile() + 5;
    const auto varying = [&](auto bits) {
        using Key = decltype(bits);
        auto keys = random_bits<Key>(random, size);
        for (Key& key : keys) key = (key & bits) | (keys[0] & ~bits);
        return keys;
    };
    for (const u32 bits : {0U, 0xFFFFU, 0xFF00'0000U, 0x00FF'FF00U, 0x0100'0001U, 0xFFFF'00FFU}) {
        SCOPED_TRACE(testing::Message() << "bits " << std::hex << bits);
        check_sort<u32>(device(), varying(bits), {.descending = bits % 2 == 0}, {.in_place = bits % 3 == 0});
        check_sort<u64>(device(), varying(bits), {.end_bit = 24}, {}, {.indices = true});
    }
    for (const u64 bits : {u64{0xFFFF}, u64{0xFF00'FF00'0000'FF00}})
        check_sort<u32>(device(), varying(bits), {}, {.in_place = true});

    auto keys = varying(0xFFU);
    keys.back() ^= 0x0101'0100;  // One key is enough to make a digit count.
    check_sort<u32>(device(), keys, {});
    check_sort<u32>(device(), keys, {}, {.on_device = u32(size - 1)});
}

TEST_P(Sorts, OnlyTheChosenBitsCount) {
    using Range = std::pair<u32, u32>;
    for (const auto& [begin, end] : {Range{0, 1}, Range{5, 13}, Range{9, 32}, Range{32, 32}, Range{0, 17}}) {
        for (const std::size_t size : {std::size_t{100}, one_tile() + 100}) {
            for (const bool in_place : {false, true}) {
                const SortOptions options{below(random, 2) == 0, begin, end,
                                          sort_algorithms[below(random, 2)]};
                check_sort<u32>(device(), random_bits<float>(random, size), options, {in_place});
                check_sort<void>(device(), random_bits<std::int64_t>(random, size),
                                 {options.descending, 2 * begin, begin + end}, {in_place});
            }
        }
    }
}

TEST_P(Sorts, FloatsAreInTotalOrder) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const float nan = std::nanf("");
    std::vector<float> keys{0.0F, nan, -infinity, 1e-45F, -0.0F, infinity, -nan, -1.0F};
    std::vector<u32> values{4, 7, 1, 5, 3, 6, 0, 2};
    must(sort(device(), keys, values));
    EXPECT_EQ(values, (std::vector<u32>{0, 1, 2, 3, 4, 5, 6, 7}));
    must(sort(device(), values, {.descending = true}));
    EXPECT_EQ(values, (std::vector<u32>{7, 6, 5, 4, 3, 2, 1, 0}));
}

TEST_P(Sorts, IndicesOfEitherWidthNeedNoInput) {
    for (const std::size_t size : sizes_around({one_tile(), tile(Type::u32, 4)})) {
        const Layout layout = Layout::varied(below(random, 30), size);
        const SortOptions options{size % 2 == 0, 0, 8 + u32(below(random, 25)),
                                  sort_algorithms[below(random, 2)]};
        check_sort<u32>(device(), random_bits<u32>(random, layout.padded(size)), options, layout,
                        {.indices = true});
        check_sort<u64>(device(), random_bits<u32>(random, layout.padded(size)), options, layout,
                        {.indices = true});
    }
    EXPECT_EQ(must(argsort(device(), std::vector{2.5F, -1.0F, 2.5F, 0.0F})), (std::vector<u32>{1, 3, 0, 2}));
}

TEST_P(Sorts, SixteenBitsAroundEveryBoundary) {
    check_sizes<Half, u32>(sizes_around({one_tile(), tile(Type::u16, 4), 2 * tile(Type::u16, 4)}));
    const std::vector<std::size_t> sizes{201, tile(Type::u16, 4) + 77};
    check_sizes<std::uint16_t, u32>(sizes);
    check_sizes<std::int16_t, u32>(sizes);
    check_sizes<BFloat, u32>(sizes);
    for (const std::size_t size : sizes)
        check_sort<u32>(device(), random_bits<Half>(random, size), {true, 3, 14});
}

TEST_P(Sorts, InNumPysOrderZerosAndNaNsKeepTheirPlacesAndTheirBits) {
    for (const std::size_t size : {std::size_t{300}, tile(Type::u32, 4) + 99}) {
        for (const bool descending : {false, true}) {
            const SortOptions options{descending, 0, {}, sort_algorithms[descending], FloatOrder::numpy};
            check_sort<u32>(device(), odd_floats<Half>(random, size), options);
            check_sort<u32>(device(), odd_floats<BFloat>(random, size), options);
            check_sort<u32>(device(), odd_floats<float>(random, size), options, {.in_place = true});
            check_sort<u32>(device(), odd_floats<double>(random, size), options);
        }
    }
}

TEST_P(Sorts, RowsAroundEveryBoundary) {
    for (const std::size_t length :
         sizes_around({2, 7, shape({}).short_row, one_tile() / 2, one_tile(), tile(Type::u32, 4)})) {
        const std::size_t size =
            length + one_tile() + below(random, length + 1);  // The last row is cut short.
        const Layout layout = Layout::varied(below(random, 30), size);
        SCOPED_TRACE(testing::Message() << "rows of " << length);
        check_sort<u32>(device(), random_bits<u32>(random, layout.padded(size)),
                        {.descending = size % 2 == 0, .end_bit = u32(effort(9, 32)), .row_length = length},
                        layout, {.indices = length % 2 == 0});
    }
}

TEST_P(Sorts, ShortRowsInEveryNumberOfLanes) {
    for (std::size_t most = dialect::NETWORK_KEYS; most <= shape({}).short_row; most *= 2) {
        for (const std::size_t length : {most / 2 + 1, most}) {
            const std::size_t size = dialect::NETWORK_KEYS * dialect::PRIMITIVE_THREADS + length / 2;
            const Layout layout = Layout::varied(below(random, 30), size);
            const SortOptions options{.descending = length % 2 == 0, .row_length = length};
            SCOPED_TRACE(testing::Message() << "rows of " << length);
            auto keys = random_bits<u32>(random, layout.padded(size));
            for (u32& key : keys) key = key % 3 == 0 ? 0 - key % 2 : key;  // Ties, also with the padding.
            check_sort<void>(device(), keys, options, layout);
            check_sort<u32>(device(), keys, options, layout, {.indices = most % 3 == 1});
            check_sort<void>(device(), odd_floats<Half>(random, size), options, {.in_place = true});
            check_sort<void>(device(), odd_floats<double>(random, size), options);
        }
    }
}

TEST_P(Sorts, SegmentsAroundEveryBoundary) {
    std::vector<std::size_t> lengths = sizes_around({one_tile() / 2, tile(Type::u32, 4)});
    lengths.push_back(effort(2, 20) * tile() + 5);
    for (int i = 0; i < 40; ++i) lengths.push_back(below(random, 300));
    for (const std::size_t turn : {0U, 1U, 2U}) {
        std::shuffle(lengths.begin(), lengths.end(), random);
        std::vector<std::size_t> all = lengths;
        for (int i = 0; i < 900; ++i)
            all.push_back(below(random, 4));  // More in a bundle than a digit counts.
        const SortExtras extras = segments(turn * 100, all, turn == 2);
        const std::size_t size =
            extras.offsets.back() + 50 - 50 * turn;  // It ends after the last, at it, or before.
        const Layout layout = Layout::varied(turn, size);
        check_sort<u32>(device(), random_bits<u32>(random, layout.padded(size)),
                        {.end_bit = u32(effort(9, 32))}, layout, extras);
    }
}

TEST_P(Sorts, SegmentsAndRowsOfOtherTypes) {
    const std::vector<std::size_t> lengths{5, 0, 90, one_tile() + 9, 33};
    const std::size_t size = one_tile() + 200;
    const SortOptions options{.descending = true, .float_order = FloatOrder::numpy};
    check_sort<u64>(device(), odd_floats<Half>(random, size), options, {}, segments(3, lengths, true));
    check_sort<u64>(device(), odd_floats<double>(random, size), options, {}, segments(3, lengths, true));
    const SortOptions rows{.descending = true, .float_order = FloatOrder::numpy, .row_length = 33};
    check_sort<u64>(device(), odd_floats<Half>(random, size), rows, {.in_place = true});
    check_sort<void>(device(), odd_floats<double>(random, size), rows);
    check_sort<u32>(device(), random_bits<u64>(random, size),
                    {.begin_bit = 60, .end_bit = 63, .row_length = 33});
}

// Each is a pipeline of its own, which takes a software driver seconds to build.
TEST_P(Sorts, SegmentsWithTheRemainingSizesOfValue) {
    if (runs_kernels() && device().info().software && !simulated()) GTEST_SKIP() << "too slow to build";
    const std::size_t size = one_tile() + 200;
    const SortExtras extras = segments(0, {100, size - 100});
    check_sort<void>(device(), random_bits<BFloat>(random, size), {}, {}, extras);
    check_sort<u64>(device(), random_bits<std::int16_t>(random, size), {}, {.in_place = true}, extras);
    check_sort<void>(device(), random_bits<u64>(random, size), {}, {}, extras);
    check_sort<u64>(device(), random_bits<double>(random, size), {}, {}, extras);
}

TEST_P(Sorts, OffsetsThatFallSortNothingAndRaiseTheFlag) {
    const auto size = u32(2 * tile());
    const auto keys = random_bits<u32>(random, size);
    SortExtras wild{.offsets = {0, 10, 5, 20}};
    check_sort<u32>(device(), keys, {}, {}, wild);
    for (int i = 0; i < 300; ++i)
        wild.offsets.insert(wild.offsets.end(), {u32(random()), u32(below(random, 99))});
    check_sort<u32>(device(), keys, {}, {.in_place = true}, wild);
    check_sort<u32>(device(), keys, {}, {}, {.offsets = {7}});  // No segments are in order.
    check_sort<u32>(device(), keys, {}, {.on_device = 0}, {.offsets = {0, size}});
}

TEST_P(Sorts, ADeviceCountIsClampedAndFlagged) {
    for (const SortAlgorithm algorithm : sort_algorithms) {
        for (const std::size_t maximum : {std::size_t{0}, std::size_t{50}, tile() + 1}) {
            for (const u32 count : {0U, 7U, UINT32_MAX}) {
                check_sort<u32>(device(), random_bits<u32>(random, maximum), {.algorithm = algorithm},
                                {.on_device = count});
            }
        }
    }
}

TEST_P(Sorts, BadArgumentsAreNamed) {
    const Buffer memory = must(device().allocate(4096));
    const Address at = memory.address();
    Commands commands = must(Commands::create(device()));
    const auto message = [&](const Sort& bad) { return sort(commands, bad, {}).message(); };
    EXPECT_THAT(message({Type::u32, at, at, 10}), HasSubstr("the scratch has 0 bytes"));
    EXPECT_THAT(message({Type::u32, at, at, max_elements + 1}), HasSubstr("the limit is"));
    EXPECT_THAT(message({Type::f64, at + 4, at + 4, 1}), HasSubstr("Sort::keys is not aligned to 8"));
    EXPECT_THAT(message({Type::u32, at, at, 1, 2}), HasSubstr("Sort::value_bytes is 2"));
    EXPECT_THAT(message({Type::u32, at, at, 1, 0, at + 64, at + 64}), HasSubstr("has values"));
    EXPECT_THAT(message({Type::u32, at, at, 1, 4, at + 64}), HasSubstr("Sort::sorted_values is null"));
    EXPECT_THAT(message({Type::u32, at, at + 64, 9, 4, at + 64, at + 128}),
                HasSubstr("overlaps Sort::values"));
    EXPECT_THAT(message({.options = {.end_bit = 33}}), HasSubstr("not a range of a key of 32 bits"));
    EXPECT_THAT(message({.indices = true}), HasSubstr("with indices, Sort::value_bytes is 0"));
    EXPECT_THAT(message({Type::u32, at, at, 1, 4, at + 64, at + 64, {}, true}),
                HasSubstr("both values and indices"));
    EXPECT_THAT(
        message({.key_type = Type::f16, .options = {.begin_bit = 1, .float_order = FloatOrder::numpy}}),
        HasSubstr("only some of their bits"));
    EXPECT_THAT(message({.options = {.row_length = 1}, .segments = Segments{}}),
                HasSubstr("both segments and a row_length"));
    EXPECT_THAT(message({.segments = Segments{}}), HasSubstr("Segments::offsets is null"));
    EXPECT_THAT(message({.keys = at, .sorted_keys = at, .count = 9, .segments = Segments{at + 8, 1}}),
                HasSubstr("Segments::offsets overlaps"));
    EXPECT_THAT(sort(device(), std::vector<u32>(3), std::vector<u32>(2)).message(),
                HasSubstr("the values take 8 bytes"));
    EXPECT_TRUE(commands.run()) << "nothing was recorded";
    EXPECT_TRUE(prepare(device(), Sort{}));
}

ZLANE_ON_EVERY_DEVICE(Sorts);

}  // namespace
}  // namespace zlane::test
