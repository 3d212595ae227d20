// The largest counts: 2^31, or what the largest allocation holds. Only with ZLANE_TEST_LARGE set.
#include <cstdlib>

#include "primitives/checks.hpp"

namespace zlane::test {
namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

u32 scramble(u64 index) {
    return u32(((index + 1) * 0x9E3779B97F4A7C15 ^ index << 40) * 0xD6E8FEB86659FD93 >> 32);
}

class Large : public DeviceTest {
protected:
    void SetUp() override {
        if (!std::getenv("ZLANE_TEST_LARGE"))
            GTEST_SKIP() << "set ZLANE_TEST_LARGE; it needs up to 40 GiB on the device";
        if (simulated()) GTEST_SKIP() << "too large to simulate";
        DeviceTest::SetUp();
    }

    u64 most() { return std::min(max_elements, device().info().max_buffer_bytes / 4); }

    template <class T, class Generate>
    Buffer generate(u64 count, Generate value_at) {
        Buffer buffer = must(device().allocate(count * sizeof(T)));
        std::vector<T> piece;
        for (u64 first = 0; first < count; first += piece.size()) {
            piece.resize(std::min(piece_size, count - first));
            for (u64 i = 0; i < piece.size(); ++i) piece[i] = T(value_at(first + i));
            must(device().upload(buffer.span().subspan(first * sizeof(T)), piece));
        }
        return buffer;
    }

    /// How many of the first `count` words, taken in order, satisfy `is_right(index, word)`.
    template <class Check>
    u64 count_right(const Buffer& buffer, u64 count, Check is_right) {
        u64 right = 0;
        std::vector<u32> piece;
        for (u64 first = 0; first < count; first += piece.size()) {
            piece.resize(std::min(piece_size, count - first));
            must(device().download(piece, buffer.span().subspan(first * 4)));
            for (u64 i = 0; i < piece.size(); ++i) right += is_right(first + i, piece[i]) ? 1U : 0U;
        }
        return right;
    }

    static constexpr u64 piece_size = 1 << 22;
};

TEST_P(Large, FillAndScan) {
    const u64 count = most();
    const Buffer values = must(device().allocate(4 * count));
    for (const auto algorithm :
         {ScanAlgorithm::single_pass, ScanAlgorithm::reduce_then_scan, ScanAlgorithm::multi_level}) {
        const u32 step = 0x01020305 + u32(algorithm);
        must(fill(device(), {values, step, 4, 0, values.size()}));
        must(
            scan(device(), Scan{Type::u32, values.address(), values.address(), count, 0, {true, algorithm}}));
        EXPECT_EQ(count_right(values, count, [&](u64 i, u32 sum) { return sum == u32(i) * step; }), count);
    }
}

TEST_P(Large, Compact) {
    const u64 count = most();
    const Buffer flags = generate<std::uint8_t>(count, [](u64 i) { return i % 1024 != 1023; });
    const Buffer items = generate<u32>(count, scramble);
    const Buffer output = must(device().allocate(4 * count));
    const Buffer word = must(device().upload(std::array{u32(count)}));
    must(compact(device(), Compact{flags.address(), 1, items.address(), 4, false, output.address(),
                                   Count::on_device(word.address(), count), word.address()}));
    const u64 kept = count - count / 1024;
    EXPECT_EQ(count_right(word, 1, [&](u64 /*i*/, u32 found) { return found == kept; }), 1U);
    EXPECT_EQ(count_right(output, kept, [](u64 i, u32 item) { return item == scramble(i + i / 1023); }),
              kept);
}

TEST_P(Large, SortKeysEitherWay) {
    for (const auto algorithm : {SortAlgorithm::automatic, SortAlgorithm::count_then_scatter}) {
        Sort operation{.count = most(), .options = {.algorithm = algorithm}};
        u64& count = operation.count.maximum;
        while (must(scratch_bytes(device(), operation)) > device().info().max_buffer_bytes)
            count -= count / 1000;

        // An odd multiplier permutes the words,
        // so keys that rise and map back below the count are just the input.
        constexpr u32 multiplier = 0x9E3779B1;
        constexpr u32 inverse = 0x0E8B2F51;
        static_assert(multiplier * inverse == 1);
        const Buffer keys = generate<u32>(count, [](u64 i) { return u32(i) * multiplier; });
        operation.keys = operation.sorted_keys = keys.address();
        must(sort(device(), operation));
        u32 last = 0;
        const auto is_right = [&](u64 i, u32 key) {
            return (std::exchange(last, key) < key || i == 0) && key * inverse < count;
        };
        EXPECT_EQ(count_right(keys, count, is_right), count);
    }
}

TEST_P(Large, ReduceRunsAndRows) {
    const u64 count = most() / 2;  // The sort's scratch must fit one allocation too.
    const Buffer keys = generate<u32>(count, [](u64 i) { return ~u32(i); });
    const Buffer words = must(device().allocate(4 * (count >> 10) + 8));
    must(reduce(device(), Reduce{Type::u32, keys.address(), words.address(), count, Operator::min}));
    EXPECT_EQ(count_right(words, 1, [&](u64 /*i*/, u32 least) { return least == ~u32(count - 1); }), 1U);

    must(runs(
        device(),
        Runs{.keys = keys.address(), .count = count, .starts = words.address(), .options = {.shift = 10}}));
    EXPECT_EQ(count_right(words, count >> 10, [](u64 i, u32 start) { return start == i << 10; }),
              count >> 10);

    for (const u64 length : {50U, 3000U, 70'000'000U}) {
        must(sort(device(),
                  Sort{Type::u32, keys.address(), keys.address(), count, 0, 0, 0, {.row_length = length}}));
        const auto is_reversed = [&](u64 i, u32 key) {
            const u64 first = i - i % length;
            return key == ~u32(std::min(first + length, count) - 1 - (i - first));
        };
        EXPECT_EQ(count_right(keys, count, is_reversed), count) << "rows of " << length;
        must(sort(device(),
                  Sort{Type::u32, keys.address(), keys.address(), count, 0, 0, 0, {.descending = true}}));
    }
}

ZLANE_ON_EVERY_DEVICE(Large);

}  // namespace
}  // namespace zlane::test
