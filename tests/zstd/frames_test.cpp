// list_frames().
#include "support/frames.hpp"

#include "support/samples.hpp"

namespace zlane::test {
namespace {

TEST(ListFrames, DescribesEachFrameAndBlock) {
    Random random(3);
    const Data built = FrameBuilder(14).raw({1, 2}).rle(0, 500).huffman({0, 1}).finish();
    const Data model = sample_content(random, 500);
    const Data packed = compress(Data(1234, 'a'), {.dictionary = train_dictionary(random, model, 4242)});
    const FrameList list = list_frames(skippable_frame({7}) + built + packed);
    must(list.status);
    ASSERT_EQ(list.frames.size(), 3U);
    EXPECT_TRUE(list.frames[0].skippable);
    EXPECT_EQ(list.frames[0].size, 9U);

    const FrameInfo& first = list.frames[1];
    EXPECT_EQ(std::tuple(first.position, first.size, first.window_bytes),
              std::tuple(9U, built.size(), 1U << 14));
    EXPECT_FALSE(first.skippable || first.content_size || first.checksum);
    std::vector<std::tuple<std::uint64_t, BlockType, std::uint32_t>> blocks;
    blocks.reserve(first.blocks.size());
    for (const BlockInfo& block : first.blocks) blocks.emplace_back(block.position, block.type, block.size);
    EXPECT_EQ(blocks,
              (decltype(blocks){
                  {15, BlockType::raw, 2}, {20, BlockType::rle, 500}, {24, BlockType::compressed, 7}}));

    const FrameInfo& second = list.frames[2];
    EXPECT_EQ(second.content_size, 1234U);
    EXPECT_EQ(second.dictionary_id, 4242U);
    EXPECT_EQ(second.checksum.value_or(0) >> 24, packed.back());
}

TEST(ListFrames, KeepsTheFramesBeforeDamage) {
    const Data frame = FrameBuilder().raw({1, 2}).finish();
    const Data input = frame + skippable_frame({1, 2, 3}) + frame;
    for (std::size_t size = frame.size() + 1; size < input.size(); ++size) {
        const FrameList list = list_frames(Data(input.data(), input.data() + size));
        EXPECT_EQ(list.frames.size(), size < frame.size() + 11 ? 1U : 2U);
        EXPECT_EQ(list.status.code(), size == frame.size() + 11 ? Code::ok : Code::truncated);
    }
    EXPECT_EQ(list_frames(frame + Data{'x'}).status.code(), Code::not_zstandard);
    EXPECT_TRUE(list_frames({}).status);
}

TEST(ReadFrame, AgreesWithTheListOnEveryTruncationAndFetchesNoContent) {
    Random random(4);
    const Data content = sample_content(random, 400);
    const Data whole = compress(content, {.flush_every = 150}) + skippable_frame(Data(30)) +
                       compress(content, {.checksum = false, .content_size = false});
    for (std::size_t size = 1; size <= whole.size(); ++size) {
        const FrameList list = list_frames({whole.data(), size});
        Data fetched;
        const FetchBytes fetch = [&](std::uint64_t position, std::size_t bytes) {
            EXPECT_LE(position + bytes, size);
            fetched = Data(whole.data() + position, whole.data() + position + bytes);
            fetched.reserve(1);  // So that even no bytes have an address.
            return fetched.data();
        };
        std::uint64_t position = 0;
        for (const FrameInfo& expected : list.frames) {
            const FrameInfo found = must(read_frame(position, size, fetch));
            EXPECT_EQ(std::tie(found.size, found.skippable, found.content_size, found.checksum),
                      std::tie(expected.size, expected.skippable, expected.content_size, expected.checksum));
            position += found.size;
        }
        if (position == size) continue;
        EXPECT_EQ(read_frame(position, size, fetch).status().message(), list.status.message());
    }
    EXPECT_EQ(read_frame(0, 9, [](std::uint64_t, std::size_t) { return nullptr; }).status().code(),
              Code::unreadable);
}

}  // namespace
}  // namespace zlane::test
