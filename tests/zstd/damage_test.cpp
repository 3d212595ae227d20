// Damaged input fails alone, with the same status on every device.
#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

class Damage : public DeviceTest {
protected:
    ItemResult result_of(const Data& input, const DecodeOptions& options = {}) {
        return run_batch(device(), {{input, 2 * content.size()}}, {.options = options})[0].result;
    }

    Random random{99};
    const Data content = sample_content(random, 900);
    const Data frame = compress(content);
};

TEST_P(Damage, EveryTruncation) {
    const Data input = frame + skippable_frame({1, 2, 3});
    std::vector<Job> jobs;
    for (std::size_t size = 1; size < input.size(); ++size) {
        if (size != frame.size()) jobs.push_back({{input.data(), input.data() + size}, content.size()});
    }
    for (const Outcome& outcome : run_batch(device(), jobs))
        EXPECT_EQ(outcome.result.status, Code::truncated);
}

TEST_P(Damage, OtherBytesAreNotZstandard) {
    const ItemResult result = result_of(frame + Data{'x'});
    EXPECT_EQ(result.status, Code::not_zstandard);
    EXPECT_EQ(result.position, frame.size());
}

TEST_P(Damage, ChecksumsAreVerifiedUnlessTheCallerOptsOut) {
    Data input = frame + frame;
    input.back() ^= 1;
    const ItemResult result = result_of(input);
    EXPECT_EQ(result.status, Code::checksum_mismatch);
    EXPECT_EQ(result.position, input.size() - 4);
    EXPECT_EQ(result_of(input, {.verify_checksums = false}).status, Code::ok);
}

TEST_P(Damage, HeadersNameWhatTheyAskFor) {
    const ItemResult result = result_of({0x28, 0xB5, 0x2F, 0xFD, 0x02, 0x00, 0x39, 0x30, 0x01, 0x00, 0x00});
    EXPECT_EQ(result.status, Code::dictionary_needed);
    EXPECT_EQ(result.detail, 12345U);
    EXPECT_EQ(result_of(FrameBuilder(31).raw({1}).finish()).status, Code::ok);
    EXPECT_EQ(result_of(FrameBuilder(32).raw({1}).finish()).status, Code::window_too_large);
}

TEST_P(Damage, ACorruptBlockIsLocated) {
    const ItemResult result = result_of(FrameBuilder().raw({1, 2}).sequences({}, {{0, 3, 3 + 3}}).finish());
    EXPECT_EQ(result.status, Code::corrupt);
    EXPECT_EQ(result.position, 6U + 3 + 2);
}

TEST_P(Damage, MutationsAgreeWithTheCpuAndWithLibzstd) {
    std::vector<Job> originals;
    for (int i = 0; i < 12; ++i) {
        const Data sample = sample_content(random, i == 0 ? 17'000 : 200 + below(random, 2500));
        const Compression how{i % 2 == 0 ? 3 : 19, i % 4 == 3, i % 3 == 1, 0, i % 3 == 0 ? 700U : 0U};
        originals.push_back({compress(sample, how), sample.size() + 20});
    }
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < effort(260, 12'000); ++i) {
        Job job = originals[i % originals.size()];
        for (std::size_t flips = below(random, 4); flips > 0; --flips) {  // A quarter stay whole.
            const std::size_t reach =
                below(random, 3) == 0 ? std::min<std::size_t>(job.input.size(), 60) : job.input.size();
            job.input[below(random, reach)] ^= static_cast<std::uint8_t>(1U << below(random, 8));
        }
        jobs.push_back(job);
    }

    const auto expected = run_batch(must(Device::open("cpu")), jobs);
    for (const Strategy strategy : strategies_of(device())) {
        const auto outcomes = run_batch(device(), jobs, {strategy});
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            SCOPED_TRACE(i);
            ASSERT_EQ(outcomes[i].result.status, expected[i].result.status);
            ASSERT_EQ(outcomes[i].result.size, expected[i].result.size);
            if (outcomes[i].result.status != Code::ok &&
                jobs[i].input != originals[i % originals.size()].input)
                continue;
            const auto reference = reference_decode(jobs[i].input, jobs[i].capacity);
            ASSERT_TRUE(reference) << "zlane accepts what libzstd refuses";
            ASSERT_TRUE(decoded_to(outcomes[i], *reference));
        }
    }
}

ZLANE_ON_EVERY_DEVICE(Damage);

}  // namespace
}  // namespace zlane::test
