#include "primitives/checks.hpp"
#include "primitives/common/layout.hpp"

namespace zlane::test {
namespace {

using u32 = std::uint32_t;

class Fills : public DeviceTest {
protected:
    /// Bit 0 of `on_device` puts the start there, and bit 1 the length.
    void check(std::size_t size, u32 start, u32 length, u32 pattern_bytes, std::size_t on_device) {
        SCOPED_TRACE(testing::Message()
                     << length << " bytes from " << start << " of " << size << ", " << on_device);
        GuardedRanges memory;
        const std::size_t target = memory.add(size, below(random, 16));
        const std::size_t words = memory.add(std::array{start, length, 0U});
        const std::size_t scratch =
            memory.add(must(scratch_bytes(device(), Fill{.start = Count::on_device(4, 1)})));
        memory.upload(device());

        const Address at = memory.span(words).address;
        const Fill operation{memory.span(target), 0x0807060504030201U >> (64 - 8 * pattern_bytes),
                             pattern_bytes, on_device & 1 ? Count::on_device(at, size, at + 8) : start,
                             on_device & 2 ? Count::on_device(at + 4, size, at + 8) : length};
        Commands commands = must(Commands::create(device()));
        must(fill(commands, operation, memory.span(scratch)));
        must(commands.run());
        memory.download(device());

        Data expected(size, GuardedRanges::dirt);
        const std::size_t end = std::size_t{start} + length;
        for (std::size_t i = start; i < std::min(end, size); ++i) {
            expected[i] = std::uint8_t(operation.pattern >> (8 * ((i - start) % pattern_bytes)));
        }
        EXPECT_TRUE(memory.content(target) == expected);
        EXPECT_EQ(memory.content<u32>(words)[2], end > size ? 1U : 0U);
    }

    Random random{8};
};

TEST_P(Fills, EveryPatternAtAnyAlignment) {
    for (const std::size_t length :
         sizes_around({8, 16, 128, 144, 4096, dialect::FILL_TILE_BYTES, effort(100'000, 3'000'000)})) {
        for (const u32 pattern_bytes : {1U, 2U, 4U, 8U}) {
            const auto start = u32(below(random, 200));
            check(start + length + below(random, 2) * 40, start, u32(length), pattern_bytes,
                  below(random, 4));
        }
    }
}

TEST_P(Fills, ADeviceRangeStopsAtTheEndOfTheTarget) {
    check(1000, 900, 101, 4, 3);
    check(1000, 0, UINT32_MAX, 8, 2);
    check(1000, UINT32_MAX, 5, 2, 3);
}

TEST_P(Fills, BadArgumentsAreNamed) {
    const Buffer memory = must(device().allocate(100));
    EXPECT_THAT(fill(device(), {memory, 0, 3}).message(), HasSubstr("Fill::pattern_bytes is 3"));
    EXPECT_THAT(fill(device(), {memory, 256, 1}).message(), HasSubstr("does not fit"));
    EXPECT_THAT(fill(device(), {memory, 0, 1, 50, 51}).message(), HasSubstr("ends at 101"));
    EXPECT_THAT(fill(device(), {memory, 0, 1, UINT64_MAX, 2}).message(), HasSubstr("the limit is"));
    EXPECT_TRUE(prepare(device(), Fill{}));
}

ZLANE_ON_EVERY_DEVICE(Fills);

}  // namespace
}  // namespace zlane::test
