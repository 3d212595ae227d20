// decompress() and decompress_to_buffer().
#include <future>

#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

class OneCall : public DeviceTest {
protected:
    Random random{11};
    const Data content = sample_content(random, 5000);
    const Data frame = compress(content);
    const Data unsized = compress(content, {.content_size = false});
};

TEST_P(OneCall, GivesBytesOrABuffer) {
    EXPECT_EQ(must(decompress(device(), frame)), content);
    EXPECT_EQ(must(decompress(device(), {})), Data());

    const Buffer buffer = must(decompress_to_buffer(device(), unsized));
    Data found(buffer.size());
    must(device().download(found, buffer));
    EXPECT_EQ(found, content);
}

TEST_P(OneCall, GrowsPastItsGuessForFramesWithoutASize) {
    FrameBuilder builder;
    for (int block = 0; block < 9; ++block) builder.rle(42, 128 << 10);
    EXPECT_TRUE(must(decompress(device(), builder.finish())) == Data(9 << 17, 42));
}

TEST_P(OneCall, VerifiesEveryChecksum) {
    Data bad = frame;
    bad.back() ^= 1;
    for (const Data& input : {bad, frame + bad + frame, unsized + bad}) {
        EXPECT_EQ(decompress(device(), input).status().code(), Code::checksum_mismatch);
        EXPECT_EQ(decompress_to_buffer(device(), input).status().code(), Code::checksum_mismatch);
        EXPECT_TRUE(decompress(device(), input, {.verify_checksums = false}));
    }
    EXPECT_EQ(must(decompress(device(), frame + frame)), content + content);
}

TEST_P(OneCall, KeepsToTheCapOnOutput) {
    for (const Data& input : {frame, unsized}) {
        EXPECT_TRUE(decompress(device(), input, {.max_output_bytes = content.size()}));
        EXPECT_EQ(decompress(device(), input, {.max_output_bytes = content.size() - 1}).status().code(),
                  Code::output_too_small);
    }
}

TEST_P(OneCall, RefusesFromTheHeadersWhatCannotFitTheCap) {
    FrameBuilder builder;
    builder.raw({1});
    for (int block = 0; block < 10; ++block)
        builder.sequences({}, std::vector<HandSequence>(40'000, {0, 3, 1}));
    const Status status = decompress(device(), builder.finish(), {.max_output_bytes = 1000}).status();
    EXPECT_EQ(status.code(), Code::output_too_small);
    EXPECT_EQ(status.message(), "the content has at least 1200001 bytes, and the cap is 1000");
}

TEST_P(OneCall, ADeclaredSizeAllocatesNothing) {
    const Data declares_one_exabyte{0x28, 0xB5, 0x2F, 0xFD, 0xE0, 0, 0, 0, 0, 0, 0, 0, 0x10, 0x09, 0, 0, 'x'};
    EXPECT_EQ(decompress(device(), declares_one_exabyte).status().code(), Code::corrupt);
}

/// Too many blocks for one submission, with and without a stated size.
TEST_P(OneCall, LongInputIsCutIntoSubmissions) {
    if (simulated()) GTEST_SKIP() << "too slow to simulate";
    constexpr std::size_t blocks = 140'000;
    const Data expected = sample_content(random, blocks);
    for (const auto stated : {std::optional<std::uint64_t>(), std::optional<std::uint64_t>(blocks)}) {
        FrameBuilder builder(20, stated);
        for (const std::uint8_t byte : expected) builder.rle(byte, 1);
        EXPECT_TRUE(must(decompress(device(), builder.finish())) == expected);
        const Buffer buffer = must(decompress_to_buffer(device(), builder.finish()));
        Data found(buffer.size());
        must(device().download(found, buffer));
        EXPECT_TRUE(found == expected);
    }
}

TEST_P(OneCall, ThreadsShareADevice) {
    std::vector<std::future<Data>> threads(8);
    for (auto& thread : threads)
        thread = std::async(std::launch::async, [&] { return must(decompress(device(), frame)); });
    for (auto& thread : threads) EXPECT_EQ(thread.get(), content);
}

ZLANE_ON_EVERY_DEVICE(OneCall);

}  // namespace
}  // namespace zlane::test
