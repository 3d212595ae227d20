#include <cmath>
#include <limits>

#include "primitives/checks.hpp"
#include "primitives/sort/recorder.hpp"
#include "runtime/access.hpp"

namespace zlane::test {
namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

constexpr std::array sort_algorithms{SortAlgorithm::one_sweep, SortAlgorithm::count_then_scatter};

class Sorts : public DeviceTest {
protected:
    std::size_t tile(Type key = Type::u32, u32 value_bytes = 0) {
        return detail::sort_tile_size(detail::Access::backend(device()),
                                      {.key_type = key, .value_bytes = value_bytes});
    }
    std::size_t one_tile() { return detail::one_tile_limit(detail::Access::backend(device())); }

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
    check_sizes<u64, u64>(sizes_around({one_tile(), tile(Type::u64), 2 * tile(Type::u64)}));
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
    EXPECT_THAT(sort(device(), std::vector<u32>(3), std::vector<u32>(2)).message(),
                HasSubstr("the values take 8 bytes"));
    EXPECT_TRUE(commands.run()) << "nothing was recorded";
    EXPECT_TRUE(prepare(device(), Sort{}));
}

ZLANE_ON_EVERY_DEVICE(Sorts);

}  // namespace
}  // namespace zlane::test
