// What a load gives depends on its items alone: not on where they are, where they go, or how they are cut.
#include <gmock/gmock.h>

#include <atomic>

#include "support/few_descriptors.hpp"
#include "support/frames.hpp"
#include "support/loads.hpp"
#include "support/samples.hpp"
#include "support/streams.hpp"

namespace zlane::test {
namespace {

using testing::HasSubstr;

class Loads : public DeviceTest {
protected:
    struct Sample {
        Data input;
        Data content{};
        Code code = Code::ok;
    };

    static Data with_wrong_checksum(Data frame) {
        frame.back() ^= 1;
        return frame;
    }

    /// A few bytes of sequences for each full block, and no stated size.
    static Sample far_larger_than_its_input(std::size_t blocks) {
        FrameBuilder builder;
        builder.raw({42});
        for (std::size_t block = 0; block < blocks; ++block) builder.sequences({}, {{0, 128 << 10, 1 + 3}});
        return {builder.finish(), Data(1 + (blocks << 17), 42)};
    }

    std::vector<Sample> samples() {
        std::vector<Sample> all{{}, {compress({})}, {skippable_frame({1, 2})}};
        for (const std::size_t size :
             {std::size_t{1}, std::size_t{700}, effort(2000, 70'000), effort(3000, 500'000)}) {
            const Data content = sample_content(random, size);
            const Data frame = compress(content);
            const Data unsized = compress(content, {.content_size = false});
            all.insert(all.end(), {{frame, content},
                                   {frame, content},
                                   {unsized, content},
                                   {unsized + skippable_frame(content) + frame, content + content},
                                   {with_wrong_checksum(frame), content, Code::checksum_mismatch}});
        }
        all.push_back({{'j', 'u', 'n', 'k'}, {}, Code::not_zstandard});
        all.push_back({FrameBuilder(20, 9).raw({1, 2}).finish(), {}, Code::corrupt});
        if (!simulated()) all.push_back(far_larger_than_its_input(3));
        return all;
    }

    /// Where an item is both damaged and too large, either may be reported.
    static void expect_items(const std::vector<LoadedItem>& found, const std::vector<const Sample*>& items,
                             const Load& load, To to, std::uint64_t room) {
        const bool each = to == To::each_on_device || to == To::each_on_host;
        if (to < To::device) room = UINT32_MAX;
        std::uint64_t end = 0;
        for (std::size_t i = 0; i < items.size(); ++i) {
            const std::uint64_t start =
                each ? 0 : std::min((end + load.alignment - 1) & (0 - load.alignment), room);
            const bool fits =
                std::max<std::size_t>(items[i]->content.size(), items[i]->code == Code::corrupt ? 9 : 0) <=
                std::min(room - start, load.max_output_bytes);
            LoadedItem expected{items[i]->code, start};
            if (!fits && (expected.code == Code::ok || found[i].code == Code::output_too_small))
                expected.code = Code::output_too_small;
            if (expected.code == Code::ok) expected.content = items[i]->content;
            ASSERT_EQ(found[i], expected) << "item " << i;
            end = start + expected.content.size();
        }
    }

    Random random{15};
};

TEST_P(Loads, AnyMixOfItemsSourcesAndDestinations) {
    const std::vector<Sample> all = samples();
    for (std::size_t round = 0; round < effort(7, runs_kernels() ? 56 : 280) && !HasFailure(); ++round) {
        SCOPED_TRACE(round);
        SourceMaker maker(device());
        Load load{.alignment = below(random, 3) == 0 ? 64U : 1U};
        if (below(random, 4) == 0) load.max_output_bytes = effort(2000, 70'000);
        std::vector<const Sample*> items(1 + below(random, effort(4, 14)));
        const bool all_state_sizes = below(random, 3) == 0;  // Such bundles are decoded in place.
        std::size_t total = 0;
        for (const Sample*& item : items) {
            constexpr std::array sized{3U, 7U, 8U, 12U, 13U, 17U, 18U, 22U};
            item = &all[all_state_sizes ? sized[below(random, sized.size())] : below(random, all.size())];
            total += item->content.size();
        }

        const auto from = [&] { return From(below(random, kinds_of_source)); };
        if (below(random, 2) == 0) {
            for (const Sample* item : items) load.sources.push_back(maker.make(from(), item->input));
        } else {
            Data joined{0};
            load.ranges.emplace(items.size());
            for (std::size_t i = items.size(); i-- > 0;) {
                (*load.ranges)[i] = {joined.size(), joined.size() + items[i]->input.size()};
                joined = std::move(joined) + items[i]->input;
            }
            load.sources = {maker.make(from(), joined)};
        }
        const auto to = To(round % kinds_of_destination);
        const std::size_t room = below(random, 2) == 0 ? total + 1000 : below(random, total + 1);
        const std::uint64_t budget = below(random, 3) * below(random, 4) * least_loader_budget(device());
        expect_items(run_load(device(), load, items.size(), to, room, {budget}), items, load, to, room);
    }
}

TEST_P(Loads, NoItems) {
    EXPECT_TRUE(run_load(device(), {}, 0).empty());
    EXPECT_TRUE(
        run_load(device(), {.sources = {Source::host({})}, .ranges = std::vector<ByteRange>()}, 0).empty());
}

TEST_P(Loads, ABadItemTakesNoRoomFromGoodOnes) {
    const Data hello{'h', 'e', 'l', 'l', 'o'};
    const Data good = compress(hello);
    const Data bad = with_wrong_checksum(good);
    const Data large = compress(Data(1000));
    const Load load{
        .sources = {Source::host(large), Source::host(bad), Source::host(bad), Source::host(good)}};
    for (const To to : {To::device, To::host})
        EXPECT_EQ(run_load(device(), load, 4, to, hello.size())[3], (LoadedItem{Code::ok, 0, hello}));
}

/// So many items that each gets a small allotment, which these outgrow.
TEST_P(Loads, ContentFarLargerThanExpectedIsDecodedAgain) {
    if (simulated()) GTEST_SKIP() << "too slow to simulate";
    const Sample large = far_larger_than_its_input(2);
    const Sample small{compress({1, 2, 3}, {.content_size = false}), {1, 2, 3}};
    std::vector<const Sample*> items(300, &small);
    for (std::size_t i = 1; i < items.size(); i += 7) items[i] = &large;
    Load load;
    for (const Sample* item : items) load.sources.push_back(Source::host(item->input));
    for (const To to : {To::pooled, To::host})
        expect_items(run_load(device(), load, items.size(), to, 5 << 20), items, load, to, 5 << 20);
}

/// Small blocks first teach the stream to expect little of them, and then the pieces overflow.
TEST_P(Loads, SmallBlocksThatTurnOutFullAreSplitAcrossSubmissions) {
    if (simulated()) GTEST_SKIP() << "too slow to simulate";
    Data content;
    FrameBuilder builder;
    for (std::size_t block = 0; block < 1200; ++block) {
        const std::uint32_t length = block % 400 >= 390 ? (128 << 10) - 1 : 4;
        builder.sequences({std::uint8_t(block)}, {{1, length, 1 + 3}});
        content.resize(content.size() + 1 + length, std::uint8_t(block));
    }
    const Data input = builder.finish() + builder.finish();
    const std::uint64_t budget = 3 * least_loader_budget(device());
    EXPECT_EQ(run_load(device(), {.sources = {Source::host(input)}}, 1, To::pooled, 0, {budget})[0],
              (LoadedItem{Code::ok, 0, content + content}));

    const Data damaged = builder.sequences({}, {{0, 3, 1 << 30}}).finish();
    const Streamed streamed = run_stream(device(), damaged, {.options = {.memory_budget = 2 * budget}});
    EXPECT_EQ(streamed.status.code(), Code::corrupt);
    EXPECT_TRUE(streamed.content == content);
    EXPECT_LT(streamed.chunks, 300U) << "a small block counts for what it holds";
}

TEST_P(Loads, ALongFileIsReadInPiecesWhateverItsFrames) {
    if (simulated()) GTEST_SKIP() << "too slow to simulate";
    const Data large = sample_content(random, 4'000'000);
    const Data small = sample_content(random, 50'000);
    const Data frame = compress(large, {.level = 1});
    Data many;
    Data many_content;
    for (int i = 0; i < 40; ++i) {
        many = std::move(many) + compress(small, {.content_size = i % 2 == 0});
        many_content = std::move(many_content) + small;
    }
    const std::vector<Sample> all{
        {frame, large},
        {frame + many + skippable_frame(large) + frame, large + many_content + large},
        {many + with_wrong_checksum(frame), {}, Code::checksum_mismatch},
        {Data(frame.begin(), frame.end() - 200'000), {}, Code::truncated},
        {frame + Data(300'000, 'x'), {}, Code::not_zstandard},
        {many, many_content}};
    SourceMaker maker(device());
    std::vector<const Sample*> items;
    Load load;
    for (const Sample& sample : all) {
        items.push_back(&sample);
        load.sources.push_back(maker.make(From::file, sample.input));
    }
    for (const std::uint64_t factor : {1U, 4U}) {
        const LoaderOptions options{factor * least_loader_budget(device())};
        expect_items(run_load(device(), load, all.size(), To::pooled, 0, options), items, load, To::pooled,
                     0);
    }
}

TEST_P(Loads, AnUnreadableFileFailsAloneWithItsNameAndCause) {
    SourceMaker maker(device());
    const Data frame = compress({1, 2, 3});
    const auto path = maker.write_file(Data{0, 0} + frame);
    const Load load{.sources = {Source::file(path, {2}), Source::file(maker.folder() / "no\x1b[2Jfile"),
                                Source::file(maker.folder()), Source::file(path, {2, 99}),
                                Source::file(path.string() + '\0' + "x"),
                                Source::file(path, {2, 2 + frame.size()})}};
    const Loaded loaded = must(must(Loader::create(device())).run(load));
    EXPECT_THAT(loaded.sizes, testing::ElementsAre(3, 0, 0, 0, 0, 3));
    ASSERT_EQ(loaded.failures.size(), 4U);
    EXPECT_EQ(loaded.status().code(), Code::unreadable);
    EXPECT_THAT(loaded.status().message(), testing::StartsWith("item 1 ("));
    EXPECT_THAT(loaded.status().message(), HasSubstr("no?[2Jfile): cannot read the file: No such file"));
    EXPECT_EQ(loaded.failures[0].system_error, ENOENT);
    EXPECT_EQ(loaded.failures[1].file, maker.folder());
    EXPECT_THAT(loaded.failures[2].cause.message(), HasSubstr("bytes 2 to 99 are not among"));
    EXPECT_THAT(loaded.failures[3].cause.message(), HasSubstr("null character"));
}

TEST_P(Loads, CapsOnTheWindowAndDictionariesApplyToShortAndLongItems) {
    const Data model = sample_content(random, 3000);
    const Data content = resembling(random, model, effort(2000, 400'000));
    const Data input = compress(content, {.content_size = false, .window_log = 18, .dictionary = model});
    for (const std::uint64_t budget : {std::uint64_t{0}, least_loader_budget(device())}) {
        SourceMaker maker(device());
        Load load{.sources = {maker.make(From::file, input)},
                  .dictionaries = must(Dictionaries::create_one(device(), model))};
        EXPECT_EQ(run_load(device(), load, 1, To::pooled, 0, {budget})[0],
                  (LoadedItem{Code::ok, 0, content}));
        load.max_window_bytes = 1023;
        EXPECT_EQ(run_load(device(), load, 1, To::pooled, 0, {budget})[0].code, Code::window_too_large);
    }
}

TEST_P(Loads, AVectorIsLeftAloneUntilItIsFreeAndTheArgumentsAreGood) {
    const Loader loader = must(Loader::create(device()));
    const Data frame = compress({7});
    Data vector{1, 2, 3};
    Load load{.sources = {Source::host(frame)}, .destination = Destination::vector(vector), .alignment = 3};
    EXPECT_FALSE(loader.run(load));
    load.alignment = 1;
    load.wait_for = [&] {
        EXPECT_EQ(vector, (Data{1, 2, 3}));
        vector = Data(100'000);  // Its last user may even move it.
        return Status();
    };
    EXPECT_TRUE(loader.run(load));
    EXPECT_EQ(vector, Data{7});
}

/// The bytes of memory that a load asks for, starting from an empty pool.
std::uint64_t memory_taken(const Device& device, const Load& load, const LoaderOptions& options = {}) {
    device.trim_pool();
    std::atomic<std::uint64_t> taken = 0;
    const auto count = [&](std::uint64_t bytes, Memory /*memory*/) -> Result<AllocatedMemory> {
        taken += bytes;
        return AllocatedMemory{};
    };
    must(device.set_allocator({count, [](const AllocatedMemory& /*allocated*/, Memory /*memory*/) {}}));
    EXPECT_TRUE(must(Loader::create(device, options)).run(load));
    must(device.set_allocator({}));
    return taken;
}

TEST_P(Loads, ClosingTheGapOfABadItemTakesNoMoreMemory) {
    constexpr std::size_t item_bytes = 8000;
    std::vector<Data> frames;
    Data expected;
    for (std::uint8_t value = 0; value < 64; ++value) {
        frames.push_back(FrameBuilder(20, item_bytes).rle(value, item_bytes).finish());
        expected.insert(expected.end(), item_bytes, value);
    }
    const Data good = compress({1, 2, 3});
    const Data bad = with_wrong_checksum(good);
    const Buffer target = must(device().allocate(3 + expected.size()));
    Load load{.sources = {Source::host(good)}, .destination = Destination::device(target)};
    for (const Data& frame : frames) load.sources.push_back(Source::host(frame));
    const std::uint64_t when_sound = memory_taken(device(), load);

    load.sources[0] = Source::host(bad);
    EXPECT_LT(memory_taken(device(), load), when_sound + expected.size() / 4);
    Data found(expected.size());
    must(device().download(found, target));
    EXPECT_TRUE(found == expected);
}

TEST_P(Loads, AStagedFileThatTurnsOutLongStaysWithinTheBudget) {
    if (simulated()) GTEST_SKIP() << "too slow to simulate";
    FrameBuilder builder(17);
    for (int block = 0; block < 16; ++block) builder.raw(Data(12'000, 1)).rle(2, 110'000);
    SourceMaker maker(device());
    const Buffer target = must(device().allocate(16 * 122'000));
    const Load load{.sources = {maker.make(From::file, builder.finish())},
                    .destination = Destination::device(target)};
    const std::uint64_t budget = least_loader_budget(device());
    constexpr std::uint64_t window = 1 << 17;
    EXPECT_LE(memory_taken(device(), load, {budget}), budget + window);
}

TEST(LoadedFiles, ManyLargeOnesNeedFewDescriptors) {
    const Device cpu = must(Device::open("cpu", {.threads = 8}));  // Its bundles grow with its threads.
    SourceMaker maker(cpu);
    Load load{.destination = Destination::nowhere()};
    load.sources.assign(100, maker.make(From::file, compress({1}) + skippable_frame(Data(530'000))));
    const Loaded loaded = must(with_few_descriptors([&] { return must(Loader::create(cpu)).run(load); }));
    EXPECT_TRUE(loaded.status()) << loaded.status().message();
}

TEST_P(Loads, BadArgumentsAreNamed) {
    const auto refusal = [&](const Load& load) {
        const Status status = must(Loader::create(device())).run(load).status();
        EXPECT_EQ(status.code(), Code::invalid_argument);
        return status.message();
    };
    const Source empty = Source::host({});
    EXPECT_THAT(refusal({.ranges = std::vector<ByteRange>(1)}), HasSubstr("ranges need one source"));
    EXPECT_THAT(refusal({.alignment = 24}), HasSubstr("the alignment is 24"));
    EXPECT_THAT(refusal({.destinations = {Destination::host({})}}), HasSubstr("1 destinations for 0 items"));
    EXPECT_THAT(refusal({.sources = {empty}, .destinations = {Destination::pooled()}}),
                HasSubstr("must be all"));
    EXPECT_TRUE(Loader::create(device(), {least_loader_budget(device())}));
    EXPECT_FALSE(Loader::create(device(), {least_loader_budget(device()) - 1}));
}

TEST_P(Loads, DecompressIntoTheCallersMemory) {
    const Data content = sample_content(random, 2000);
    Data found(content.size());
    EXPECT_EQ(must(decompress_into(device(), found, compress(content))), content.size());
    EXPECT_EQ(found, content);
    EXPECT_EQ(decompress_into(device(), {found.data(), 1999}, compress(content)).status().message(),
              "the content has at least 2000 bytes, and the destination has room for 1999");
}

TEST_P(Loads, ContentOfNoStatedSizeKeepsLittleSpareMemory) {
    if (simulated()) GTEST_SKIP() << "too slow to simulate";
    const Data content = sample_content(random, 100'000);
    EXPECT_LT(
        must(decompress(device(), compress(content, {.content_size = false, .flush_every = 50}))).capacity(),
        3 * content.size());
}

ZLANE_ON_EVERY_DEVICE(Loads);

}  // namespace
}  // namespace zlane::test
