// Simulated devices with the limits and faults that real ones have.
#include "primitives/runs_checks.hpp"
#include "simulator/simulator.hpp"

namespace zlane::test {
namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

void check_everything(const simulator::Config& config, const Layout& layout) {
    constexpr std::size_t size = 45'000;
    const Device device = simulator::open(config);
    Random random(config.seed);
    for (const auto algorithm : {ScanAlgorithm::automatic, ScanAlgorithm::single_pass,
                                 ScanAlgorithm::reduce_then_scan, ScanAlgorithm::multi_level}) {
        check_scan(device, random_bits<u32>(random, size), {false, algorithm}, layout);
        check_scan(device, random_bits<u64>(random, size), {true, algorithm}, layout);
    }
    check_compact<u32, std::uint8_t>(device, random, size, 40, false, layout);
    check_compact<u32, std::uint8_t>(device, random, size, 40, false, {.unaligned = true});  // Looks back.
    check_sort<u32>(device, random_bits<u32>(random, size), {false, 0, 16, SortAlgorithm::one_sweep}, layout);
    check_sort<void>(device, random_bits<u32>(random, size),
                     {false, 8, 16, SortAlgorithm::count_then_scatter}, layout);
    check_scan(device, random_bits<std::int32_t>(random, size), {.op = Operator::min}, layout);
    check_reduce(device, random_bits<u32>(random, size), Operator::sum, layout);
    check_compact_arrays(device, random, size, {4, 12}, 1, layout);
    check_runs<u32>(device, in_runs(random, random_bits<u32>(random, size), 3000), {}, layout);
    check_sort<u32>(device, random_bits<u32>(random, size), {.end_bit = 8}, layout,
                    {.offsets = {0, 9, 20'000, 20'500, 30'000}});

    const Buffer buffer = must(device.allocate(4 * size));
    must(fill(device, {buffer, 7, 1, 0, buffer.size()}));
    Data found(buffer.size());
    must(device.download(found, buffer));
    EXPECT_TRUE(found == Data(buffer.size(), 7));
}

TEST(OddDevice, EverythingFinishesWhileAGroupIsHeldBack) {
    for (const u32 wave_size : {8U, 64U}) {
        const simulator::Config config{.wave_size = wave_size, .forward_progress = false, .hold_back = true};
        check_everything(config, {});
        check_everything(config, {.in_place = true, .on_device = 40'000});
    }
}

TEST(OddDevice, HoldingBackDoesStopThePathsThatWait) {
    const Device device = simulator::open({.forward_progress = true, .hold_back = true});
    std::vector<u32> values(30'000);
    EXPECT_THAT(sort(device, values).message(), HasSubstr("held back"));
    EXPECT_THAT(scan(device, values).message(), HasSubstr("held back"));
}

// Lanes stall one by one, so a tile's bins are published in part, and threads give up at different tiles.
TEST(OddDevice, OneSweepCountsTheTilesOfGroupsThatStall) {
    simulator::Config config{.resident_groups = 5, .forward_progress = false, .stall_odds = 100};
    config.tuning.sort_words = 4;  // Many tiles from few keys.
    config.tuning.patience = 3;
    const SortOptions options{.descending = true, .begin_bit = 16, .algorithm = SortAlgorithm::one_sweep};
    for (const u32 wave_size : {8U, 32U}) {
        config.wave_size = config.seed = wave_size;
        const Device device = simulator::open(config);
        Random random(config.seed);
        check_sort<u32>(device, random_bits<float>(random, 200 * wave_size), options, {.in_place = true});
        check_sort<u32>(device, random_bits<u64>(random, 150 * wave_size), {.begin_bit = 48});  // Joined.
        check_sort<u32>(device, odd_floats<Half>(random, 200 * wave_size),
                        {.algorithm = SortAlgorithm::one_sweep, .float_order = FloatOrder::numpy});
        check_sort<void>(device, random_bits<std::int64_t>(random, 150 * wave_size),
                         {.begin_bit = 56, .algorithm = SortAlgorithm::one_sweep});
    }

    config.forward_progress = true;
    std::vector<u32> keys(6400);
    EXPECT_THAT(sort(simulator::open(config), keys, options).message(), HasSubstr("held back"));
}

TEST(OddDevice, OneSweepIsTheDefaultWithoutForwardProgressToo) {
    const Device device = simulator::open({.forward_progress = false});
    const auto scratch_for = [&](SortAlgorithm algorithm) {
        return must(scratch_bytes(device, Sort{.count = 100'000, .options = {.algorithm = algorithm}}));
    };
    ASSERT_NE(scratch_for(SortAlgorithm::one_sweep), scratch_for(SortAlgorithm::count_then_scatter));
    EXPECT_EQ(scratch_for(SortAlgorithm::automatic), scratch_for(SortAlgorithm::one_sweep));
}

TEST(OddDevice, MoreTilesThanADispatchAllows) {
    check_everything({.wave_size = 16, .max_groups = 2}, {});
    check_everything({.wave_size = 16, .max_groups = 2}, {.on_device = 44'000});
}

TEST(OddDevice, AFixedGridLoopsOverADeviceCount) {
    check_everything({.indirect = false}, {.on_device = 44'000});
}

TEST(OddDevice, WithoutWavesScanAndFillWorkAndTheRestSayWhy) {
    const Device device = simulator::open({.waves = false});
    Random random(1);
    check_scan(device, random_bits<u32>(random, 5000), {}, {.on_device = 4000});
    check_scan(device, random_bits<u64>(random, 5), {});
    check_scan(device, random_bits<std::int64_t>(random, 5000), {.op = Operator::min});
    check_reduce(device, random_bits<std::int32_t>(random, 5000), Operator::max, {.on_device = 4000});
    const Buffer buffer = must(device.allocate(100));
    EXPECT_TRUE(fill(device, {buffer, 0, 1, 0, 100}));
    EXPECT_THAT(sort(device, std::vector<u32>(5)).message(), HasSubstr("sort cannot run"));
    EXPECT_THAT(compact(device, Compact{}).message(), HasSubstr("compact cannot run"));
    EXPECT_THAT(runs(device, Runs{}).message(), HasSubstr("runs cannot run"));
    EXPECT_THAT(decompress(device, {}).status().message(), HasSubstr("decode cannot run"));
}

TEST(OddDevice, AnIndirectDispatchNeedsScratchThatNamesItsBuffer) {
    const Device device = simulator::open({});
    const Buffer memory = must(device.allocate(4096));
    Commands commands = must(Commands::create(device));
    const Scan operation{.count = Count::on_device(memory.address(), 0)};
    EXPECT_THAT(scan(commands, operation, {memory.address(), memory.size()}).message(),
                HasSubstr("VkBuffer"));
}

}  // namespace
}  // namespace zlane::test
