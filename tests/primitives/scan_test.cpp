#include "primitives/checks.hpp"
#include "primitives/common/layout.hpp"

namespace zlane::test {
namespace {

using dialect::LEVEL_TILE;
using dialect::SCAN_TILE_BYTES;

constexpr std::array scan_algorithms{ScanAlgorithm::single_pass, ScanAlgorithm::reduce_then_scan,
                                     ScanAlgorithm::multi_level};

class Scans : public DeviceTest {
protected:
    /// Integers wrap many times. Floats are small whole numbers.
    template <class T>
    std::vector<T> input(std::size_t size) {
        if constexpr (std::is_integral_v<T>) return random_bits<T>(random, size);
        std::vector<T> values(size);
        for (T& value : values) value = T(below(random, 9)) - 4;
        return values;
    }

    template <class T>
    void check_boundaries() {
        constexpr std::size_t tile = SCAN_TILE_BYTES / sizeof(T);
        std::size_t turn = 0;
        for (const ScanAlgorithm algorithm : scan_algorithms) {
            for (const std::size_t size :
                 sizes_around({4, 128, LEVEL_TILE, tile, 2 * tile, effort(5, 130) * tile})) {
                SCOPED_TRACE(testing::Message() << "algorithm " << int(algorithm) << ", turn " << ++turn);
                const Layout layout = Layout::varied(turn, size);
                check_scan(device(), input<T>(layout.padded(size)), {below(random, 2) == 0, algorithm},
                           layout);
            }
            ++turn;
        }
    }

    /// Values that drift outwards, so that the minimum and the maximum change in every tile. A float may be
    /// NaN.
    template <class T>
    std::vector<T> spreading(std::size_t size) {
        const double middle = std::is_signed_v<T> ? 0.5 : double(std::numeric_limits<T>::max()) / 2;
        const double step = sizeof(T) == 8 ? 1e9 : 100;
        std::vector<T> values(size);
        for (std::size_t i = 0; i < size; ++i)
            values[i] = T(middle + step * (double(below(random, 2 * i + 9)) - double(i)));
        if (std::is_floating_point_v<T> && size != 0 && below(random, 3) == 0)
            values[below(random, size)] = T(size % 2 == 0 ? std::numeric_limits<T>::quiet_NaN()
                                                          : 0 - std::numeric_limits<T>::quiet_NaN());
        return values;
    }

    template <class T>
    void check_extremes(const std::vector<std::size_t>& sizes) {
        for (const std::size_t size : sizes) {
            for (const ScanAlgorithm algorithm : scan_algorithms) {
                const Layout layout = Layout::varied(below(random, 30), size);
                const Operator op = below(random, 2) == 0 ? Operator::min : Operator::max;
                const std::vector<T> values = spreading<T>(layout.padded(size));
                check_scan(device(), values, {below(random, 2) == 0, algorithm, op}, layout);
                check_reduce(device(), values, op, layout);
            }
        }
    }

    Random random{3};
};

TEST_P(Scans, Unsigned32AroundEveryBoundary) { check_boundaries<std::uint32_t>(); }
TEST_P(Scans, Unsigned64AroundEveryBoundary) { check_boundaries<std::uint64_t>(); }
TEST_P(Scans, FloatsAroundEveryBoundary) { check_boundaries<float>(); }

TEST_P(Scans, ShortInputsAroundEveryBoundary) {
    const std::size_t most = tuning().short_scan_bytes;
    for (const std::size_t size :
         sizes_around({SCAN_TILE_BYTES / 8, SCAN_TILE_BYTES / 4, 20 * 1024, most / 8, most / 4})) {
        check_scan(device(), input<std::uint32_t>(size), {size % 2 == 0});
        check_scan(device(), input<std::uint64_t>(size), {size % 2 == 1});
    }
}

TEST_P(Scans, MinimaAndMaximaAroundEveryBoundary) {
    constexpr std::size_t tile = SCAN_TILE_BYTES / 4;
    check_extremes<float>(sizes_around({LEVEL_TILE, tile, effort(2, 70) * tile}));
    check_extremes<std::int64_t>(sizes_around({LEVEL_TILE, tile / 2, effort(1, 70) * tile}));
    check_extremes<std::uint32_t>({0, tile + 9});
    check_extremes<std::int32_t>({0, tile + 9});
    check_extremes<std::uint64_t>({0, tile + 9});
    check_extremes<double>({0, tile + 9});
}

TEST_P(Scans, SumsAloneAroundEveryBoundary) {
    for (const std::size_t size :
         sizes_around({SCAN_TILE_BYTES / 8, SCAN_TILE_BYTES / 4, effort(1, 40) * SCAN_TILE_BYTES})) {
        const Layout layout = Layout::varied(below(random, 30), size);
        check_reduce(device(), input<std::int32_t>(layout.padded(size)), Operator::sum, layout);
        check_reduce(device(), input<std::uint64_t>(layout.padded(size)), Operator::sum, layout);
        check_reduce(device(), input<float>(layout.padded(size)), Operator::sum, layout);
    }
}

TEST_P(Scans, AReductionOfHostValuesOrOfBadArguments) {
    const std::vector values{3.5, -2.0, 8.25};
    EXPECT_EQ(must(reduce(device(), values, Operator::min)), -2.0);
    EXPECT_THAT(reduce(device(), values).status().message(), HasSubstr("not f64, for a sum"));
    EXPECT_THAT(reduce(device(), std::vector<std::int16_t>(3)).status().message(), HasSubstr("and not 16"));
    EXPECT_THAT(reduce(device(), Reduce{}).message(), HasSubstr("Reduce::result is null"));
    EXPECT_TRUE(prepare(device(), Reduce{}));
}

TEST_P(Scans, SignedIntegers) {
    check_scan(device(), input<std::int32_t>(20'000), {});
    check_scan(device(), input<std::int64_t>(20'000), {true});
}

TEST_P(Scans, AroundTheThirdLevel) {
    constexpr std::size_t boundary = std::size_t{LEVEL_TILE} * LEVEL_TILE;
    const auto values = input<std::uint32_t>(boundary + 1);
    for (std::size_t size = effort(boundary + 1, boundary - 1); size <= boundary + 1; ++size) {
        check_scan(device(), values, {false, ScanAlgorithm::multi_level}, {.on_device = size});
    }
    check_scan(device(), std::vector(values.begin(), values.begin() + std::ptrdiff_t(effort(5, boundary))),
               {true, ScanAlgorithm::multi_level});
}

TEST_P(Scans, TileSumsThatFillMoreThanATile) {
    if (simulated()) GTEST_SKIP() << "16 million elements are too many to simulate";
    constexpr std::size_t tile = SCAN_TILE_BYTES / 8;
    check_scan(device(), input<std::uint64_t>(tile * tile + 1), {false, ScanAlgorithm::reduce_then_scan},
               {true});
}

TEST_P(Scans, ADeviceCountIsClampedAndFlagged) {
    for (const ScanAlgorithm algorithm : scan_algorithms) {
        for (const std::size_t maximum : {0U, 100U, 20'000U}) {
            for (const std::uint32_t count : {0U, 3U, 20'001U, UINT32_MAX}) {
                check_scan(device(), input<std::uint32_t>(maximum), {false, algorithm}, {.on_device = count});
            }
        }
    }
}

TEST_P(Scans, FloatsAreCloseAndRepeatable) {
    std::vector<float> values(effort(40'000, 2'000'000));
    for (float& value : values) value = float(random()) * 1e-9F;
    std::vector<double> exact(values.size());
    std::inclusive_scan(values.begin(), values.end(), exact.begin(), std::plus(), 0.0);

    std::vector<float> first = values;
    must(scan(device(), first));
    for (std::size_t i = 0; i < values.size(); ++i) ASSERT_NEAR(first[i], exact[i], exact[i] * 1e-5) << i;
    for (int run = 0; run < 3; ++run) {
        std::vector<float> again = values;
        must(scan(device(), again));
        EXPECT_TRUE(again == first);
    }
}

TEST_P(Scans, BadArgumentsAreNamed) {
    const Buffer memory = must(device().allocate(1 << 20));
    const Address at = memory.address();
    Commands commands = must(Commands::create(device()));
    const auto message = [&](const Scan& bad) {
        return scan(commands, bad, memory.span().subspan(0, 128)).message();
    };
    EXPECT_THAT(message({Type::f64, at, at, 1}), HasSubstr("not f64"));
    EXPECT_THAT(message({Type::u32, at, at, max_elements + 1}), HasSubstr("the limit is 2147483648"));
    EXPECT_THAT(message({Type::u64, at + 4, at + 64, 1}), HasSubstr("Scan::input is not aligned to 8"));
    EXPECT_THAT(message({Type::u32, at, 0, 1}), HasSubstr("Scan::output is null"));
    EXPECT_THAT(message({Type::u32, at, at + 4, 2}), HasSubstr("overlaps"));
    EXPECT_THAT(message({Type::u32, at, at, 1, at + 2}), HasSubstr("Scan::total is not aligned"));
    EXPECT_THAT(message({Type::u32, at, at, Count::on_device(at + 1, 1)}),
                HasSubstr("Scan::count is not aligned"));
    if (runs_kernels()) {
        EXPECT_THAT(message({Type::u32, at, at, 100'000}), HasSubstr("the scratch has 128 bytes"));
    }
    EXPECT_TRUE(commands.run()) << "nothing was recorded";
    EXPECT_TRUE(prepare(device(), Scan{}));
    EXPECT_TRUE(scan(device(), Scan{})) << "no elements need no addresses";
}

ZLANE_ON_EVERY_DEVICE(Scans);

}  // namespace
}  // namespace zlane::test
