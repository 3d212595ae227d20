// The asset loader, on commands of zlane's own that stand for an engine's frames.
#include <gmock/gmock.h>

#include <deque>

#if defined(__linux__)
#include <sys/inotify.h>
#include <unistd.h>
#endif

#include "arrays/writers.hpp"
#include "support/frames.hpp"
#include "support/guarded.hpp"
#include "support/loads.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

using testing::HasSubstr;

class Assets : public DeviceTest {
protected:
    /// Records a frame, runs it, and tells the loader of the one before.
    AssetWork frame(AssetLoader& loader, const FrameBudget& budget, double seconds = 0) {
        loader.wait_for_reading();
        Commands commands = must(Commands::create(device()));
        const AssetWork work = must(loader.record(commands, budget));
        must(commands.run());
        for (FinishedAsset& asset : must(loader.finish(std::exchange(previous, work), seconds))) {
            order.push_back(asset.id);
            EXPECT_TRUE(finished.emplace(asset.id, std::move(asset)).second) << "reported twice";
        }
        return work;
    }

    /// Returns the frames that had work.
    std::size_t drain(AssetLoader& loader, const FrameBudget& budget) {
        std::size_t frames = 0;
        for (int turn = 0; turn < 500 && loader.pending() != 0; ++turn)
            frames += frame(loader, budget).number != 0;
        EXPECT_EQ(loader.pending(), 0U);
        return frames;
    }

    /// So many RLE blocks of 100 bytes, whose size a budget knows exactly.
    static Data blocks_of_100(std::uint8_t count) {
        FrameBuilder builder;
        for (std::uint8_t block = 0; block < count; ++block) builder.rle(block, 100);
        return builder.finish();
    }

    Random random{44};
    AssetWork previous;
    std::map<std::uint64_t, FinishedAsset> finished;
    std::vector<std::uint64_t> order;
};

TEST_P(Assets, ArriveWholeFromFilesAndMemoryUnderAnyBudget) {
    SourceMaker maker(device());
    const std::array shuffles{Shuffle::none, Shuffle::bc1, Shuffle::none, Shuffle::bc3, Shuffle::bits};
    std::vector<Data> contents;
    std::vector<Asset> assets;
    for (std::size_t i = 0; i < effort(5, 40); ++i) {
        contents.push_back(sample_content(random, i == 1   ? effort(5'000, 900'000)
                                                  : i == 2 ? 0
                                                           : below(random, 3000)));
        const Shuffle shuffle = shuffles[i % shuffles.size()];
        const Data input =
            compress(shuffled(contents[i], shuffle, 4),
                     {.content_size = i % 5 != 0, .flush_every = i == 1 ? effort(2'000, 0) : 0});
        assets.push_back({maker.make(i % 2 == 0 ? From::host : From::file, input),
                          {},
                          std::int32_t(below(random, 3)),
                          shuffle,
                          4});
    }
    for (const auto& [staging, seconds] : {std::pair(128U << 20, 1.0), std::pair(40'000U, 0.0)}) {
        GuardedRanges memory;
        for (const Data& content : contents) memory.add(content.size(), below(random, 16));
        memory.upload(device());
        AssetLoader loader = must(AssetLoader::create(device(), {2 << 20, staging}));
        finished.clear();
        previous = {};
        for (std::size_t i = 0; i < assets.size(); ++i) {
            assets[i].destination = memory.span(i);
            EXPECT_EQ(must(loader.submit(assets[i])), i + 1);
        }
        const std::size_t frames = drain(loader, {seconds});
        EXPECT_EQ(frames == 1, seconds == 1.0) << frames;
        memory.download(device());
        for (std::size_t i = 0; i < assets.size(); ++i) {
            EXPECT_TRUE(finished[i + 1].status) << i << ": " << finished[i + 1].status.message();
            EXPECT_EQ(finished[i + 1].size, contents[i].size());
            EXPECT_TRUE(memory.content(i) == contents[i]) << i;
        }
    }
}

TEST_P(Assets, AnUrgentOneGoesBetweenTheSlicesOfAnother) {
    const Data large = blocks_of_100(7), small = blocks_of_100(2);
    const Buffer memory = must(device().allocate(3000));
    // The large one takes all the staging that its priority may.
    AssetLoader loader = must(AssetLoader::create(device(), {2 << 20, 2000}));
    const auto submit = [&](const Data& input, std::uint64_t at, std::int32_t priority) {
        return must(loader.submit({Source::host(input), memory.span().subspan(at, 1000), priority}));
    };
    const FrameBudget budget{1, 250};
    const std::uint64_t first = submit(large, 0, 0), equal = submit(small, 1000, 0);
    EXPECT_EQ(frame(loader, budget).content_bytes, 200U);
    const std::uint64_t urgent = submit(small, 2000, 1);
    EXPECT_EQ(drain(loader, budget), 5U);
    EXPECT_THAT(order, testing::ElementsAre(urgent, first, equal));
    EXPECT_EQ(finished[first].size, 700U);
}

#if defined(__linux__)
TEST_P(Assets, ThoseThatAreReadTogetherOpenTheirPackOnce) {
    constexpr std::size_t count = 40, blocker_bytes = 1 << 20;
    SourceMaker maker(device());
    std::array<Data, 2> packs;
    for (std::size_t i = 0; i < count; ++i)
        packs[i % 2] = packs[i % 2] + FrameBuilder().rle(std::uint8_t(i), 1).finish();
    const std::array paths{maker.write_file(packs[0]), maker.write_file(packs[1])};
    const int watcher = inotify_init1(IN_NONBLOCK);
    if (watcher < 0) GTEST_SKIP() << "there is no inotify";
    // Equal events in a row would be merged, so the closes are watched too.
    for (const auto& path : paths) inotify_add_watch(watcher, path.c_str(), IN_OPEN | IN_CLOSE);

    // This one takes all the staging that its priority may, so the others are all waiting when it ends.
    const Data blocker = skippable_frame(Data(blocker_bytes, 0));
    const Buffer memory = must(device().allocate(count));
    AssetLoader loader = must(AssetLoader::create(device(), {2 << 20, 4 * blocker_bytes}));
    must(loader.submit({Source::host(blocker)}));
    const std::size_t each = packs[0].size() / (count / 2);
    for (std::size_t i = 0; i < count; ++i)
        must(loader.submit(
            {Source::file(paths[i % 2], {i / 2 * each, (i / 2 + 1) * each}), memory.span().subspan(i, 1)}));
    drain(loader, {1});

    int opens = 0;
    for (inotify_event event{}; read(watcher, &event, sizeof event) > 0;) opens += event.mask == IN_OPEN;
    close(watcher);
    EXPECT_EQ(opens, 2);
    Data found(count);
    must(device().download(found, memory));
    for (std::size_t i = 0; i < count; ++i) EXPECT_EQ(found[i], i);
}
#endif

TEST_P(Assets, TimingsCorrectTheEstimate) {
    const Data input = blocks_of_100(1);
    const Buffer memory = must(device().allocate(100));
    AssetLoader loader = must(AssetLoader::create(device(), {2 << 20}));
    const auto expected_after = [&](double measured) {
        must(loader.submit({Source::host(input), memory}));
        const double expected = frame(loader, {}).expected_seconds;
        frame(loader, {}, measured);
        return expected;
    };
    EXPECT_LT(expected_after(0.5), 0.002);
    EXPECT_NEAR(expected_after(0), 0.525, 0.001);
}

TEST_P(Assets, ABadOrCancelledOneEndsAlone) {
    SourceMaker maker(device());
    const Data content = sample_content(random, 600);
    const Data sound = compress(content, {.flush_every = 200}),
               unsized = compress(content, {.content_size = false, .flush_every = 200});
    Data wrong_checksum = sound;
    wrong_checksum.back() ^= 1;
    const Data needs_dictionary =
        sound + compress(content, {.flush_every = 200, .dictionary = train_dictionary(random, content, 9)});
    const std::vector<std::pair<Asset, Code>> cases{
        {{Source::host(unsized)}, Code::cancelled},
        {{Source::host(wrong_checksum)}, Code::checksum_mismatch},
        {{Source::file(maker.folder() / "absent")}, Code::unreadable},
        {{Source::file(maker.write_file(sound), {0, sound.size() + 1})}, Code::truncated},
        {{Source::host({sound.data(), 30})}, Code::truncated},
        {{Source::host(unsized), {}, 0, Shuffle::bc4}, Code::invalid_argument},
        {{Source::host(needs_dictionary)}, Code::dictionary_needed},
        {{maker.make(From::host, sound + sound)}, Code::output_too_small},
        {{Source::host(sound)}, Code::cancelled},
        {{Source::host(sound)}, Code::ok}};
    const Buffer memory = must(device().allocate(cases.size() * 600));
    AssetLoader loader = must(AssetLoader::create(device(), {2 << 20}));
    for (std::size_t i = 0; i < cases.size(); ++i) {
        Asset asset = cases[i].first;
        asset.destination = memory.span().subspan(i * 600, 600);
        must(loader.submit(asset));
    }
    EXPECT_TRUE(loader.cancel(9));
    frame(loader, {1, 0});
    EXPECT_TRUE(loader.cancel(1));  // It has one slice in flight.
    EXPECT_THAT(must(loader.finish({})), testing::IsEmpty());
    drain(loader, {1, 0});
    for (std::size_t i = 0; i < cases.size(); ++i)
        EXPECT_EQ(finished[i + 1].status.code(), cases[i].second) << i;
    EXPECT_EQ(finished[8].size, 1200U);
    EXPECT_FALSE(loader.cancel(10));
}

TEST_P(Assets, BadArgumentsAreNamed) {
    EXPECT_THAT(AssetLoader::create(device(), {1000}).status().message(), HasSubstr("at least 2097152"));
    AssetLoader loader = must(AssetLoader::create(device(), {2 << 20}));
    EXPECT_THAT(loader.submit({Source::device({})}).status().message(), HasSubstr("use decode"));
    EXPECT_THAT(loader.submit({{}, {0, 9}}).status().message(), HasSubstr("destination is null"));
    EXPECT_THAT(loader.finish({1}).status().message(), HasSubstr("did not record"));
    Commands own = must(Commands::create(device())),
             other = must(Commands::create(must(Device::open("cpu"))));
    EXPECT_THAT(loader.record(own, {-1}).status().message(), HasSubstr("seconds"));
    EXPECT_THAT(loader.record(other).status().message(), HasSubstr("another device"));
    EXPECT_EQ(must(loader.record(own)).number, 0U);
}

ZLANE_ON_EVERY_DEVICE(Assets);

}  // namespace
}  // namespace zlane::test
