// How much scratch a batch takes, and what `Limits::scratch_budget` does about it.
#include <gmock/gmock.h>

#include "support/frames.hpp"
#include "support/samples.hpp"
#include "support/slices.hpp"

namespace zlane::test {
namespace {

class Budgets : public DeviceTest {
protected:
    /// Up to 2^bits, and as often small as large.
    std::uint64_t any_size(std::size_t bits) {
        return (std::uint64_t{random()} << 32 | random()) >> (63 - below(random, bits));
    }

    Limits any_limits() {
        Limits limits{1 + any_size(18), any_size(32), any_size(33)};
        for (auto* total : {&limits.blocks, &limits.sequences, &limits.literals, &limits.largest_output}) {
            if (below(random, 2) == 0) *total = any_size(total == &limits.blocks ? 20 : 30);
        }
        return limits;
    }

    /// From the message that refuses a smaller one.
    std::uint64_t least_budget(Limits limits) {
        limits.scratch_budget = 0;
        const Status refusal = decode_scratch_bytes(device(), limits).status();
        EXPECT_THAT(refusal.message(), testing::HasSubstr("scratch budget is 0 bytes"));
        return std::stoull(refusal.message().substr(refusal.message().rfind(' ')));
    }

    static Limits limits_of(const std::vector<Job>& jobs, std::uint64_t budget) {
        Limits limits{.scratch_budget = budget};
        for (const Job& job : jobs) limits = limits + measure(job.input);
        return limits;
    }

    void expect_as_without(const std::vector<Job>& jobs, const Limits& limits) {
        const auto expected = run_batch(device(), jobs);
        const auto found = run_batch(device(), jobs, {.limits = limits});
        for (std::size_t i = 0; i < jobs.size(); ++i) ASSERT_TRUE(same_outcome(found[i], expected[i])) << i;
    }

    Random random{32};
};

TEST_P(Budgets, ScratchNeverFallsAsALimitGrows) {
    for (int trial = 0; trial < 3000; ++trial) {
        Limits limits = any_limits();
        if (trial % 3 == 0) limits.scratch_budget = (64 << 20) + any_size(30);
        const std::uint64_t before = must(decode_scratch_bytes(device(), limits));
        std::vector<std::uint64_t*> fields{&limits.items, &limits.input_bytes, &limits.output_bytes};
        for (auto* field : {&limits.blocks, &limits.sequences, &limits.literals, &limits.largest_output,
                            &limits.scratch_budget}) {
            if (*field) fields.push_back(&**field);
        }
        std::uint64_t& grown = *fields[below(random, fields.size())];
        grown += 1 + grown / (1 + any_size(8));
        const std::uint64_t after = must(decode_scratch_bytes(device(), limits));
        ASSERT_GE(after, before) << trial;
        ASSERT_LE(after, limits.scratch_budget.value_or(UINT64_MAX)) << trial;
    }
    std::uint64_t before = 0;
    for (std::uint64_t mebibytes = 1; mebibytes < 400; ++mebibytes) {
        const std::uint64_t now =
            must(decode_scratch_bytes(device(), {256, mebibytes << 19, mebibytes << 20}));
        ASSERT_GE(now, std::exchange(before, now)) << mebibytes;
    }
}

TEST_P(Budgets, TheLeastIsNamedAndEveryLargerOneServes) {
    for (int trial = 0; trial < 200; ++trial) {
        Limits limits = any_limits();
        const std::uint64_t least = least_budget(limits);
        for (const std::uint64_t budget : {least - 1, least, least + any_size(12), least + any_size(30)}) {
            limits.scratch_budget = budget;
            ASSERT_EQ(static_cast<bool>(decode_scratch_bytes(device(), limits)), budget >= least) << trial;
        }
    }
}

TEST_P(Budgets, SixteenMebibytesFitThirtyTwoInItemsOfAnySize) {
    constexpr std::uint64_t total = 16 << 20, budget = 32 << 20;
    for (std::uint64_t size = 1; size <= total; size *= 2) {
        const Limits limits{total / size, total / size * (size + 20), total, {}, {}, {}, {}, budget};
        EXPECT_LE(must(decode_scratch_bytes(device(), limits)), budget) << size;
    }
    if (simulated()) return;
    const Data content = sample_content(random, total);
    for (const std::size_t size : {512U, 16U << 20}) {
        std::vector<Job> jobs;
        for (std::size_t at = 0; at < total; at += size)
            jobs.push_back(
                {compress({&content[at], &content[at] + size}, {.level = 1, .checksum = false}), size});
        Limits limits{jobs.size(), 2 * total, total};
        limits.scratch_budget = budget;
        Data joined;
        for (const Outcome& outcome : run_batch(device(), jobs, {.limits = limits}))
            joined.insert(joined.end(), outcome.content.begin(), outcome.content.end());
        EXPECT_TRUE(joined == content) << size;
    }
}

// At 2 MiB a slice has 1,024 items or blocks, and 1 MiB of pool. Each of the three ends some slice here.
TEST_P(Budgets, ABatchInSlicesGivesTheSameResults) {
    FrameBuilder many_blocks;
    for (int block = 0; block < 1100; ++block) many_blocks.rle(std::uint8_t(block), 3);
    FrameBuilder much_pool;
    for (std::uint8_t block = 0; block < 20; ++block) much_pool.block(2, 5, {0x0d, 0x6a, 0x18, block, 0});
    std::vector<Job> jobs{{many_blocks.finish(), 3300}, {much_pool.finish(), effort(0, 2'000'000)}};
    jobs.resize(1200);
    for (std::size_t i = 0; i < effort(6, 900); ++i) {
        const Data content = sample_content(random, i == 4 ? effort(900, 2'500'000) : below(random, 900));
        Job& job =
            jobs.emplace_back(Job{compress(content, {.flush_every = i == 4 ? 0U : 300U}), content.size()});
        if (i % 5 == 1) mutate(random, job.input);
    }
    expect_as_without(jobs, limits_of(jobs, 2 << 20));
}

TEST_P(Budgets, LimitsThatAreTooSmallCanBeEnlarged) {
    FrameBuilder long_frame;
    for (int block = 0; block < 3500; ++block) long_frame.raw({});
    const std::vector<Job> jobs{{compress({1}), 1}, {long_frame.finish(), 0}, {compress({2}), 1}};
    const Limits limits{3, 11'000, 2, 800, 0, 2'050'000, {}, 2 << 20};  // Three slices of 800 blocks.
    auto outcomes = run_batch(device(), jobs, {.limits = limits});
    EXPECT_TRUE(decoded_to(outcomes[0], {1}));
    EXPECT_EQ(outcomes[2].result.status, runs_kernels() ? Code::scratch_too_small : Code::ok);
    const Limits larger = enlarge(limits, outcomes[2].result);
    outcomes = run_batch(device(), jobs, {.limits = larger});
    EXPECT_TRUE(decoded_to(outcomes[1], {}));
    EXPECT_TRUE(decoded_to(outcomes[2], {2}));
}

ZLANE_ON_EVERY_DEVICE(Budgets);

}  // namespace
}  // namespace zlane::test
