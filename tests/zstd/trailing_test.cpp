// Trailing::ignore gives the same verdict and content wherever it is offered.
#include "support/frames.hpp"
#include "support/samples.hpp"
#include "support/streams.hpp"

namespace zlane::test {
namespace {

class TrailingData : public DeviceTest {
protected:
    void expect(const Data& input, Code code, const Data& content = {}) {
        const auto whole = decompress(device(), input, {.trailing = Trailing::ignore});
        EXPECT_EQ(whole.status().code(), code);
        EXPECT_TRUE(!whole || *whole == content);
        for (const std::size_t piece : {std::size_t{1}, std::size_t{3}, SIZE_MAX}) {
            const Streamed streamed =
                run_stream(device(), input, {.piece = piece, .options = {.trailing = Trailing::ignore}});
            EXPECT_EQ(streamed.status.code(), code) << piece;
            EXPECT_TRUE(!streamed.status || streamed.content == content);
        }
        const auto size =
            must(RangeReader::open(device(), Readable::host(input), {.trailing = Trailing::ignore})).size();
        EXPECT_EQ(size.status().code(), code);
        EXPECT_TRUE(!size || *size == content.size());
        EXPECT_EQ(read_frames(Readable::host(input), Trailing::ignore).status.code(), code);
    }

    const Data text{'a', 'b', 'c'};
    const Data frame = FrameBuilder().raw(text).finish();
};
ZLANE_ON_EVERY_DEVICE(TrailingData);

TEST_P(TrailingData, EndsTheInput) {
    for (const Data& rest : {Data(1), Data(600), Data{0x28}, Data{0x28, 0xB5, 0x2F},
                             Data{0x28, 0xB5, 0x2F, 0}, Data{0x50, 0x2A}, Data{9} + frame}) {
        const Data frames = frame + skippable_frame({1}) + frame;
        expect(frames + rest, Code::ok, text + text);
        EXPECT_EQ(must(end_of_frames(Readable::host(frames + rest))), frames.size());
        EXPECT_FALSE(decompress(device(), frames + rest));
        EXPECT_FALSE(read_frames(Readable::host(frames + rest)).status);
    }
    expect(frame, Code::ok, text);
    expect({}, Code::ok);
}

TEST_P(TrailingData, HidesNoDamage) {
    expect(Data(20), Code::not_zstandard);
    expect({0x28, 0xB5}, Code::truncated);
    for (std::size_t size = 4; size < frame.size(); size += effort(3, 1))
        expect(frame + Data(frame.data(), frame.data() + size), Code::truncated);
    expect(frame + Data{0x50, 0x2A, 0x4D, 0x18}, Code::truncated);
    expect(frame + Data{0x50, 0x2A, 0x4D, 0x18, 9, 0, 0, 0, 1}, Code::truncated);
    expect(frame + Data{0x28, 0xB5, 0x2F, 0xFD, 0x08, 0, 0, 0, 0}, Code::corrupt);
}

}  // namespace
}  // namespace zlane::test
