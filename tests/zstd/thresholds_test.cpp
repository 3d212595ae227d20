// Which frames are executed by a wave, by a group or by a chase.
#include <map>

#include "support/batch.hpp"
#include "support/samples.hpp"
#include "zstd/layout.hpp"

namespace zlane::test {
namespace {

/// How many frames have each size, which is a power of two.
using FrameCounts = std::map<std::uint64_t, std::uint32_t>;

/// The strategy for each of the sizes, from the smallest up.
std::vector<Strategy> choices_for(const FrameCounts& frames, const zstd::Tuning& tuning) {
    const auto segments = [](std::uint64_t bytes) { return std::uint32_t(bytes / dialect::SEGMENT_BYTES); };
    dialect::Counters counters{};
    for (const auto& [bytes, count] : frames)
        counters.class_segments[dialect::floor_log2(segments(bytes))] = segments(bytes) * count;
    dialect::DecodeArgs args{};
    args.counters = dialect::CountersPointer(dialect::address_of(&counters));
    args.wave_cost = tuning.wave_cost;
    args.group_cost = tuning.group_cost;
    const auto [chased, grouped] = dialect::find_thresholds(args, detail::nvidia_tuning.in_order_speedup);

    std::vector<Strategy> choices;
    for (const auto& [bytes, count] : frames) {
        const std::uint32_t size_class = dialect::floor_log2(segments(bytes));
        choices.push_back(size_class >= chased    ? Strategy::chased
                          : size_class >= grouped ? Strategy::by_groups
                                                  : Strategy::by_waves);
    }
    return choices;
}

TEST(Thresholds, FewLargeFramesAreChasedAndManySmallOnesAreNot) {
    const zstd::Tuning h100{.wave_cost = 528, .group_cost = 176};
    EXPECT_EQ(choices_for({{64 << 10, 16384}}, h100), std::vector{Strategy::by_waves});
    EXPECT_EQ(choices_for({{1 << 20, 1024}}, h100), std::vector{Strategy::by_groups});
    EXPECT_EQ(choices_for({{16 << 20, 64}}, h100), std::vector{Strategy::chased});
    EXPECT_EQ(choices_for({{64 << 10, 16384}, {256 << 20, 1}}, h100),
              (std::vector{Strategy::by_waves, Strategy::chased}));
}

/// The rest of the suite counts on this to reach every executor.
TEST(Thresholds, CostsCanForceEachStrategy) {
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
        FrameCounts frames;
        for (std::size_t sizes = 1 + below(random, 4); sizes != 0; --sizes)
            frames[std::uint64_t{dialect::MIN_CHASED_BYTES} << below(random, 16)] = 1U << below(random, 10);
        for (const Strategy strategy : {Strategy::by_waves, Strategy::by_groups, Strategy::chased})
            ASSERT_EQ(choices_for(frames, tuning_of(strategy, {})), std::vector(frames.size(), strategy));
    }
    EXPECT_EQ(choices_for({{128 << 10, 3}}, tuning_of(Strategy::handed_over, {})),
              std::vector{Strategy::by_waves});
}

}  // namespace
}  // namespace zlane::test
