// An item in slices gives what it gives in one piece, wherever it is cut.
#include <gmock/gmock.h>

#include "support/frames.hpp"
#include "support/samples.hpp"
#include "support/slices.hpp"

namespace zlane::test {
namespace {

class Slices : public DeviceTest {
protected:
    void expect_as_in_one_piece(const std::vector<SlicedJob>& sliced, const DecodeOptions& options = {}) {
        std::vector<Job> jobs;
        jobs.reserve(sliced.size());
        for (const SlicedJob& each : sliced) jobs.push_back(each.job);
        const auto expected = run_batch(device(), jobs, {.options = options});
        const auto found = run_slices(device(), sliced, options);
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            EXPECT_TRUE(same_outcome(found[i], expected[i]))
                << "job " << i << " in " << testing::PrintToString(sliced[i].slices);
            ++seen[expected[i].result.status];
        }
    }

    /// Every way to cut the item between its blocks.
    static std::vector<SlicedJob> every_cut(const Job& job) {
        const std::uint64_t places = measure(job.input).blocks.value_or(1) - 1;
        std::vector<SlicedJob> jobs;
        for (std::uint32_t cuts = 0; cuts < 1U << places; ++cuts) {
            std::vector<std::uint32_t> slices{1};
            for (std::uint32_t place = 0; place < places; ++place)
                (cuts >> place & 1) != 0 ? slices.emplace_back(1) : ++slices.back();
            jobs.push_back({job, slices});
        }
        return jobs;
    }

    /// Two frames with checksums, whose blocks repeat tables and offsets, and end in the middle of a stripe.
    Job two_frames(const Data& dictionary = {}) {
        const std::size_t size = effort(1500, 2500);
        const Data first =
            dictionary.empty() ? sample_content(random, size) : resembling(random, dictionary, size);
        const Data second = resembling(random, first, 700);
        return {compress(first, {19, true, true, 0, 601, dictionary}) + skippable_frame({1, 2}) +
                    compress(second, {3, true, false, 0, effort(900, 431), dictionary}),
                first.size() + second.size()};
    }

    /// With flipped bits, too little room or a cut end, in slices of one to three blocks.
    std::vector<SlicedJob> damaged(const Job& whole, std::size_t count) {
        std::vector<SlicedJob> jobs;
        for (std::size_t i = 0; i < count; ++i) {
            Job job = whole;
            if (i % 6 != 0) mutate(random, job.input);
            if (i % 4 == 0) job.capacity = below(random, job.capacity);
            if (i % 7 == 3) job.input.resize(below(random, job.input.size()));
            jobs.push_back({job, even_slices(job.input, std::uint32_t(1 + i % 3))});
        }
        return jobs;
    }

    Random random{22};
    std::map<Code, std::size_t> seen;
};

TEST_P(Slices, EveryCut) {
    const std::vector<SlicedJob> jobs = every_cut(two_frames());
    expect_as_in_one_piece(jobs);
    EXPECT_GE(jobs.size(), 8U);
    EXPECT_EQ(seen[Code::ok], jobs.size());
}

TEST_P(Slices, ADictionaryStaysInReachBehindTheOutput) {
    const Data dictionary = train_dictionary(random, sample_content(random, 5000), 77);
    const Job job = two_frames(dictionary);
    const std::vector<SlicedJob> jobs{{job, even_slices(job.input, 1)}, {job, even_slices(job.input, 2)}};
    expect_as_in_one_piece(jobs, {.dictionaries = must(Dictionaries::create_one(device(), dictionary))});
    expect_as_in_one_piece(jobs);
    EXPECT_THAT(seen, testing::ElementsAre(std::pair(Code::ok, 2U), std::pair(Code::dictionary_needed, 2U)));
}

TEST_P(Slices, TablesOutliveSlicesThatDoNotUseThem) {
    const Data frame = FrameBuilder()
                           .huffman({0, 1, 1, 0, 1, 0, 0, 1})
                           .sequences({7}, {{1, 5, 3 + 6}})
                           .raw({})
                           .rle(9, 300)
                           .huffman({1, 1, 0, 1}, true)
                           .sequences({8}, {{1, 5, 3 + 7}}, true)
                           .finish();
    expect_as_in_one_piece({{{frame, 400}, even_slices(frame, 1)}, {{frame, 400}, {1, 4, 1}}});
    EXPECT_EQ(seen[Code::ok], 2U);
}

TEST_P(Slices, FullBlocksReachBackThroughTheirWindow) {
    const Data content = sample_content(random, effort(150'000, 1'500'000));
    for (const int window_log : {17, 21}) {
        const Job job{compress(content, {.window_log = window_log}), content.size()};
        const SlicedJob sliced{job, even_slices(job.input, std::uint32_t(effort(1, 5)))};
        EXPECT_TRUE(
            decoded_to(run_slices(device(), {sliced}, {}, window_log == 17 ? 3 << 20 : 1 << 30)[0], content));
    }
}

TEST_P(Slices, DamageGivesTheSameResult) {
    expect_as_in_one_piece(damaged(two_frames(), effort(12, 150)));
    for (const Code code : {Code::truncated, Code::output_too_small}) EXPECT_NE(seen[code], 0U) << code;
    EXPECT_NE(seen[Code::corrupt] + seen[Code::checksum_mismatch], 0U);
}

TEST_P(Slices, TensOfThousandsOfMutations) {
    if (!std::getenv("ZLANE_TEST_LARGE") || simulated())
        GTEST_SKIP() << "needs ZLANE_TEST_LARGE and a real device";
    for (int trial = 0; trial < 100 && !HasFailure(); ++trial) {
        const Data dictionary =
            trial % 3 == 2 ? train_dictionary(random, sample_content(random, 4000), 77) : Data();
        expect_as_in_one_piece(
            damaged(two_frames(dictionary), 200),
            {.dictionaries =
                 dictionary.empty() ? Dictionaries() : must(Dictionaries::create_one(device(), dictionary))});
    }
}

TEST_P(Slices, ALaterFaultOutranksAnEarlierOne) {
    Data wrong_checksum = compress(sample_content(random, 100), {.flush_every = 50});
    wrong_checksum.back() ^= 1;
    const Data bad_offset = FrameBuilder().raw({1}).sequences({}, {{0, 4, 3 + 9}}).finish();
    const Data wrong_size = FrameBuilder(20, 300).rle(1, 9).rle(2, 9).finish();
    const Data sound = FrameBuilder().rle(3, 500).finish();
    std::vector<SlicedJob> jobs;
    for (const Data& input : {wrong_checksum + sound, wrong_checksum + bad_offset, bad_offset + sound + sound,
                              sound + sound + wrong_size, wrong_size + Data{'x'}})
        jobs.push_back({{input, 700}, even_slices(input, 1)});
    expect_as_in_one_piece(jobs);
    EXPECT_EQ(seen, (std::map<Code, std::size_t>{{Code::not_zstandard, 1},
                                                 {Code::corrupt, 2},
                                                 {Code::checksum_mismatch, 1},
                                                 {Code::output_too_small, 1}}));
    EXPECT_EQ(run_slices(device(), {jobs[0]}, {.verify_checksums = false})[0].result.status, Code::ok);
}

TEST_P(Slices, TheResultShowsTheProgressAndThenStays) {
    const Job job{FrameBuilder().rle(1, 100).rle(2, 20).rle(3, 3).finish(), 200};
    const auto found = run_slices(device(), {{job, {1, 1}}, {job, {2, 1, 1, 5}}, {{{}, 0}, {1}}});
    EXPECT_TRUE(same_outcome(found[0],
                             {{Code::unfinished, 0, 120, job.input.size() - 4}, Data(100, 1) + Data(20, 2)}));
    EXPECT_THAT(to_status(found[0].result).message(), testing::HasSubstr("more slices"));
    EXPECT_TRUE(decoded_to(found[1], Data(100, 1) + Data(20, 2) + Data(3, 3)));
    EXPECT_TRUE(decoded_to(found[2], {}));
}

TEST_P(Slices, BadArgumentsAreNamed) {
    using testing::HasSubstr;
    Commands commands = must(Commands::create(device()));
    EXPECT_THAT(decode_slice(commands, {.blocks = 0}, {}).message(), HasSubstr("blocks is 0"));
    EXPECT_THAT(decode_slice(commands, {16, 16, 8}, {}).message(), HasSubstr("state is not aligned"));
    EXPECT_EQ(decode_slice(commands, {16, 16, 16}, {}).code(), Code::scratch_too_small);
    EXPECT_THAT(slice_scratch_bytes(device(), {.scratch_budget = 9}).status().message(),
                HasSubstr("at least"));
}

ZLANE_ON_EVERY_DEVICE(Slices);

}  // namespace
}  // namespace zlane::test
