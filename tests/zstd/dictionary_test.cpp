// Trained and raw dictionaries, in batches and in streams.
#include <gmock/gmock.h>

#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/samples.hpp"
#include "support/streams.hpp"

namespace zlane::test {
namespace {

class Dictionary : public DeviceTest {
protected:
    Dictionaries prepared(const Data& dictionary) {
        return must(Dictionaries::create_one(device(), dictionary));
    }

    /// By every strategy, and as a stream that is cut into pieces. No content means that it is corrupt.
    void expect(const Data& input, const Dictionaries& dictionaries, const std::optional<Data>& content) {
        const Data expected = content.value_or(Data(50'000));
        for (const Strategy strategy : strategies_of(device())) {
            const Outcome outcome =
                run_batch(device(), {{input, expected.size()}}, {strategy, {true, dictionaries}})[0];
            EXPECT_TRUE(content ? decoded_to(outcome, expected)
                                : testing::AssertionResult(outcome.result.status == Code::corrupt));
        }
        const Streamed streamed =
            run_stream(device(), input,
                       {.flush_every = input.size() / 4 + 1, .options = {.dictionaries = dictionaries}});
        EXPECT_EQ(streamed.status.code(), content ? Code::ok : Code::corrupt) << streamed.status.message();
        EXPECT_TRUE(!content || streamed.content == expected);
    }

    Random random{21};
    const Data model = sample_content(random, 6000);
};

TEST_P(Dictionary, SeveralServeOneBatchByID) {
    std::vector<Data> dictionaries{model, {}};
    for (const std::uint32_t id : {900'000U, 5U, 40'000U}) {
        dictionaries.push_back(train_dictionary(random, sample_content(random, 3000), id));
    }
    const Dictionaries set = must(
        Dictionaries::create(device(), {{dictionaries[2]}, {dictionaries[3]}, {model}, {dictionaries[4]}}));
    EXPECT_THAT(set.ids(), testing::ElementsAre(0, 5, 40'000, 900'000));

    std::vector<Job> jobs;
    std::vector<Data> contents;
    Data all_input;
    Data all_content;
    for (std::size_t i = 0; i < effort(15, 200); ++i) {
        const Data& dictionary = dictionaries[i % dictionaries.size()];
        contents.push_back(resembling(random, dictionary.empty() ? model : dictionary,
                                      i == 7 ? 20'000 : below(random, 2000)));
        jobs.push_back({compress(contents[i], {.level = i % 2 == 0 ? 1 : 19, .dictionary = dictionary}),
                        contents[i].size()});
        all_input = std::move(all_input) + jobs[i].input;
        all_content = std::move(all_content) + contents[i];
    }
    const auto outcomes = run_batch(device(), jobs, {.options = {.dictionaries = set}});
    for (std::size_t i = 0; i < jobs.size(); ++i) EXPECT_TRUE(decoded_to(outcomes[i], contents[i])) << i;
    expect(all_input, set, all_content);
}

TEST_P(Dictionary, AMissingOrWrongOneIsNamed) {
    const Data plain = compress(model);
    const Data input = plain + compress(model, {.dictionary = train_dictionary(random, model, 1234)});
    const std::string message =
        "the frame at byte " + std::to_string(plain.size()) + " needs dictionary 1234";
    for (const Dictionaries& given :
         {Dictionaries(), prepared(model), prepared(train_dictionary(random, model, 1235))}) {
        for (const Status& status :
             {decompress(device(), input, {.dictionaries = given}).status(),
              run_stream(device(), input, {.options = {.dictionaries = given}}).status}) {
            EXPECT_EQ(status.code(), Code::dictionary_needed);
            EXPECT_THAT(status.message(), testing::StartsWith(message));
        }
    }
}

TEST_P(Dictionary, TheOnlyOneServesFramesThatNameNone) {
    Data dictionary = train_dictionary(random, model, 9);
    dictionary[dictionary.size() - model.size() - 12] = 200;  // Its first repeat offset.
    const Data frame = FrameBuilder().sequences({1}, {{1, 30, 1}}).finish();
    expect(frame, prepared(dictionary), Data{1} + Data(model.end() - 199, model.end() - 169));
    const Data other = train_dictionary(random, model, 10);
    expect(frame, must(Dictionaries::create(device(), {{dictionary}, {other}})), Data(31, 1));
}

TEST_P(Dictionary, ARawPrefixMayStartWithTheMagicNumber) {
    const Data prefix = Data{0x37, 0xA4, 0x30, 0xEC} + Data(60, 0xFF);
    EXPECT_FALSE(Dictionaries::create_one(device(), prefix));
    expect(FrameBuilder().sequences({}, {{0, 131, 64 + 3}}).finish(),
           must(Dictionaries::create_one(device(), prefix, DictionaryFormat::raw)),
           prefix + prefix + Data{0x37, 0xA4, 0x30});
}

TEST_P(Dictionary, ALargePrefixGivesAPatch) {
    const Data old = sample_content(random, effort(30'000, 6'000'000));
    Data changed = old;
    for (int edit = 0; edit < 40; ++edit) changed[below(random, changed.size())] ^= 1;
    const Data patch =
        compress(changed, {.level = 9, .window_log = 24, .flush_every = old.size() / 5, .dictionary = old});
    ASSERT_LT(patch.size(), compress(changed).size() * 3 / 4);
    expect(patch, prepared(old), changed);
}

TEST_P(Dictionary, AllOfItIsInReachOfBlocksThatStartWithinTheWindow) {
    const auto check = [&](std::uint32_t before, std::uint32_t offset, bool valid) {
        FrameBuilder builder(10);
        builder.raw(Data(1000, 1)).raw(Data(before - 1000, 2)).sequences({3, 4}, {{2, 8, offset + 3}});
        const Data frame = builder.finish();
        expect(frame, prepared(model), valid ? reference_decode(frame, 2000, model) : std::nullopt);
    };
    check(1024, 1026 + 6000, true);
    check(1024, 1026 + 6001, false);
    check(1024, 1026 + 3, true);  // It runs on into the frame.
    check(1025, 1027 + 1, false);
    check(1025, 1025, false);
    check(1025, 1024, true);
}

TEST_P(Dictionary, RawContentHasNoTables) {
    expect(FrameBuilder().huffman({0, 1}, true).finish(), prepared(model), std::nullopt);
    expect(FrameBuilder().sequences({1}, {{1, 3, 4}}, true).finish(), prepared(model), std::nullopt);
}

TEST_P(Dictionary, BadOnesAreRefusedWithTheCause) {
    const Data dictionary = train_dictionary(random, model, 31);
    for (std::size_t size = 8; size < dictionary.size() - model.size() + 8; ++size) {
        const Status status =
            Dictionaries::create_one(device(), Data(dictionary.data(), dictionary.data() + size)).status();
        EXPECT_EQ(status.code(), Code::corrupt);
        EXPECT_THAT(status.message(), testing::StartsWith("dictionary 31 is corrupt"));
    }
    EXPECT_THAT(Dictionaries::create(device(), {{dictionary}, {dictionary}}).status().message(),
                testing::HasSubstr("the ID 31"));
    EXPECT_THAT(Dictionaries::create(device(), {{model}, {model}}).status().message(),
                testing::HasSubstr("no ID"));

    const Dictionaries foreign = must(Dictionaries::create_one(must(Device::open("cpu")), model));
    EXPECT_THAT(decompress(device(), compress(model), {.dictionaries = foreign}).status().message(),
                testing::HasSubstr("another Device"));
    EXPECT_FALSE(StreamDecoder::create(device(), {.dictionaries = foreign}));
}

ZLANE_ON_EVERY_DEVICE(Dictionary);

}  // namespace
}  // namespace zlane::test
