#include "primitives/checks.hpp"
#include "primitives/common/layout.hpp"

namespace zlane::test {
namespace {

using dialect::COMPACT_TILE;
using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

class Compacts : public DeviceTest {
protected:
    Random random{6};
};

TEST_P(Compacts, AroundEveryBoundary) {
    for (const std::size_t size : sizes_around({32, 1024, COMPACT_TILE, effort(3, 130) * COMPACT_TILE})) {
        const Layout layout = Layout::varied(below(random, 30), size);
        check_compact<u32, u8>(device(), random, layout.padded(size), 50, false, layout);
        check_compact<u64, u32>(device(), random, layout.padded(size), 50, false, layout);
        check_compact<u32, u8>(device(), random, size, 50, false, {.unaligned = true});  // It looks back.
    }
}

TEST_P(Compacts, ShortInputsAroundEveryBoundary) {
    for (const std::size_t size :
         sizes_around({dialect::SHORT_COMPACT_TILE, tuning().short_flag_bytes / 4})) {
        check_compact<u32, u32>(device(), random, size, 50, false);
        check_compact<u64, u8>(device(), random, size, 50, false);
    }
    check_compact<u32, u8>(device(), random, tuning().short_flag_bytes, 50, false);
}

TEST_P(Compacts, NoneFewOrAllAsItemsOrIndices) {
    for (const std::size_t percent : {0U, 1U, 100U}) {
        for (const bool indices : {false, true}) {
            for (const bool unaligned : {false, true}) {  // Unaligned flags look back, however few.
                check_compact<u32, u32>(device(), random, 20'000, percent, indices, {.unaligned = unaligned});
                check_compact<u64, u8>(device(), random, 20'000, percent, indices, {.unaligned = unaligned});
            }
        }
    }
}

TEST_P(Compacts, SeveralArraysAroundEveryBoundary) {
    for (const std::size_t size :
         sizes_around({256, 2048, 4096, COMPACT_TILE, effort(3, 130) * COMPACT_TILE})) {
        const Layout layout = Layout::varied(below(random, 30), size);
        const u32 flag_bits = std::array{1U, 8U, 32U}[size % 3];
        check_compact_arrays(device(), random, layout.padded(size), {4, 1, 12}, flag_bits, layout);
    }
}

TEST_P(Compacts, ItemsOfAnySizeInAnyNumberOfArrays) {
    for (const bool unaligned : {false, true}) {
        check_compact_arrays(device(), random, 3000, {2, 8, 16, 24, 4, 20, 1, 48, 4}, 8,
                             {.unaligned = unaligned});
        check_compact_arrays(device(), random, 3000, {8}, 8, {.unaligned = unaligned});
        check_compact_arrays(device(), random, 3001, {4}, 1, {.unaligned = unaligned});
        check_compact_arrays(device(), random, 300, {2048}, 1,
                             {.unaligned = unaligned});  // Tiles of few items.
    }
    check_compact_arrays(device(), random, 5, {300'000}, 8);
}

TEST_P(Compacts, WhatIsKeptMayReplaceTheCountAfterSeveralPasses) {
    const Buffer words = must(device().upload(std::array{3U, 0U, 1U, 1U}));  // The count, and three flags.
    const Buffer output = must(device().allocate(6 * sizeof(u64)));
    std::vector<CompactArray> more;
    for (u64 i = 1; i < 6; ++i) more.push_back({.indices = true, .output = output.address() + 8 * i});
    Commands commands = must(Commands::create(device()));
    const Compact operation{.flags = words.address() + 4,
                            .flag_bytes = 4,
                            .indices = true,
                            .output = output.address(),
                            .count = Count::on_device(words.address(), 3),
                            .kept = words.address(),
                            .more = more.data(),
                            .more_count = more.size()};
    const Buffer scratch = must(device().allocate(must(scratch_bytes(device(), operation))));
    must(compact(commands, operation, scratch));
    std::ranges::fill(more, CompactArray{});  // The commands no longer need these.
    must(commands.submit());
    must(commands.wait());
    std::vector<u64> found(6);
    must(device().download(found, output));
    EXPECT_THAT(found, testing::Each(u64{2} << 32 | 1));
}

TEST_P(Compacts, ADeviceCountIsClampedAndFlagged) {
    for (const u32 count : {0U, 10'000U, 10'001U})
        check_compact<u32, u8>(device(), random, 10'000, 50, false, {.on_device = count});
}

TEST_P(Compacts, HostItemsInOneCall) {
    std::vector<double> items{1.5, 2.5, 3.5, 4.5};
    items.resize(must(compact(device(), items, std::array{false, true, false, true})));
    EXPECT_EQ(items, (std::vector{2.5, 4.5}));
    EXPECT_THAT(compact(device(), items, Data(3)).status().message(), HasSubstr("the flags take 3 bytes"));
}

TEST_P(Compacts, BadArgumentsAreNamed) {
    const Buffer memory = must(device().allocate(4096));
    const Address at = memory.address();
    Commands commands = must(Commands::create(device()));
    const auto message = [&](const Compact& bad) { return compact(commands, bad, {}).message(); };
    EXPECT_THAT(message({at, 2}), HasSubstr("Compact::flag_bytes is 2"));
    EXPECT_THAT(message({at, 1, at + 64, 3}), HasSubstr("Compact::item_bytes is 3"));
    EXPECT_THAT(message({at, 1, 0, 4, false, at + 128, 4}), HasSubstr("Compact::items is null"));
    EXPECT_THAT(message({at, 1, at + 64, 4, false, at + 64, 4}), HasSubstr("overlaps Compact::items"));
    EXPECT_THAT(message({at, 1, at + 64, 4, false, at + 128, 4, at + 1}),
                HasSubstr("Compact::kept is not aligned"));
    EXPECT_THAT(message({.flag_bytes = 4, .bit_flags = true}), HasSubstr("with bit flags"));
    EXPECT_THAT(message({.item_bytes = 12, .indices = true}), HasSubstr("Compact::item_bytes is 12"));
    const std::array<CompactArray, 2> more{{{at + 256, 4, false, at + 128}, {.item_bytes = 0}}};
    EXPECT_THAT(message({.more_count = 1}), HasSubstr("Compact::more is null"));
    EXPECT_THAT(message({.more = more.data(), .more_count = 2}),
                HasSubstr("Compact::more[1].item_bytes is 0"));
    EXPECT_THAT(message({at, 1, at + 64, 4, false, at + 128, 4, 0, false, more.data(), 1}),
                HasSubstr("Compact::output overlaps Compact::more[0].output"));
    EXPECT_THAT(message({.count = max_elements + 1}), HasSubstr("the limit is"));
    if (runs_kernels()) {
        EXPECT_THAT(message({}), HasSubstr("the scratch has 0 bytes"));
    }
    EXPECT_TRUE(prepare(device(), Compact{}));
}

ZLANE_ON_EVERY_DEVICE(Compacts);

}  // namespace
}  // namespace zlane::test
