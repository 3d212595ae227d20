// The asset loader's estimates, on a make-believe device whose times are multiples of the model's.
#include "loader/assets/pace.hpp"

#include "support/frames.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

class Pacing : public testing::Test {
protected:
    /// Loads one small asset in a frame that takes so many times as long as the model says, or is not timed
    /// if that is 0. Returns the multiple that the loader had expected.
    double paced_frame(double slowdown) {
        must(loader.submit({Source::host(small), memory}));
        const AssetWork work = run(loader, {});
        EXPECT_EQ(must(loader.finish(work, slowdown * small_seconds)).size(), 1U);
        return work.expected_seconds / small_seconds;
    }

    AssetWork run(AssetLoader& of, const FrameBudget& budget) {
        of.wait_for_reading();
        Commands commands = must(Commands::create(cpu));
        const AssetWork work = must(of.record(commands, budget));
        must(commands.run());
        return work;
    }

    const Device cpu = must(Device::open("cpu"));
    const Buffer memory = must(cpu.allocate(4 << 20));
    AssetLoader loader = must(AssetLoader::create(cpu, {2 << 20}));
    const Data small = FrameBuilder().rle(1, 100).finish();
    const double small_seconds = loading::modelled_seconds(
        {.blocks = 1, .input = small.size(), .likely_content = 100, .longest_walk = 1});
};

TEST_F(Pacing, AllowsForAnIdleGpuFromTheFirstFrame) {
    for (const double slowdown : {5.5, 5.0, 3.0, 1.0}) EXPECT_GE(paced_frame(slowdown), slowdown);
}

TEST_F(Pacing, TrustsAFastDeviceSoonButNotAfterOneFrame) {
    paced_frame(1);
    EXPECT_GE(paced_frame(1), 4);
    for (int frame = 0; frame < 6; ++frame) paced_frame(1);
    EXPECT_NEAR(paced_frame(1), 1.05, 0.001);
}

TEST_F(Pacing, SettlesAtHalfSpeedWithoutTimings) {
    for (int frame = 0; frame < 5; ++frame) EXPECT_GT(paced_frame(0), 2);
    for (int frame = 0; frame < 5; ++frame) EXPECT_NEAR(paced_frame(0), 2, 0.001);
}

/// One frame in 50 is slow, so a loader that has forgotten the last would miss the 99th percentile.
TEST_F(Pacing, RemembersARareSlowFrameButNotForever) {
    for (int frame = 0; frame <= 300; ++frame) {
        const double slowdown = frame % 50 == 0 ? 1.5 : 1;
        EXPECT_GE(paced_frame(slowdown), slowdown) << frame;
    }
    for (int frame = 0; frame < 128; ++frame) paced_frame(1);
    EXPECT_NEAR(paced_frame(1), 1.05, 0.001);
}

TEST_F(Pacing, CountsUnshufflingWhereItHappens) {
    constexpr std::uint32_t blocks = 4, block_bytes = 100'000;
    FrameBuilder builder(20, blocks * block_bytes);
    for (std::uint32_t block = 0; block < blocks; ++block) builder.rle(1, block_bytes);
    const Data input = builder.finish();
    const auto estimates = [&](Shuffle shuffle, std::uint64_t content_bytes) {
        AssetLoader fresh = must(AssetLoader::create(cpu, {8 << 20}));
        must(fresh.submit({Source::host(input), memory, 0, shuffle}));
        std::vector<double> seconds;
        while (fresh.pending() != 0) {
            const AssetWork work = run(fresh, {1, content_bytes});
            seconds.push_back(work.expected_seconds);
            must(fresh.finish(work));
        }
        return seconds;
    };
    EXPECT_GT(estimates(Shuffle::bc1, UINT64_MAX).at(0), estimates(Shuffle::none, UINT64_MAX).at(0));
    const auto plain = estimates(Shuffle::none, 2 * block_bytes),
               shuffled = estimates(Shuffle::bc1, 2 * block_bytes);
    EXPECT_EQ(shuffled.at(0), plain.at(0));
    EXPECT_GT(shuffled.at(1), plain.at(1));
}

/// One block's time is above this budget, and its unshuffling more so.
TEST_F(Pacing, ALastBlockIsRecordedWhateverItsUnshufflingCosts) {
    constexpr std::uint32_t blocks = 1024, block_bytes = 128 << 10;
    FrameBuilder builder(20, blocks * block_bytes);
    for (std::uint32_t block = 0; block < blocks; ++block) builder.rle(1, block_bytes);
    const Data input = builder.finish();
    const Buffer large = must(cpu.allocate(blocks * block_bytes));
    must(loader.submit({Source::host(input), large, 0, Shuffle::bc1}));
    loader.wait_for_reading();
    Commands never_run = must(Commands::create(cpu));
    std::uint64_t content = 0;
    for (AssetWork work; (work = must(loader.record(never_run, {0}))).number != 0;) {
        ASSERT_NE(work.content_bytes, 0U) << "stuck after " << content;
        content += work.content_bytes;
    }
    EXPECT_EQ(content, large.size());
}

}  // namespace
}  // namespace zlane::test
