// The contract of decode(): limits, admission, replay, counts on the device, and bad arguments.
#include <gmock/gmock.h>

#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

using testing::HasSubstr;

class Recorded : public DeviceTest {
protected:
    Random random{5};
    const Data content = sample_content(random, 3000);
    const Data frame = compress(content, {.flush_every = 1000});
};

TEST_P(Recorded, TooSmallAnOutputLearnsTheExactSize) {
    const Data unsized = compress(content, {.content_size = false});
    const auto outcomes =
        run_batch(device(), {{frame, content.size() - 1}, {unsized, 0}, {frame, content.size()}});
    for (const std::size_t i : {0U, 1U}) {
        EXPECT_EQ(outcomes[i].result.status, Code::output_too_small);
        EXPECT_EQ(outcomes[i].result.size, content.size());
    }
    EXPECT_TRUE(decoded_to(outcomes[2], content));
}

TEST_P(Recorded, DefaultLimitsAdmitOrdinaryData) {
    const Data large = sample_content(random, effort(20'000, 2'000'000));
    const Data input = compress(large);
    const Limits limits{1, input.size(), large.size()};
    EXPECT_TRUE(decoded_to(run_batch(device(), {{input, large.size()}}, {.limits = limits})[0], large));
}

TEST_P(Recorded, OutputBeyondTheLimitIsStillRight) {
    const Data large = sample_content(random, 20'000);
    const std::vector<Job> jobs(3, {compress(large), large.size()});
    Limits limits = measure(jobs[0].input + jobs[1].input + jobs[2].input);
    limits.items = 3;
    limits.output_bytes = 25'000;
    for (const Outcome& outcome : run_batch(device(), jobs, {strategies_of(device()).back(), {}, limits})) {
        EXPECT_TRUE(decoded_to(outcome, large));
    }
}

TEST_P(Recorded, SmallItemsNeedLessScratch) {
    if (!runs_kernels()) GTEST_SKIP() << "cpu chases nothing";
    const auto scratch = [&](std::optional<std::uint64_t> largest) {
        return must(decode_scratch_bytes(
            device(),
            {.items = 1 << 14, .input_bytes = 1 << 28, .output_bytes = 1 << 30, .largest_output = largest}));
    };
    EXPECT_LT(scratch(4 << 10), scratch(64 << 10));
    EXPECT_LT(scratch(64 << 10), scratch(std::nullopt));
    EXPECT_EQ(scratch(1 << 30), scratch(std::nullopt));
    EXPECT_EQ(scratch(UINT64_MAX), scratch(std::nullopt));
}

TEST_P(Recorded, TheLargestOutputCannotChangeAResult) {
    const Data large = sample_content(random, effort(40'000, 6'000'000));
    const std::vector<Job> jobs{{frame, content.size()}, {compress(large), large.size()}};
    Limits limits = measure(jobs[0].input) + measure(jobs[1].input);
    for (const std::size_t largest : {std::size_t{0}, std::size_t{16 << 10}, large.size()}) {
        limits.largest_output = largest;
        const auto outcomes = run_batch(device(), jobs, {.limits = limits});
        EXPECT_TRUE(decoded_to(outcomes[0], content)) << largest;
        EXPECT_TRUE(decoded_to(outcomes[1], large)) << largest;
    }
}

TEST(Limits, ASumOfMeasuresKnowsItsLargestItem) {
    EXPECT_EQ((Limits() + measure(compress(Data(700))) + measure(compress(Data(300)))).largest_output, 700U);
}

TEST(Limits, ASumHasTheLargerLargestOutput) {
    const Limits stated{.items = 10, .output_bytes = 1000, .largest_output = 200};
    const Limits unstated{.items = 2, .output_bytes = 500};
    EXPECT_EQ((stated + stated).largest_output, 200U);
    EXPECT_EQ((Limits{} + stated).largest_output, 200U);
    EXPECT_EQ((stated + unstated).largest_output, 500U);
    EXPECT_EQ((unstated + unstated).largest_output, std::nullopt);
}

TEST_P(Recorded, ItemsAreAdmittedInOrderAndTwoRoundsAdmitAll) {
    if (!runs_kernels()) GTEST_SKIP() << "cpu admits every item";
    const std::vector<Job> jobs(8, {frame, content.size()});
    Limits limits = measure(frame) + measure(frame);
    limits.items = jobs.size();
    for (int trial = 0; trial < 3; ++trial) {
        const auto outcomes = run_batch(device(), jobs, {.limits = limits});
        const auto refused = std::find_if(outcomes.begin(), outcomes.end(), [](const Outcome& outcome) {
            return outcome.result.status != Code::ok;
        });
        EXPECT_GE(refused - outcomes.begin(), 2);
        EXPECT_EQ(refused == outcomes.end(), trial == 2);
        std::for_each(outcomes.begin(), refused,
                      [&](const Outcome& early) { EXPECT_TRUE(decoded_to(early, content)); });
        std::for_each(refused, outcomes.end(),
                      [](const Outcome& late) { EXPECT_EQ(late.result.status, Code::scratch_too_small); });
        limits = enlarge(limits, outcomes.back().result);
    }
}

TEST_P(Recorded, OneRecordingServesNewDataAndNewCounts) {
    constexpr std::size_t slots = 3;
    constexpr std::size_t room = 4000;
    const Limits limits{slots, slots * room, slots * room};
    const Buffer inputs = must(device().allocate(slots * room));
    const Buffer outputs = must(device().allocate(slots * room));
    const Buffer items = must(device().allocate(slots * sizeof(Item)));
    const Buffer results = must(device().allocate((slots + 1) * sizeof(ItemResult)));
    const Buffer count = must(device().allocate(4));
    const Buffer scratch = must(device().allocate(must(decode_scratch_bytes(device(), limits))));
    Commands commands = must(Commands::create(device()));
    must(decode(commands, {items.address(), results.address(), Count::on_device(count.address(), slots)},
                limits, scratch));

    for (const std::uint32_t wanted : {2U, 0U, 1000U, 1U}) {
        std::vector<Data> contents;
        std::vector<Item> list;
        for (std::size_t at = 0; at < slots * room; at += room) {
            contents.push_back(sample_content(random, below(random, 3000)));
            const Data input = compress(contents.back());
            must(device().upload(inputs.span().subspan(at), input));
            list.push_back({inputs.address() + at, input.size(), outputs.address() + at, room});
        }
        std::vector<ItemResult> found(slots + 1, {Code::device_error});
        must(device().upload(results, found));
        must(device().upload(items, list));
        must(device().upload(count, {&wanted, sizeof wanted}));
        must(commands.run());
        must(device().download(found, results));
        for (std::size_t i = 0; i <= slots; ++i) {
            if (i >= std::min<std::size_t>(wanted, slots)) {
                EXPECT_EQ(found[i].status, Code::device_error) << "a result past the count was written";
                continue;
            }
            Outcome outcome{found[i], Data(contents[i].size())};
            must(device().download(outcome.content, outputs.span().subspan(i * room)));
            EXPECT_TRUE(decoded_to(outcome, contents[i]));
        }
    }
}

TEST_P(Recorded, BadArgumentsAreNamedAndRecordNothing) {
    const Limits limits = measure(frame);
    const std::uint64_t needed = must(decode_scratch_bytes(device(), limits));
    const Buffer memory = must(device().allocate(needed + 16));
    const Address at = memory.address();
    Commands commands = must(Commands::create(device()));
    const auto message = [&](const Batch& batch, Span scratch) {
        return decode(commands, batch, limits, scratch).message();
    };

    EXPECT_THAT(message({0, at, 1}, memory), HasSubstr("Batch::items is null"));
    EXPECT_THAT(message({at, at + 4, 1}, memory), HasSubstr("Batch::results is not aligned to 8"));
    EXPECT_THAT(message({at, at, Count::on_device(at + 1, 1)}, memory),
                HasSubstr("Batch::count is not aligned"));
    EXPECT_THAT(message({at, at, 2}, memory), HasSubstr("Limits::items is 1"));
    EXPECT_THAT(message({at, at, 1}, memory.span().subspan(8)), HasSubstr("scratch is not aligned to 16"));
    EXPECT_THAT(message({at, at, 1}, memory.span().subspan(0, needed - 1)),
                HasSubstr(std::to_string(needed) + " are needed"));
    EXPECT_THAT(decode_scratch_bytes(device(), {1, 1, UINT64_MAX}).status().message(),
                HasSubstr("Limits::output_bytes"));
    EXPECT_TRUE(decode(commands, {}, {}, {})) << "an empty batch needs nothing";
    EXPECT_TRUE(commands.run());
}

ZLANE_ON_EVERY_DEVICE(Recorded);

TEST(Measure, CountsWhatTheHeadersState) {
    const Data input = FrameBuilder().raw({1, 2}).rle(0, 500).sequences({}, {{0, 3, 4}, {0, 3, 4}}).finish();
    const Limits limits = measure(input);
    EXPECT_EQ(limits.blocks, 3U);
    EXPECT_EQ(limits.sequences, 2U);
    EXPECT_EQ(limits.output_bytes, 502U + (128 << 10));
    EXPECT_EQ(measure(compress(Data(1234, 'a'))).output_bytes, 1234U);
}

}  // namespace
}  // namespace zlane::test
