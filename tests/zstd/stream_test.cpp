// StreamDecoder: however the input is cut, the content and the verdict are those of a batch.
#include <gmock/gmock.h>

#include "loader/stream/stream.hpp"
#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/samples.hpp"
#include "support/streams.hpp"

namespace zlane::test {
namespace {

class Stream : public DeviceTest {
protected:
    /// Returns the number of chunks.
    std::size_t expect_content(const Data& input, const Feed& feed, const Data& expected) {
        const Streamed streamed = run_stream(device(), input, feed);
        EXPECT_TRUE(streamed.status) << streamed.status.message();
        EXPECT_TRUE(streamed.content == expected);
        return streamed.chunks;
    }

    /// From the message that refuses a smaller one.
    std::uint64_t least_budget() {
        const std::string message = StreamDecoder::create(device(), {.memory_budget = 1}).status().message();
        return std::stoull(message.substr(message.find("budget of ") + 10));
    }

    Random random{8};
    const Data content = sample_content(random, 3000);
    const Data frame = compress(content, {.flush_every = 600});
};

TEST_P(Stream, InputComesInPiecesOfAnySize) {
    const Data input = skippable_frame(content) + frame + skippable_frame({}) + compress({}) +
                       compress(content, {.content_size = false}) + skippable_frame({1});
    for (const std::size_t piece : {1U, 2U, 7U, 1000U})
        expect_content(input, {.piece = piece}, content + content);
    expect_content({}, {}, {});
}

TEST_P(Stream, AFrameResumesAfterAnyBlockAndItsRingWraps) {
    for (const int window_log : {10, 12, 0}) {
        const Data large = sample_content(random, effort(9000, 200'000));
        const Data input = compress(
            large,
            {.level = 19, .content_size = window_log != 12, .window_log = window_log, .flush_every = 700});
        const std::size_t flush_every = input.size() / effort(8, 60);
        for (const Memory output : {Memory::host, Memory::device}) {
            EXPECT_GT(
                expect_content(input, {.flush_every = flush_every, .options = {.output = output}}, large),
                4U);
        }
    }
}

TEST_P(Stream, TheLeastBudgetWillDo) {
    const Data large = sample_content(random, effort(140'000, 3'000'000));
    const Data input = compress(large) + frame + compress(large, {.content_size = false, .window_log = 18});
    EXPECT_GT(expect_content(input, {.options = {.memory_budget = least_budget()}}, large + content + large),
              2U);
    EXPECT_FALSE(StreamDecoder::create(device(), {.memory_budget = least_budget() - 1}));
}

TEST_P(Stream, FlushYieldsEveryWholeBlockAndReadNeverWaitsForInput) {
    StreamDecoder decoder = must(StreamDecoder::create(device()));
    const Data input = FrameBuilder().raw({1, 2, 3}).raw({4, 5}).finish();
    Bytes most{input.data(), input.size() - 1};
    decoder.write(most);
    EXPECT_EQ(most.size, 0U);
    EXPECT_EQ(must(decoder.read()).size(), 0U);
    decoder.flush();
    EXPECT_EQ(must(decoder.read()).size(), 3U);
    EXPECT_EQ(must(decoder.read()).size(), 0U);

    Bytes last{&input.back(), 1};
    decoder.write(last);
    decoder.finish();
    EXPECT_FALSE(decoder.done());
    EXPECT_EQ(must(decoder.read()).size(), 2U);
    EXPECT_TRUE(decoder.done());
    EXPECT_EQ(decoder.framed_bytes(), input.size());
}

TEST_P(Stream, EveryTruncationIsReportedAfterTheWholeBlocks) {
    const Data input = FrameBuilder(20, 5).raw({1, 2, 3}).rle(4, 2).finish() + skippable_frame({9, 9});
    for (std::size_t size = 1; size < input.size(); ++size) {
        const Data cut(input.data(), input.data() + size);
        const Streamed streamed = run_stream(device(), cut, {.piece = 1 + size % 5});
        EXPECT_EQ(streamed.status.message(), list_frames(cut).status.message()) << size;
        EXPECT_EQ(streamed.content.size(), size < 20 ? 0U : size < 24 ? 3U : 5U);
    }
}

TEST_P(Stream, DamageComesAfterTheContentBeforeIt) {
    // The second fault is found by an earlier stage than the first.
    const Data bad = FrameBuilder().raw({1, 2}).sequences({}, {{0, 3, 9}}).huffman({0, 1}, true).finish();
    const Streamed streamed = run_stream(device(), frame + bad + frame);
    EXPECT_EQ(streamed.status.message(), to_status({Code::corrupt, 0, 0, frame.size() + 11}).message());
    EXPECT_EQ(streamed.content, (content + Data{1, 2}));
}

TEST_P(Stream, ChecksumsSpanPieces) {
    Data input = frame + frame;
    input.back() ^= 1;
    const Streamed streamed = run_stream(device(), input + frame, {.flush_every = 900});
    EXPECT_EQ(streamed.status.message(),
              to_status({Code::checksum_mismatch, 0, 0, input.size() - 4}).message());
    EXPECT_EQ(streamed.content, content + content);
    expect_content(input, {.options = {.verify_checksums = false}}, content + content);
}

TEST_P(Stream, CapsRefuseAtTheHeaderWhereTheyCan) {
    const Data unsized = compress(content, {.content_size = false, .window_log = 11});
    expect_content(unsized, {.options = {.max_window_bytes = 2048, .max_output_bytes = 3000}}, content);
    const Streamed wide = run_stream(device(), unsized, {.options = {.max_window_bytes = 2047}});
    EXPECT_EQ(wide.status.code(), Code::window_too_large);
    EXPECT_THAT(wide.status.message(), testing::HasSubstr("a window of 2048 bytes"));
    EXPECT_TRUE(wide.content.empty());

    for (const bool stated : {true, false}) {
        const Streamed capped =
            run_stream(device(), stated ? frame : unsized, {.options = {.max_output_bytes = 2999}});
        EXPECT_EQ(capped.status.code(), Code::output_too_small);
        EXPECT_EQ(capped.content.size(), stated ? 0U : 2999U);
    }
}

/// The loader fails one item for a code such as this, and the whole load for one about the call.
TEST_P(Stream, InputThatChangesAfterItsHeadersWereReadIsCorrupt) {
    const Data input = FrameBuilder().rle(1, 10).rle(2, 10).rle(3, 10).finish();
    constexpr std::size_t two_blocks = 8;
    loading::Stream stream(device(), {}, must(loading::plan_stream(device(), {}, "the test")));
    Bytes start{input.data(), input.size() - two_blocks};
    stream.write(start);
    std::uint8_t* second_header = nullptr;
    const auto read_rest = [&](WritableBytes room) {
        second_header = static_cast<std::uint8_t*>(room.data);
        std::copy(input.end() - two_blocks, input.end(), second_header);
        return Bytes{room.data, two_blocks};
    };
    ASSERT_EQ(stream.write_in_place(read_rest), two_blocks);

    second_header[1] = 1;  // The block grows by 32 bytes.
    stream.finish();
    const Status failure = stream.read().status();
    EXPECT_EQ(failure.code(), Code::corrupt);
    EXPECT_THAT(failure.message(), testing::HasSubstr("the input changed"));
}

TEST_P(Stream, MutationsGetTheVerdictOfABatch) {
    const Device cpu = must(Device::open("cpu"));
    const Data whole = frame + compress(content, {19, false, false, 10, 500});
    for (std::size_t trial = 0; trial < effort(6, runs_kernels() ? 100 : 1500); ++trial) {
        Data input = whole;
        mutate(random, input);
        const auto expected = decompress(cpu, input, {.verify_checksums = trial % 2 == 0});
        const Feed feed{
            1 + below(random, 3000), 500 + below(random, 2000), {.verify_checksums = trial % 2 == 0}};
        const Streamed streamed = run_stream(device(), input, feed);
        ASSERT_EQ(static_cast<bool>(streamed.status), static_cast<bool>(expected))
            << trial << streamed.status.message();
        EXPECT_LT(streamed.status.code(), Code::scratch_too_small) << streamed.status.message();
        EXPECT_NE(streamed.status.code(), Code::output_too_small);
        EXPECT_TRUE(!expected || streamed.content == *expected) << trial;
    }
}

TEST_P(Stream, ItCanBeDroppedWhileItWorks) {
    StreamDecoder decoder = must(StreamDecoder::create(device()));
    for (int piece = 0; piece < 3; ++piece) {
        Bytes input = frame;
        decoder.write(input);
        decoder.flush();
    }
    EXPECT_EQ(must(decoder.read()).size(), content.size());
}

/// The offset is the window, 2 GiB, and the content passes 4 GiB.
TEST_P(Stream, TheLargestWindow) {
    if (!std::getenv("ZLANE_TEST_LARGE") || simulated())
        GTEST_SKIP() << "needs ZLANE_TEST_LARGE and a real device";
    constexpr std::uint32_t window = 1U << 31;
    constexpr std::uint32_t block = 128 << 10;
    const Data mark = sample_content(random, block);
    FrameBuilder builder(31);
    builder.raw(mark);
    for (int lap = 0; lap < 2; ++lap) {
        for (std::uint32_t filler = 1; filler < window / block; ++filler) builder.rle(0, block);
        builder.sequences({}, {{0, block, window + 3}});
    }
    std::uint64_t size = 0;
    Data tail;
    must(feed_stream(device(), builder.finish(), {}, [&](Bytes chunk) {
        const auto* end = static_cast<const std::uint8_t*>(chunk.data) + chunk.size;
        tail.assign(end - block, end);
        size += chunk.size;
    }));
    EXPECT_EQ(size, 2ULL * window + block);
    EXPECT_TRUE(tail == mark);

    if (device().info().max_buffer_bytes < size) return;
    const Data input = builder.finish();
    const Buffer source = must(device().upload(input));
    const Buffer target = must(device().allocate(size));
    const Buffer item =
        must(device().upload(std::vector<Item>{{source.address(), input.size(), target.address(), size}}));
    const Buffer result = must(device().allocate(sizeof(ItemResult), Memory::host));
    const Buffer scratch = must(device().allocate(must(decode_scratch_bytes(device(), measure(input)))));
    Commands commands = must(Commands::create(device()));
    must(decode(commands, {item.address(), result.address(), 1}, measure(input), scratch));
    must(commands.run());
    EXPECT_EQ(static_cast<const ItemResult*>(result.data())->size, size);
    Data found(block);
    must(device().download(found, target.span().subspan(size - block)));
    EXPECT_TRUE(found == mark) << "in a batch";
}

ZLANE_ON_EVERY_DEVICE(Stream);

}  // namespace
}  // namespace zlane::test
