// Damaged input fails alone, with the same status on every device.
#include <cstdlib>

#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/loads.hpp"
#include "support/samples.hpp"
#include "zstd/layout.hpp"

namespace zlane::test {
namespace {

class Damage : public DeviceTest {
protected:
    ItemResult result_of(const Data& input, const DecodeOptions& options = {}) {
        return run_batch(device(), {{input, 2 * content.size()}}, {.options = options})[0].result;
    }

    std::vector<Job> originals() {
        std::vector<Job> jobs;
        for (int i = 0; i < 12; ++i) {
            const std::size_t size = i == 0 ? 17'000 : 200 + below(random, 2500);
            const Data sample =
                dictionary.empty() ? sample_content(random, size) : resembling(random, dictionary, size);
            const Compression how{i % 2 == 0 ? 3 : 19,    i % 4 == 3, i % 3 == 1, 0,
                                  i % 3 == 0 ? 700U : 0U, dictionary};
            jobs.push_back({compress(sample, how), sample.size() + 20});
        }
        return jobs;
    }

    [[nodiscard]] DecodeOptions options_on(const Device& owner) const {
        if (dictionary.empty()) return {};
        return {.dictionaries = must(Dictionaries::create_one(owner, dictionary))};
    }

    /// One batch, in which every fifth item is whole.
    void check_mutations(const std::vector<Job>& wholes, std::size_t count) {
        std::vector<Job> jobs;
        for (std::size_t i = 0; i < count; ++i) {
            Job& job = jobs.emplace_back(wholes[i % wholes.size()]);
            if (i % 5 != 0) mutate(random, job.input);
        }
        const Device cpu = must(Device::open("cpu"));
        const auto expected = run_batch(cpu, jobs, {.options = options_on(cpu)});
        for (std::size_t i = 0; i < count; ++i) {
            if (expected[i].result.status != Code::ok && i % 5 != 0) continue;
            const auto reference = reference_decode(jobs[i].input, jobs[i].capacity, dictionary);
            ASSERT_TRUE(reference) << "zlane accepts item " << i << ", and libzstd does not";
            ASSERT_TRUE(decoded_to(expected[i], *reference)) << i;
        }
        for (const Strategy strategy : strategies_of(device())) {
            const auto outcomes = run_batch(device(), jobs, {strategy, options_on(device())});
            for (std::size_t i = 0; i < count; ++i) {
                ASSERT_EQ(outcomes[i].result.status, expected[i].result.status) << i;
                ASSERT_EQ(outcomes[i].result.size, expected[i].result.size) << i;
                ASSERT_TRUE(outcomes[i].content == expected[i].content) << i;
            }
        }
    }

    /// The same through the loader, from memory of one kind.
    void check_loaded_mutations(const std::vector<Job>& wholes, std::size_t count, From from) {
        Data joined;
        std::vector<ByteRange> ranges;
        for (std::size_t i = 0; i < count; ++i) {
            Data input = wholes[i % wholes.size()].input;
            if (i % 5 != 0) mutate(random, input);
            ranges.push_back({joined.size(), joined.size() + input.size()});
            joined.insert(joined.end(), input.begin(), input.end());
        }
        const auto load_on = [&](const Device& owner, From place) {
            SourceMaker maker(owner);
            return run_load(owner,
                            {.sources = {maker.make(place, joined)},
                             .ranges = ranges,
                             .dictionaries = options_on(owner).dictionaries},
                            count);
        };
        const std::vector<LoadedItem> expected = load_on(must(Device::open("cpu")), From::host);
        const std::vector<LoadedItem> found = load_on(device(), from);
        for (std::size_t i = 0; i < count; ++i) {
            ASSERT_EQ(found[i], expected[i]) << i;
            if (found[i].code != Code::ok && i % 5 != 0) continue;
            const Data input(&joined[ranges[i].start], &joined[ranges[i].stop - 1] + 1);
            ASSERT_TRUE(reference_decode(input, found[i].content.size(), dictionary) == found[i].content)
                << i;
        }
    }

    Random random{99};
    const Data content = sample_content(random, 900);
    const Data frame = compress(content);
    Data dictionary;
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
    EXPECT_EQ(result_of(Data{'x'} + frame).status, Code::not_zstandard);
}

TEST_P(Damage, ChecksumsAreVerifiedUnlessTheCallerOptsOut) {
    Data input = frame + frame;
    input.back() ^= 1;
    const ItemResult result = result_of(input);
    EXPECT_EQ(result.status, Code::checksum_mismatch);
    EXPECT_EQ(result.position, input.size() - 4);
    EXPECT_EQ(result_of(input, {.verify_checksums = false}).status, Code::ok);
}

// A chased frame is hashed a part at a time, unless there are more such frames than running hashes.
TEST_P(Damage, EachWrongChecksumAmongFramesOfManyPartsIsFound) {
    const Data longest = sample_content(random, 90'000);
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < effort(6, 560); ++i) {
        const std::size_t size = i < 2 ? longest.size() - i : (16 << 10) + below(random, 9000);
        Job& job = jobs.emplace_back(Job{compress({longest.data(), longest.data() + size}), size});
        if (i % 2 == 1) job.input.back() ^= 1;
    }
    for (const Strategy strategy : strategies_of(device())) {
        const auto outcomes = run_batch(device(), jobs, {strategy});
        for (std::size_t i = 0; i < jobs.size(); ++i)
            ASSERT_EQ(outcomes[i].result.status, i % 2 == 1 ? Code::checksum_mismatch : Code::ok) << i;
    }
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

TEST_P(Damage, MutationsAgreeWithTheCpuAndWithLibzstd) { check_mutations(originals(), effort(260, 12'000)); }

TEST_P(Damage, MutationsOfLongLiteralsAgreeToo) {
    Data skewed(6000);
    for (std::uint8_t& byte : skewed) byte = static_cast<std::uint8_t>(below(random, 1 + below(random, 256)));
    check_mutations({{compress(skewed, {.checksum = false}), skewed.size()}}, effort(6, 500));
}

TEST_P(Damage, MutationsOfLongSequencesAgreeToo) {
    Data words(12'000);  // Some 2,000 short matches.
    for (std::uint8_t& byte : words) byte = static_cast<std::uint8_t>(below(random, 4));
    const Data input = compress(words, {.checksum = false});
    ASSERT_GT(measure(input).sequences.value_or(0), 2 * dialect::MIN_LONG_SEQUENCES);
    check_mutations({{input, words.size() + 20}}, effort(8, 500));
}

TEST_P(Damage, MutationsWithADictionaryAgreeToo) {
    dictionary = train_dictionary(random, sample_content(random, 4000), 77);
    check_mutations(originals(), effort(80, 4000));
}

TEST_P(Damage, AMillionMutations) {
    if (!std::getenv("ZLANE_TEST_LARGE") || simulated())
        GTEST_SKIP() << "needs ZLANE_TEST_LARGE and a real device";
    for (int trial = 0; trial < 100 && !HasFailure(); ++trial) {
        dictionary = trial % 4 == 3 ? train_dictionary(random, sample_content(random, 4000), 77) : Data();
        check_mutations(originals(), 12'504);
    }
}

TEST_P(Damage, MutationsThroughTheLoaderAgreeToo) {
    for (const From from : {From::file, From::device})
        check_loaded_mutations(originals(), effort(20, 2000), from);
}

TEST_P(Damage, AMillionMutationsThroughTheLoader) {
    if (!std::getenv("ZLANE_TEST_LARGE") || simulated())
        GTEST_SKIP() << "needs ZLANE_TEST_LARGE and a real device";
    for (std::size_t trial = 0; trial < 25 && !HasFailure(); ++trial) {
        dictionary = trial % 3 == 2 ? train_dictionary(random, sample_content(random, 4000), 77) : Data();
        check_loaded_mutations(originals(), 50'004, From(trial % kinds_of_source));
    }
}

ZLANE_ON_EVERY_DEVICE(Damage);

}  // namespace
}  // namespace zlane::test
