// Frames that a wave starts, a group goes on with, and the chase finishes. With a `hand_over_bytes` of 0,
// as on WebGPU, a wave keeps its frame.
#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/samples.hpp"
#include "zstd/layout.hpp"

namespace zlane::test {
namespace {

class Stragglers : public DeviceTest {
protected:
    /// Three frames of 64 to 128 KiB start on waves, which hand over at 32 KiB. The last group to be at work
    /// hands over too, if 16 KiB are left.
    void expect_three(const Data& frame, const Data& content, test::Setup setup = {}) {
        if (device().info().kind != DeviceKind::cpu) setup.strategy = Strategy::handed_over;
        for (const Outcome& outcome : run_batch(device(), std::vector(3, Job{frame, content.size()}), setup))
            EXPECT_TRUE(decoded_to(outcome, content));
    }

    Random random{31};
};

TEST_P(Stragglers, AreHandedOverWithinABlock) {
    for (const std::size_t size : {std::size_t{64 << 10}, std::size_t{77'777}}) {
        const Data content = sample_content(random, size);
        expect_three(compress(content), content);
    }
}

TEST_P(Stragglers, AreHandedOverAtAndBetweenTheEndsOfBlocks) {
    const Data content = sample_content(random, 80'000);
    for (const std::size_t flush_every : {4096U, 700U})
        expect_three(compress(content, {.flush_every = flush_every}), content);
}

TEST_P(Stragglers, KeepTheirDictionary) {
    const Data dictionary = sample_content(random, 30'000);
    const Data content = sample_content(random, 50'000) + dictionary;
    expect_three(compress(content, {.dictionary = dictionary}), content,
                 {.options = {.dictionaries = must(Dictionaries::create_one(device(), dictionary))}});
}

TEST_P(Stragglers, StayWithTheirGroupIfTheChaseHasNoRoom) {
    const Data content = sample_content(random, 120'000);
    const Data frame = compress(content);
    Limits limits = measure(frame) + measure(frame) + measure(frame);
    limits.largest_output = dialect::MIN_CHASED_BYTES;
    expect_three(frame, content, {.limits = limits});
}

TEST_P(Stragglers, FailInWhateverPartIsBad) {
    if (device().info().kind == DeviceKind::cpu) GTEST_SKIP() << "cpu hands nothing over";
    const auto status_of = [&](const Data& frame) {
        const auto outcomes =
            run_batch(device(), std::vector(3, Job{frame, 100'000}), {Strategy::handed_over});
        for (const Outcome& outcome : outcomes) EXPECT_EQ(outcome.result.status, outcomes[0].result.status);
        return outcomes[0].result.status;
    };
    for (const std::uint32_t position : {100U, 33'000U, 90'000U}) {
        FrameBuilder frame;
        frame.rle(1, position).sequences({}, {{0, 3, position + 1 + 3}}).rle(2, 95'000 - position);
        EXPECT_EQ(status_of(frame.finish()), Code::corrupt) << position;
    }
    Data frame = compress(sample_content(random, 70'000));
    frame.back() ^= 1;
    EXPECT_EQ(status_of(frame), Code::checksum_mismatch);
}

ZLANE_ON_EVERY_DEVICE(Stragglers);

}  // namespace
}  // namespace zlane::test
