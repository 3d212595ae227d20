// On `cpu`, threads share a large item. Nothing may depend on how many do.
#include "support/batch.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

TEST(Crews, GiveTheResultsOfOneThread) {
    Random random(17);
    const Data content = sample_content(random, 900'000);
    const Data whole =
        compress(content, {.level = 1, .flush_every = 20'000}) + compress(content, {.level = 7});
    const Device alone = must(Device::open("cpu", {.threads = 1}));
    for (unsigned round = 0; round < 24; ++round) {
        const Device shared = must(Device::open("cpu", {.threads = 2 + round % 12}));
        std::vector<Job> jobs{{compress({1, 2, 3}), 3}, {whole, 2 * content.size()}};
        if (round % 3 == 0) jobs.push_back({whole, content.size()});
        if (round % 4 != 0) jobs[1].input[below(random, whole.size())] ^= 4;
        const auto expected = run_batch(alone, jobs);
        const auto found = run_batch(shared, jobs);
        EXPECT_TRUE(round % 4 != 0 || decoded_to(found[1], content + content));
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            EXPECT_EQ(to_status(found[i].result).message(), to_status(expected[i].result).message()) << round;
            EXPECT_TRUE(found[i].content == expected[i].content) << round;
        }
    }
}

TEST(Crews, ManyCoresDoNotRaiseAStreamsLeastBudget) {
    must(StreamDecoder::create(must(Device::open("cpu", {.threads = 256})), {.memory_budget = 6 << 20}));
}

}  // namespace
}  // namespace zlane::test
