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
    EXPECT_THAT(message({.count = max_elements + 1}), HasSubstr("the limit is"));
    if (runs_kernels()) {
        EXPECT_THAT(message({}), HasSubstr("the scratch has 0 bytes"));
    }
    EXPECT_TRUE(prepare(device(), Compact{}));
}

ZLANE_ON_EVERY_DEVICE(Compacts);

}  // namespace
}  // namespace zlane::test
