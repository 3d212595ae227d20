#include <gmock/gmock.h>

#include <numeric>

#include "arrays/checksums.hpp"
#include "arrays/writers.hpp"
#include "support/guarded.hpp"

namespace zlane::test {
namespace {

using testing::HasSubstr;
using FilterKind = Filter::Kind;

TEST(Checksums, KnownValues) {
    Data ascending(32);
    std::iota(ascending.begin(), ascending.end(), 0);
    EXPECT_EQ(arrays::crc32c(ascending), 0x46dd794eU);  // RFC 3720, B.4.
    EXPECT_EQ(arrays::crc32c(Data{'1', '2', '3', '4', '5', '6', '7', '8', '9'}), 0xe3069283U);
    EXPECT_EQ(arrays::fletcher32(Data{1, 2, 3}), 0x05040402U);
    EXPECT_EQ(arrays::fletcher32(Data(3'000'000, 0xff)), 0xffffffffU);
    EXPECT_EQ(arrays::fletcher32(Data(10, 0)), 0U);
}

TEST(ChunkFormats, WhatCannotBeDecodedIsNamed) {
    const auto problem = [](std::vector<Filter> filters, std::uint64_t bytes = 64) {
        return zlane::check({std::move(filters), bytes}).message();
    };
    EXPECT_THAT(problem({{FilterKind::zstd}, {FilterKind::shuffle}}),
                HasSubstr("shuffle applied after zstd"));
    EXPECT_THAT(problem({{FilterKind::blosc}, {FilterKind::zstd}}), HasSubstr("zstd applied after blosc"));
    EXPECT_THAT(problem({{FilterKind::crc32c}, {FilterKind::zstd}}), HasSubstr("zstd applied after crc32c"));
    EXPECT_THAT(problem({{FilterKind::bitshuffle_zstd, 5}}), HasSubstr("do not divide"));
    EXPECT_THAT(problem({{FilterKind::bitshuffle, 4, 12}}), HasSubstr("multiple of 8"));
    EXPECT_THAT(problem({{FilterKind::shuffle, 0}}), HasSubstr("element_bytes is 0"));
    EXPECT_THAT(problem({{FilterKind(7)}}), HasSubstr("not a Filter::Kind"));
    EXPECT_THAT(problem(std::vector<Filter>(33, {FilterKind::shuffle})), HasSubstr("33 filters"));
    EXPECT_THAT(problem({}, max_chunk_bytes + 1), HasSubstr("a chunk has 4294967296 bytes"));
}

struct ChunkOutcome {
    Status status;
    Data content;
};

class Chunks : public DeviceTest {
protected:
    std::vector<ChunkOutcome> decode_all(const ChunkFormat& format, const std::vector<Data>& stored,
                                         const std::vector<std::uint32_t>& skipped = {}) {
        GuardedRanges memory;
        for (const Data& chunk : stored) {
            memory.add(chunk, below(random, 16));
            memory.add(format.content_bytes, below(random, 2) * below(random, 16));
        }
        memory.upload(device());
        std::vector<ChunkItem> items;
        for (std::size_t i = 0; i < stored.size(); ++i)
            items.push_back({stored[i], memory.span(2 * i).address, memory.span(2 * i + 1).address,
                             skipped.empty() ? 0 : skipped[i]});
        const ChunkBatch batch = must(ChunkBatch::create(device(), format, items));
        Commands commands = must(Commands::create(device()));
        must(batch.record(commands));
        must(commands.run());
        memory.download(device());
        std::vector<ChunkOutcome> outcomes;
        for (std::size_t i = 0; i < stored.size(); ++i) outcomes.push_back({{}, memory.content(2 * i + 1)});
        for (const LoadFailure& failure : must(batch.failures()))
            outcomes[failure.item].status = failure.cause;
        return outcomes;
    }

    /// The chunk, with `bytes` written over it at `at`, must fail in these words.
    void expect_refusal(const Filter& filter, Data chunk, std::size_t at, const Data& bytes, Code code,
                        const char* words) {
        std::ranges::copy(bytes, &chunk[at]);
        const Status status = decode_all({{filter}, content.size()}, {chunk})[0].status;
        EXPECT_EQ(status.code(), code) << status.message();
        EXPECT_THAT(status.message(), HasSubstr(words));
    }

    Random random{19};
    const Data content = Data(2'100, 7);
};

TEST_P(Chunks, EveryChainOfFilters) {
    for (std::size_t round = 0; round < effort(6, 60); ++round) {
        const std::uint32_t element_bytes = std::array{1U, 2U, 3U, 4U, 8U, 20U}[below(random, 6)];
        const ChunkFormat format{random_filters(random, element_bytes),
                                 element_bytes * (1 + below(random, effort(700, 5'000)))};
        std::vector<Data> contents;
        std::vector<Data> stored;
        std::vector<std::uint32_t> skipped;
        for (std::size_t i = 0; i < 3; ++i) {
            contents.push_back(sample_content(random, format.content_bytes));
            skipped.push_back(i == 2 ? std::uint32_t(random()) : 0);
            stored.push_back(stored_chunk(random, contents[i], format.filters, skipped[i]));
        }
        const auto outcomes = decode_all(format, stored, skipped);
        for (std::size_t i = 0; i < 3; ++i) {
            EXPECT_TRUE(outcomes[i].status) << outcomes[i].status.message();
            EXPECT_TRUE(outcomes[i].content == contents[i]) << "round " << round << ", chunk " << i;
        }
    }
}

// Three blocks, stored last to first: the table is at 16, and the last block at 28.
TEST_P(Chunks, EachLieOfABloscHeaderIsNamed) {
    const Filter blosc{FilterKind::blosc};
    const Data chunk = blosc_chunk(content, {});
    expect_refusal(blosc, chunk, 0, {5}, Code::not_zstandard, "format version is 5");
    expect_refusal(blosc, chunk, 2, {0x31}, Code::not_zstandard, "holds lz4");
    expect_refusal(blosc, chunk, 2, {0x99}, Code::corrupt, "reserved flag");
    expect_refusal(blosc, chunk, 2, {0x92}, Code::corrupt, "not compressed");
    expect_refusal(blosc, chunk, 2, {0x81, 3}, Code::corrupt, "split evenly");
    expect_refusal(blosc, chunk, 3, {0}, Code::corrupt, "element size is 0");
    expect_refusal(blosc, chunk, 7, {0x7f}, Code::output_too_small, "more than the 2100 bytes");
    expect_refusal(blosc, chunk, 4, {0}, Code::truncated, "decodes to 2048 of the 2100 bytes");
    expect_refusal(blosc, chunk, 8, {0, 0}, Code::corrupt, "block size is 0");
    expect_refusal(blosc, chunk, 8, {1, 0}, Code::corrupt, "no room to list 2100 blocks");
    expect_refusal(blosc, chunk, 8, {4, 4}, Code::corrupt, "does not decode to 1028 bytes");
    expect_refusal(blosc, chunk, 14, {1}, Code::truncated, "Blosc header states");
    expect_refusal(blosc, chunk, 16, {4}, Code::corrupt, "in its header");
    expect_refusal(blosc, chunk, 16, {255, 255, 255, 255}, Code::corrupt, "outside it");
    expect_refusal(blosc, chunk, 28, {255, 255, 255, 255}, Code::corrupt, "states a size of 4294967295");
    expect_refusal(blosc, chunk, 32, {0}, Code::corrupt, "in the block at byte 32");
}

TEST_P(Chunks, BloscBlocksCannotShareTheirBytes) {
    const Data chunk = blosc_chunk(sample_content(random, 1'024) + Data(1'076, 0), {});
    expect_refusal({FilterKind::blosc}, chunk, 20, {chunk[16], chunk[17]}, Code::corrupt, "states a size");
}

TEST_P(Chunks, EachLieOfABitshuffleHeaderIsNamed) {
    const Filter filter{FilterKind::bitshuffle_zstd, 4};
    const Data chunk = bitshuffle_chunk(content, 4, 256);
    expect_refusal(filter, chunk, 0, {1}, Code::output_too_small, "more than the 2100 bytes");
    expect_refusal(filter, chunk, 11, {4}, Code::corrupt, "blocks of 1028 bytes");
    expect_refusal(filter, chunk, 11, {32}, Code::corrupt, "does not decode to 1056 bytes");
    expect_refusal(filter, chunk, 12, {255, 255, 255, 255}, Code::truncated, "inside a block");
    expect_refusal(filter, {chunk.begin(), chunk.end() - 1}, 0, {}, Code::truncated, "its last elements");
}

TEST_P(Chunks, AWrongChecksumOrSizeIsNamed) {
    for (const FilterKind kind : {FilterKind::crc32c, FilterKind::fletcher32})
        expect_refusal({kind}, stored_chunk(random, content, {{kind}}), 9, {8}, Code::checksum_mismatch,
                       "32");
    expect_refusal({FilterKind::crc32c}, {1, 2, 3}, 0, {}, Code::truncated, "no room for its crc32c");
    expect_refusal({FilterKind::shuffle, 4}, Data(2'099), 0, {}, Code::truncated, "2099 of the 2100");
    expect_refusal({}, compress(Data(2'099)), 0, {}, Code::truncated, "2099 of the 2100");
    expect_refusal({}, compress(Data(90'000), {.content_size = false}), 0, {}, Code::output_too_small,
                   "more than the 2100");
    if (!simulated()) expect_refusal({}, Data(2 << 20), 0, {}, Code::corrupt, "stored in 2097152 bytes");
}

// The guards around each output, and the sanitizers, watch for what a damaged chunk could reach.
TEST_P(Chunks, DamageFailsAloneAndEveryTruncationIsRefused) {
    const Data sample = sample_content(random, 2'100);
    for (const Filter& filter : {Filter{FilterKind::blosc}, Filter{FilterKind::bitshuffle_zstd, 4}}) {
        const Data sound = filter.kind == FilterKind::blosc ? blosc_chunk(sample, {.split = true})
                                                            : bitshuffle_chunk(sample, 4, 128);
        std::vector<Data> stored;
        for (std::size_t size = 0; size < sound.size(); ++size)
            stored.emplace_back(sound.data(), sound.data() + size);
        for (std::size_t i = 0; i < effort(8, 1'500); ++i) {
            Data& damaged = stored.emplace_back(sound);
            damaged[below(random, 40)] = std::uint8_t(random());
            if (i % 2 == 0) mutate(random, damaged);
        }
        stored.push_back(sound);
        const auto outcomes = decode_all({{filter}, sample.size()}, stored);
        for (std::size_t size = 0; size < sound.size(); ++size)
            EXPECT_EQ(outcomes[size].status.code(), Code::truncated) << size;
        for (const ChunkOutcome& outcome : outcomes)
            EXPECT_LT(outcome.status.code(), Code::scratch_too_small);
        EXPECT_TRUE(outcomes.back().status && outcomes.back().content == sample);
    }
}

ZLANE_ON_EVERY_DEVICE(Chunks);

}  // namespace
}  // namespace zlane::test
