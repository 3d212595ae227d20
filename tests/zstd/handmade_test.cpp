// Frames at the edges of the format, and of the kernels' own data structures. libzstd gives the right bytes.
#include <bit>

#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/samples.hpp"
#include "support/streams.hpp"
#include "zstd/layout.hpp"

namespace zlane::test {
namespace {

constexpr std::uint32_t block_size = 128 << 10;

class Handmade : public DeviceTest {
protected:
    void expect_valid(const FrameBuilder& builder) { expect_valid(builder.finish()); }

    void expect_valid(const Data& frame) {
        const auto content = reference_decode(frame, 8 << 20);
        ASSERT_TRUE(content) << "libzstd refuses the frame";
        for (const Strategy strategy : strategies_of(device())) {
            EXPECT_TRUE(decoded_to(run_batch(device(), {{frame, content->size()}}, {strategy})[0], *content));
        }
        const Streamed streamed = run_stream(device(), frame, {.flush_every = frame.size() / 3 + 1});
        EXPECT_TRUE(streamed.status && streamed.content == *content) << streamed.status.message();
    }

    void expect_corrupt(const Data& input) {
        for (const Strategy strategy : strategies_of(device())) {
            EXPECT_EQ(run_batch(device(), {{input, 300'000}}, {strategy})[0].result.status, Code::corrupt);
        }
        EXPECT_EQ(run_stream(device(), input, {.flush_every = input.size() / 3 + 1}).status.code(),
                  Code::corrupt);
    }

    Data noise(std::size_t size, std::size_t values = 256) {
        Data bytes(size);
        for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(below(random_, values));
        return bytes;
    }

private:
    Random random_{7};
};

TEST_P(Handmade, EmptyAndOneByteBlocksBetweenMatches) {
    FrameBuilder frame;
    frame.raw({}).raw(noise(16380));
    for (std::size_t i = 0; i < effort(150, 70'000); ++i) frame.raw(noise(i % 2)).rle(9, i % 3 == 0);
    expect_valid(frame.sequences({}, {{0, 300, 250}}).raw({}));
}

TEST_P(Handmade, TheMostSequencesThatABlockHolds) {
    expect_valid(
        FrameBuilder().raw(noise(10)).sequences({}, std::vector<HandSequence>(block_size / 3, {0, 3, 1})));
}

TEST_P(Handmade, OneMatchFillsABlock) {
    expect_valid(FrameBuilder().raw(noise(7)).sequences({}, {{0, block_size, 7 + 3}}));
}

TEST_P(Handmade, TotalsCrossSixteenBits) {
    FrameBuilder frame;
    frame.sequences(noise(65'540), {{32'768, 3, 9}, {32'768, 3, 8}});
    frame.sequences(noise(5), {{1, 32'765, 700}, {1, 32'770, 900}, {1, 32'769, 600}});
    expect_valid(frame);
}

TEST_P(Handmade, OverlappingMatchesOfEveryShortPeriod) {
    FrameBuilder frame;
    frame.raw(noise(300));
    for (std::uint32_t period = 1; period < 135; ++period)
        frame.sequences(noise(9), {{9, 140 + period, period + 3}});
    expect_valid(frame);
}

TEST_P(Handmade, LongRunsAtEveryAlignmentAndPeriod) {
    FrameBuilder frame;
    frame.raw(noise(5000));
    for (const std::uint32_t period : {1U, 2U, 3U, 7U, 100U, 255U, 256U, 257U, 1025U, 4999U})
        frame.sequences(noise(2700 + period % 4), {{1300 + period % 7, 4100 + period, period + 3}});
    for (std::uint32_t size = 0; size < 20; ++size) frame.raw(noise(size)).rle(7, size).raw(noise(1));
    expect_valid(frame);
}

TEST_P(Handmade, LongLiteralsInEveryKindOfCode) {
    using Lengths = std::vector<std::uint32_t>;
    FrameBuilder frame;
    std::size_t size = dialect::MIN_LONG_LITERALS - 1;
    for (const Lengths& lengths : {Lengths{4, 4, 3, 2, 2, 2}, Lengths{11, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1},
                                   Lengths(2, 1), Lengths(128, 7), Lengths{4, 4, 4, 4, 2, 2, 2}})
        frame.four_streams(lengths, noise(size++, lengths.size()));
    expect_valid(frame.four_streams({2, 2, 1}, noise(effort(20'000, block_size), 3)));
}

// The code 111 reads the same from any bit, so a lane that guesses its start never falls into step.
TEST_P(Handmade, LongLiteralsWhoseCodesNeverResynchronise) {
    Data literals(dialect::MIN_LONG_LITERALS + 100, 8);
    literals[1] = literals[literals.size() - 2] = 0;
    expect_valid(FrameBuilder().four_streams({4, 4, 3, 3, 3, 3, 3, 3, 3}, literals));
}

TEST_P(Handmade, LongLiteralsUseUpTheirBitstreamsExactly) {
    const Data literals = noise(dialect::MIN_LONG_LITERALS + 2, 6);
    for (const int surplus : {-1, 1, 200})
        expect_corrupt(FrameBuilder().four_streams({4, 4, 3, 2, 2, 2}, literals, surplus).finish());

    // The last bitstream has more bits than its literals could take if all had the longest code.
    const int half = static_cast<int>(literals.size());
    expect_corrupt(FrameBuilder().four_streams({4, 4, 3, 2, 2, 2}, literals + literals, -half).finish());

    Data unmarked = FrameBuilder().four_streams({4, 4, 3, 2, 2, 2}, literals).finish();
    unmarked[unmarked.size() - 2] = 0;
    expect_corrupt(unmarked);
}

TEST_P(Handmade, LongLiteralsInBatchesOfFewAndOfManyBlocks) {
    if (simulated()) GTEST_SKIP() << "too large for the simulator";
    const Data literals = noise(dialect::MIN_LONG_LITERALS, 2);
    const Job job{FrameBuilder().four_streams({1, 1}, literals).finish(), literals.size()};
    for (const std::size_t count : {dialect::FEW_LITERAL_BLOCKS, dialect::FEW_LITERAL_BLOCKS + 1}) {
        for (const Outcome& outcome : run_batch(device(), std::vector(count, job)))
            ASSERT_TRUE(decoded_to(outcome, literals));
    }
}

// In these, the second block repeats the first one's tables. They then count as large, as they must for the
// block to get a whole group.
TEST_P(Handmade, LongSequencesEndAnywhereInARound) {
    FrameBuilder frame;
    frame.raw(noise(70)).sequences(noise(1), {{1, 3, 40}});
    constexpr std::uint32_t whole_rounds = std::bit_ceil(dialect::MIN_LONG_SEQUENCES);
    for (const std::uint32_t more : {0U, 1U, 31U, 63U, 64U, 65U}) {
        std::vector<HandSequence> list(whole_rounds + more);
        for (HandSequence& sequence : list) sequence = {1, 3, 32U + noise(1, 32)[0]};
        frame.sequences(noise(list.size() + more % 2), list, true);
    }
    expect_valid(frame);
}

TEST_P(Handmade, LongSequencesUseUpTheirBitstreamExactly) {
    constexpr std::size_t count = 600;  // Each takes five bits, all for its offset.
    constexpr HandSequence sequence{0, 3, 40};
    FrameBuilder builder;
    builder.raw(noise(70)).sequences({}, {sequence}).sequences({}, std::vector(count, sequence), true);
    // The low byte of the stated count is followed by the byte of modes, and then by the bitstream.
    Data frame = builder.finish();
    std::uint8_t& stated = frame[frame.size() - (5 * count / 8 + 1) - 2];
    ASSERT_EQ(stated, count % 256);
    for (const std::size_t wrong : {count - 1, count + 1}) {
        stated = static_cast<std::uint8_t>(wrong);
        expect_corrupt(frame);
    }
}

TEST_P(Handmade, LongSequencesOfRepeatedOffsets) {
    for (const std::uint32_t literals : {0U, 1U}) {
        std::vector<HandSequence> list(700);
        for (HandSequence& sequence : list) sequence = {literals, 4, 2U + noise(1, 2)[0]};
        FrameBuilder frame;
        frame.raw(noise(2000)).sequences({}, {{0, 3, 1500}, {0, 3, 1700}, {0, 3, 1900}});
        frame.sequences(noise(1), {list[0]}).sequences(noise(list.size() * literals), list, true);
        expect_valid(frame.sequences(noise(2), {list[0], list[1]}, true));
    }
}

TEST_P(Handmade, LongSequencesWhoseTotalsCrossSixteenBits) {
    for (const HandSequence sequence : {HandSequence{140, 3, 9}, HandSequence{1, 140, 9}}) {
        FrameBuilder frame;
        frame.raw(noise(9)).sequences(noise(sequence.literal_length), {sequence});
        const Data literals = noise(std::size_t{600} * sequence.literal_length);
        expect_valid(FrameBuilder(frame).sequences(literals, std::vector(600, sequence), true));
        expect_corrupt(frame.sequences(literals, std::vector(1200, sequence), true).finish());
    }
}

TEST_P(Handmade, RepeatOffsetCountsDownAcrossBlocks) {
    FrameBuilder frame;
    frame.raw(noise(17'000)).sequences({}, {{0, 4, 601 + 3}});
    for (int block = 0; block < 300; ++block) frame.sequences({}, {{0, 5, 3}, {0, 5, 3}}, block != 0);
    expect_valid(frame);
    expect_corrupt(frame.sequences({}, {{0, 5, 3}}).finish());  // From 1 to 0.
}

TEST_P(Handmade, TablesRepeatPastBlocksThatHaveNone) {
    FrameBuilder frame;
    frame.sequences(noise(12), {{12, 20, 10}});
    for (int block = 0; block < 140; ++block) frame.rle(1, 2);
    expect_valid(frame.sequences(noise(13), {{12, 20, 15}}, true));
}

TEST_P(Handmade, AHuffmanTableRepeatsPastBlocksThatHaveNone) {
    FrameBuilder frame;
    frame.huffman({0, 1, 1, 0, 1, 0, 0, 0, 1, 1});
    for (int block = 0; block < 140; ++block) frame.rle(1, 2).raw(noise(3));
    expect_valid(frame.huffman({1, 1, 0, 1, 0, 0, 1}, true));
}

TEST_P(Handmade, FramesOfNoByteAndOfOne) {
    expect_valid(FrameBuilder(10, 0).raw({}));
    expect_valid(skippable_frame(noise(5)) + skippable_frame({}));
    Data input;
    for (std::size_t i = 0; i < effort(150, 70'000); ++i)
        input = std::move(input) + FrameBuilder(10, 1).raw(noise(1)).finish();
    expect_valid(input);
}

TEST_P(Handmade, MatchesCopyFromRawAndRleBlocks) {
    const auto size = static_cast<std::uint32_t>(effort(20'000, block_size));
    expect_valid(FrameBuilder().raw(noise(size)).sequences({}, {{0, size, size + 3}}));
    expect_valid(FrameBuilder().rle(5, size).sequences(noise(1), {{1, 200, size}}));
}

TEST_P(Handmade, OneEndlessChainOfMatches) {
    FrameBuilder frame;
    frame.raw(noise(7)).sequences({}, {{0, 8, 7 + 3}});
    for (std::size_t block = 0; block < effort(3, 60); ++block) {
        frame.sequences({}, {{0, static_cast<std::uint32_t>(effort(9000, block_size)), 7 + 3}});
    }
    expect_valid(frame);
}

TEST_P(Handmade, NoSequencesStatedInTwoBytes) {
    const Data frame = FrameBuilder().block(2, 6, {3 << 3, 'a', 'b', 'c', 128, 0}).finish();
    EXPECT_EQ(must(decompress(device(), frame)), (Data{'a', 'b', 'c'}));  // libzstd 1.5.4 refuses it.
}

TEST_P(Handmade, TheLargestWindowCostsNothing) {
    expect_valid(FrameBuilder(31).raw(noise(50)).sequences({}, {{0, 9, 40}}));
}

TEST_P(Handmade, ContentMustHaveItsStatedSize) {
    const auto frame = [&](std::uint64_t stated) {
        FrameBuilder builder(20, stated);
        return builder.raw(noise(50)).raw(noise(41)).sequences({}, {{0, 9, 40}}).finish();
    };
    expect_valid(frame(100));
    for (const std::uint64_t wrong : {0ULL, 60ULL, 99ULL, 101ULL, 1ULL << 40}) expect_corrupt(frame(wrong));
}

TEST_P(Handmade, ALiteralStreamIsUsedUpExactly) {
    const auto frame = [](std::uint8_t literals) {
        const std::uint8_t header = 2 | static_cast<std::uint8_t>(literals << 4);
        return FrameBuilder().block(2, 7, {header, 3 << 6, 0, 128, 0x10, 0b1101, 0}).finish();  // Three bits.
    };
    expect_valid(frame(3));
    expect_corrupt(frame(2));
    expect_corrupt(frame(4));
}

TEST_P(Handmade, TheFourthBlockTypeIsReserved) { expect_corrupt(FrameBuilder().block(3, 1, {0}).finish()); }

TEST_P(Handmade, NothingCarriesOverFromTheFrameBefore) {
    const Data first = FrameBuilder().raw(noise(20'000)).sequences(noise(4), {{4, 8, 6}}).finish();
    expect_corrupt(first + FrameBuilder().sequences(noise(4), {{4, 8, 6}}, true).finish());
    expect_corrupt(first + FrameBuilder().raw(noise(20'000)).sequences({}, {{0, 8, 20'001 + 3}}).finish());
    expect_corrupt(FrameBuilder().huffman({0, 1}).finish() + FrameBuilder().huffman({0, 1}, true).finish());
}

TEST_P(Handmade, OffsetsStopAtTheWindow) {
    const auto frame = [&](std::uint32_t offset) {
        FrameBuilder builder(14);
        return builder.raw(noise(16'384)).raw(noise(100)).sequences({}, {{0, 8, offset + 3}});
    };
    expect_valid(frame(16'384));
    expect_corrupt(frame(16'385).finish());
    expect_corrupt(frame(0xC000'0000).finish());  // Looks like a symbolic offset.
    expect_corrupt(frame(0xFFFF'FFFC).finish());
}

TEST_P(Handmade, BlocksStopAtTheBlockMaximum) {
    expect_corrupt(FrameBuilder().rle(0, block_size + 1).finish());
    expect_corrupt(FrameBuilder(10).raw(noise(1025)).finish());
    expect_corrupt(
        FrameBuilder().block(2, 5, {0x1D, 0x00, 0x20, 7, 0}).finish());  // 128 Ki + 1 RLE literals.
    expect_corrupt(FrameBuilder(10).sequences(noise(1), {{1, 1024, 4}}).finish());
    expect_corrupt(
        FrameBuilder().raw({1}).sequences({}, std::vector<HandSequence>(40'000, {0, 131'074, 4})).finish());
}

TEST_P(Handmade, SequencesUseOnlyTheLiteralsThatExist) {
    expect_corrupt(FrameBuilder().sequences(noise(5), {{3, 3, 4}, {3, 3, 4}}).finish());
}

ZLANE_ON_EVERY_DEVICE(Handmade);

}  // namespace
}  // namespace zlane::test
