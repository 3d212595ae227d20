#include <gmock/gmock.h>

#include <algorithm>
#include <cerrno>
#include <numeric>

#include "arrays/writers.hpp"
#include "support/few_descriptors.hpp"
#include "support/guarded.hpp"
#include "support/loads.hpp"
#include "zlane/array.hpp"

namespace zlane::test {
namespace {

using Positions = std::vector<std::uint64_t>;

TEST(SelectedChunks, AreThoseThatHoldAPosition) {
    for (std::uint64_t combination = 0; combination < 6 * 7 * 7 * 9; ++combination) {
        const std::uint64_t length = 1 + combination % 6;
        const Slice slice{combination / 6 % 7, combination / 42 % 7, 1 + combination / 294};
        Positions expected;
        for (std::uint64_t i = 0; i < slice.count; ++i)
            expected.push_back((slice.start + i * slice.step) / length);
        expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
        EXPECT_EQ(must(selected_chunks(slice, length)), expected);
    }
    EXPECT_EQ(must(selected_chunks({1ULL << 62, 1, UINT64_MAX}, 4)), Positions{1ULL << 60});
    EXPECT_FALSE(selected_chunks({0, 3, 1ULL << 63}, 4));
    EXPECT_FALSE(selected_chunks({0, 3, 0}, 4));
    EXPECT_FALSE(selected_chunks({0, 3, 1}, 0));
}

/// What a read should give, element by element. `contents` has each chunk by its place, or nothing for a
/// fill.
Data select_slowly(const ArrayRead& read, const std::vector<Data>& contents) {
    const std::size_t axes = read.chunk_shape.size();
    std::vector<Positions> chunks;
    std::size_t elements = 1;
    for (std::size_t axis = 0; axis < axes; ++axis) {
        chunks.push_back(must(selected_chunks(read.selection[axis], read.chunk_shape[axis])));
        elements *= read.selection[axis].count;
    }
    Data selected;
    Positions position(axes);
    for (std::size_t element = 0; element < elements; ++element) {
        for (std::size_t axis = axes, rest = element; axis-- != 0; rest /= read.selection[axis].count)
            position[axis] =
                read.selection[axis].start + rest % read.selection[axis].count * read.selection[axis].step;
        std::size_t place = 0;
        std::size_t offset = 0;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const auto chunk =
                std::ranges::lower_bound(chunks[axis], position[axis] / read.chunk_shape[axis]);
            place = place * chunks[axis].size() + std::size_t(chunk - chunks[axis].begin());
            const std::size_t stored = read.order.empty() ? axis : read.order[axis];
            offset = offset * read.chunk_shape[stored] + position[stored] % read.chunk_shape[stored];
        }
        for (std::size_t byte = 0; byte < read.element_bytes; ++byte) {
            const std::uint8_t fill = read.fill.empty() ? 0 : read.fill[byte];
            const Data& content = contents[place];
            selected.push_back(content.empty()
                                   ? fill
                                   : content[offset * read.element_bytes + (byte ^ (read.swap_bytes - 1))]);
        }
    }
    return selected;
}

class ArrayReads : public DeviceTest {
protected:
    /// Makes up the selected chunks, and stores them in so many sources, every other one a file.
    std::vector<Data> store(ArrayRead& read, std::size_t sources, SourceMaker& maker) {
        std::size_t places = 1;
        std::size_t chunk_bytes = read.element_bytes;
        for (std::size_t axis = 0; axis < read.chunk_shape.size(); ++axis) {
            places *= must(selected_chunks(read.selection[axis], read.chunk_shape[axis])).size();
            chunk_bytes *= read.chunk_shape[axis];
        }
        std::vector<Data> contents(places);
        stored.assign(sources, {});
        for (std::size_t place = places; place-- != 0;) {
            StoredChunk& chunk = read.chunks.emplace_back(StoredChunk{place});
            if (place % 7 == 3) continue;
            contents[place] = sample_content(random, chunk_bytes);
            chunk.source = below(random, sources);
            chunk.skipped_filters = below(random, 6) == 0 ? below(random, 16) : 0;
            Data& source = stored[chunk.source];
            source.resize(source.size() + below(random, 4) / 3);
            chunk.range.start = source.size();
            source = std::move(source) + stored_chunk(random, contents[place], read.filters,
                                                      std::uint32_t(chunk.skipped_filters));
            chunk.range.stop = source.size();
        }
        for (const Data& source : stored)
            read.sources.push_back(read.sources.size() % 2 == 0 ? ChunkSource(maker.write_file(source))
                                                                : Bytes(source));
        return contents;
    }

    std::vector<LoadFailure> expect_read(ArrayRead read, const Data& expected) {
        GuardedRanges memory;
        memory.add(expected.size(), below(random, 2) * below(random, 16));
        memory.upload(device());
        read.destination = memory.span(0);
        std::vector<LoadFailure> failures = must(read_array(device(), read));
        memory.download(device());
        EXPECT_TRUE(memory.content(0) == expected);
        return failures;
    }

    Random random{20};
    std::vector<Data> stored;
};

TEST_P(ArrayReads, AnySelectionOfAnyLayout) {
    for (std::size_t round = 0; round < effort(8, 120); ++round) {
        SCOPED_TRACE(round);
        ArrayRead read{.element_bytes = std::array{1U, 2U, 4U, 8U, 12U}[below(random, 5)]};
        read.swap_bytes = below(random, 3) == 0 ? std::gcd(read.element_bytes, 8U) : 1;
        read.filters = random_filters(random, read.element_bytes);
        if (below(random, 2) == 0) read.fill = sample_content(random, read.element_bytes);
        for (std::uint32_t axis = 0; axis < round % 4; ++axis) {
            const std::size_t length = 1 + below(random, 12);
            read.chunk_shape.push_back(length);
            read.selection.push_back(below(random, 2) == 0
                                         ? Slice{length, length * (axis == 0 ? 3 : 1)}
                                         : Slice{below(random, 30), below(random, effort(4, 9)),
                                                 1 + below(random, 2) * below(random, 14)});
            if (round % 3 == 0)
                read.order.insert(read.order.begin() + std::ptrdiff_t(below(random, axis + 1)), axis);
        }
        SourceMaker maker(device());
        const std::vector<Data> contents = store(read, 1 + below(random, 3), maker);
        EXPECT_TRUE(expect_read(read, select_slowly(read, contents)).empty());
    }
}

// With the least budget a pass takes one such chunk, or a few, and the largest is cut up by the loader.
TEST_P(ArrayReads, ManyPassesAndLargeFiles) {
    if (simulated()) GTEST_SKIP() << "too slow for the simulator";
    for (const std::uint64_t length : {100U, 40'000U, 700'000U}) {
        SourceMaker maker(device());
        ArrayRead read{
            .chunk_shape = {2, length}, .element_bytes = 2, .filters = {{Filter::Kind::shuffle, 2}, {}}};
        read.selection = {{1, length == 100 ? 300U : 8U}, {0, length}};
        const std::vector<Data> contents = store(read, 1, maker);
        const Data expected = select_slowly(read, contents);
        for (const std::uint64_t budget : {least_loader_budget(device()), std::uint64_t{40} << 20}) {
            read.memory_budget = budget;
            EXPECT_TRUE(expect_read(read, expected).empty());
        }
    }
}

TEST_P(ArrayReads, ABadChunkFailsAloneAndReadsAsTheFillValue) {
    SourceMaker maker(device());
    const Data good = compress(Data(4, 5));
    Data damaged = good;
    damaged.back() ^= 1;
    const Data bomb = compress(Data(100'000), {.content_size = false});
    const Data short_one = compress(Data(3, 5));
    const auto shard = maker.write_file(good + Data(3));
    ArrayRead read{.chunk_shape = {4}, .fill = {9}, .filters = {{}}, .selection = {{0, 36}}};
    read.sources = {shard,       maker.folder() / "absent", maker.folder(), Bytes(damaged),
                    Bytes(bomb), Bytes(short_one),          Bytes()};
    read.chunks = {{0, 0, {0, good.size()}}, {1, 0, {good.size(), good.size() + 4}}};
    for (std::uint64_t source = 1; source < 7; ++source) read.chunks.push_back({source + 1, source});

    const auto failures = expect_read(read, Data(4, 5) + Data(28, 9) + Data(4, GuardedRanges::dirt));
    std::vector<std::pair<std::size_t, Code>> found;
    found.reserve(failures.size());
    for (const LoadFailure& failure : failures) found.emplace_back(failure.item, failure.cause.code());
    ASSERT_EQ(found, (decltype(found){{1, Code::truncated},
                                      {2, Code::unreadable},
                                      {3, Code::unreadable},
                                      {4, Code::checksum_mismatch},
                                      {5, Code::output_too_small},
                                      {6, Code::truncated},
                                      {7, Code::truncated}}));
    EXPECT_EQ(failures[0].file, shard);
    EXPECT_EQ(failures[1].system_error, ENOENT);
}

TEST_P(ArrayReads, MoreFilesThanMayBeOpenAtOnce) {
    if (runs_kernels()) GTEST_SKIP() << "files are read in the same way on every device";
    SourceMaker maker(device());
    const auto path = maker.write_file({1, 2});
    ArrayRead read{
        .chunk_shape = {1}, .selection = {{0, 50'000}}, .sources = std::vector<ChunkSource>(25'000, path)};
    Data expected;
    for (std::uint64_t place = 0; place < 50'000; ++place) {
        read.chunks.push_back({place, place / 2, {place % 2, place % 2 + 1}});
        expected.push_back(std::uint8_t(1 + place % 2));
    }
    EXPECT_TRUE(expect_read(read, expected).empty());
}

TEST_P(ArrayReads, CanBeStopped) {
    if (simulated()) GTEST_SKIP() << "too slow for the simulator";
    // A million passes of one chunk each, which the question must cut short.
    const Data frame = compress(Data(1 << 20));
    const Buffer destination = must(device().allocate(1'000'000));
    ArrayRead read{.chunk_shape = {1 << 20},
                   .filters = {{}},
                   .selection = {{0, 1'000'000, 1 << 20}},
                   .destination = destination,
                   .sources = {Bytes(frame)},
                   .memory_budget = 16 << 20};
    for (std::uint64_t place = 0; place < 1'000'000; ++place) read.chunks.push_back({place, 0});
    int asked = 0;
    EXPECT_EQ(read_array(device(), read, [&] { return ++asked == 2; }).status().code(), Code::cancelled);
}

TEST_P(ArrayReads, BadArgumentsAreNamed) {
    const Buffer destination = must(device().allocate(8));
    const auto problem = [&](const auto& change) {
        ArrayRead read{.chunk_shape = {2, 2}, .selection = {{0, 2}, {0, 4}}, .destination = destination};
        change(read);
        return read_array(device(), read).status().message();
    };
    using testing::HasSubstr;
    EXPECT_THAT(problem([](ArrayRead& read) { read.selection.pop_back(); }),
                HasSubstr("1 slices for 2 axes"));
    EXPECT_THAT(problem([](ArrayRead& read) { read.order = {1, 1}; }), HasSubstr("each axis once"));
    EXPECT_THAT(problem([](ArrayRead& read) { read.fill = {1, 2}; }), HasSubstr("fill has 2 bytes"));
    EXPECT_THAT(problem([](ArrayRead& read) { read.element_bytes = 2; }), HasSubstr("has room for 8"));
    EXPECT_THAT(problem([](ArrayRead& read) {
                    read.selection = {{0, 1ULL << 32}, {0, 1ULL << 32}};
                }),
                HasSubstr("has room for 8"));
    EXPECT_THAT(problem([](ArrayRead& read) {
                    read.chunk_shape = {1 << 16, 1 << 16};
                }),
                HasSubstr("a chunk has"));
    EXPECT_THAT(problem([](ArrayRead& read) { read.chunks = {{2}}; }), HasSubstr("has place 2"));
    EXPECT_THAT(problem([](ArrayRead& read) { read.chunks = {{1, 0}}; }), HasSubstr("has source 0"));
    EXPECT_EQ(problem([](ArrayRead& /*as it is*/) {}), "");
}

ZLANE_ON_EVERY_DEVICE(ArrayReads);

TEST(ArrayFiles, ManyLargeOnesNeedFewDescriptors) {
    constexpr std::uint32_t files = 60;
    constexpr std::uint64_t chunk_bytes = (2 << 20) + 1;
    const Device cpu = must(Device::open("cpu", {.threads = files}));  // A pass has a chunk for each thread.
    SourceMaker maker(cpu);
    const Buffer firsts = must(cpu.allocate(files));
    ArrayRead read{
        .chunk_shape = {chunk_bytes}, .selection = {{0, files, chunk_bytes}}, .destination = firsts};
    read.sources.assign(files, maker.write_file(Data(chunk_bytes, 7)));
    for (std::uint64_t file = 0; file < files; ++file) read.chunks.push_back({file, file});
    const auto failures = must(with_few_descriptors([&] { return read_array(cpu, read); }));
    ASSERT_TRUE(failures.empty()) << failures.front().cause.message();
    EXPECT_EQ(std::count(static_cast<char*>(firsts.data()), static_cast<char*>(firsts.data()) + files, 7),
              files);
}

}  // namespace
}  // namespace zlane::test
