#include <gmock/gmock.h>

#include <numeric>

#include "arrays/writers.hpp"
#include "support/guarded.hpp"
#include "support/loads.hpp"

namespace zlane::test {
namespace {

Data random_bytes(Random& random, std::size_t size) {
    Data bytes(size);
    for (std::uint8_t& byte : bytes) byte = std::uint8_t(random());
    return bytes;
}

TEST(Shuffles, TheWritersOfTheTestsLayPlanesOutAsDocumented) {
    EXPECT_EQ(shuffled({1, 2, 3, 4, 5, 6, 7}, Shuffle::bytes, 2), (Data{1, 3, 5, 2, 4, 6, 7}));
    EXPECT_EQ(shuffled({1, 0, 0, 2, 0, 0, 0, 129, 77}, Shuffle::bits, 1),
              (Data{129, 8, 0, 0, 0, 0, 0, 128, 77}));
}

TEST(Shuffles, TexturesAreLaidOutAsDirectStorageHasThem) {
    const auto counting = [](Shuffle shuffle, std::size_t size) {
        Data texture(size), planes(size);
        std::iota(texture.begin(), texture.end(), 0);
        must(shuffle_texture(shuffle, planes, texture));
        EXPECT_EQ(planes, shuffled(texture, shuffle, 1));
        return planes;
    };
    EXPECT_EQ(counting(Shuffle::bc1, 25), (Data{0,  1,  8,  9,  2,  3,  10, 11, 4,  5,  6,  7, 12,
                                                13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24}));
    EXPECT_EQ(counting(Shuffle::bc4, 34),
              (Data{0,  8,  16, 24, 1,  9,  17, 25, 2,  3,  4,  5,  6,  7,  10, 11, 12,
                    13, 14, 15, 18, 19, 20, 21, 22, 23, 26, 27, 28, 29, 30, 31, 32, 33}));
    for (const std::size_t size : {0U, 48U, 64U, 40'111U}) {
        for (const Shuffle shuffle : {Shuffle::bc1, Shuffle::bc3, Shuffle::bc4, Shuffle::bc5})
            counting(shuffle, size);
    }
    Data some(16), fewer(8);
    EXPECT_THAT(shuffle_texture(Shuffle::bytes, some, some).message(), testing::HasSubstr("not bc1"));
    EXPECT_THAT(shuffle_texture(Shuffle::bc1, fewer, some).message(), testing::HasSubstr("16 bytes into 8"));
    EXPECT_THAT(shuffle_texture(Shuffle::bc1, some, some).message(), testing::HasSubstr("in place"));
}

class Unshuffles : public DeviceTest {
protected:
    /// The last item is left out by a count on the device, and must stay as it is.
    void check(Shuffle shuffle, std::uint32_t element_bytes, const std::vector<std::size_t>& sizes,
               bool aligned) {
        SCOPED_TRACE(testing::Message()
                     << "shuffle " << int(shuffle) << " of " << element_bytes << ", " << aligned);
        GuardedRanges memory;
        std::vector<Data> contents;
        for (const std::size_t size : sizes) {
            contents.push_back(random_bytes(random, size));
            memory.add(shuffled(contents.back(), shuffle, element_bytes), aligned ? 0 : below(random, 16));
            memory.add(size, aligned ? 0 : below(random, 16));
        }
        const std::size_t count = memory.add(std::array{std::uint32_t(sizes.size() - 1)});
        memory.upload(device());
        std::vector<ShuffledItem> items;
        for (std::size_t i = 0; i < sizes.size(); ++i)
            items.push_back({memory.span(2 * i).address, memory.span(2 * i + 1).address, sizes[i]});
        const Buffer table = must(device().upload(items));

        Commands commands = must(Commands::create(device()));
        const std::uint64_t hint = std::array<std::uint64_t, 3>{0, 20'000, UINT64_MAX}[below(random, 3)];
        must(unshuffle(commands, {table.address(), Count::on_device(memory.span(count).address, sizes.size()),
                                  shuffle, element_bytes, hint}));
        must(commands.run());
        memory.download(device());
        contents.back() = Data(sizes.back(), GuardedRanges::dirt);
        for (std::size_t i = 0; i < sizes.size(); ++i)
            EXPECT_TRUE(memory.content(2 * i + 1) == contents[i]) << sizes[i] << " bytes";
    }

    Random random{17};
};

TEST_P(Unshuffles, RegularItems) {
    for (const Shuffle shuffle : {Shuffle::none, Shuffle::bytes, Shuffle::bits}) {
        for (const std::uint32_t size : {1U, 2U, 4U, 8U}) {
            const std::size_t run = std::size_t{32} * size;
            check(shuffle, size,
                  {0, run, run / 2, run / 8, 8192 - run, 8192, 8192 + run + size - 1,
                   effort(25'600, 1'536'000), run},
                  true);
        }
    }
}

TEST_P(Unshuffles, AnySizeAtAnyAlignment) {
    for (const Shuffle shuffle : {Shuffle::bytes, Shuffle::bits}) {
        for (const std::uint32_t size : {1U, 2U, 3U, 4U, 7U, 8U, 12U, 16U, 255U, 1100U}) {
            std::vector<std::size_t> sizes{1, size, 8 * size - 1, 9 * size + 1, 8192, effort(9'001, 700'001)};
            sizes.push_back(below(random, 20'000));
            sizes.push_back(100);
            check(shuffle, size, sizes, below(random, 3) == 0);
        }
    }
}

TEST_P(Unshuffles, Textures) {
    for (const Shuffle shuffle : {Shuffle::bc1, Shuffle::bc3, Shuffle::bc4, Shuffle::bc5}) {
        for (const bool aligned : {true, false})
            check(shuffle, 1, {0, 8, 16, 24, 48, 64, 127, 2048, effort(9'000, 1'048'600), 64}, aligned);
    }
}

TEST_P(Unshuffles, BadArgumentsAreNamed) {
    using testing::HasSubstr;
    Commands commands = must(Commands::create(device()));
    EXPECT_THAT(unshuffle(commands, {.element_bytes = 0}).message(), HasSubstr("element_bytes is 0"));
    EXPECT_THAT(unshuffle(commands, {.shuffle = Shuffle(7)}).message(), HasSubstr("not a Shuffle"));
    EXPECT_THAT(unshuffle(commands, {.items = 4, .count = 1}).message(), HasSubstr("Unshuffle::items"));
    EXPECT_THAT(must(Loader::create(device())).run({.element_bytes = 0}).status().message(),
                HasSubstr("Load::element_bytes"));
    EXPECT_TRUE(prepare(device(), Unshuffle{}));
    EXPECT_TRUE(unshuffle(commands, {}));
    EXPECT_TRUE(commands.run());
}

// With the least budget, the item of 150,000 bytes is too long for one submission.
TEST_P(Unshuffles, TheLoaderAppliesOneToEachItem) {
    const LoaderOptions options{least_loader_budget(device())};
    for (std::size_t kind = 0; kind < kinds_of_destination; kind += effort(3, 1)) {
        SourceMaker maker(device());
        Load load{.shuffle = kind % 2 == 0 ? Shuffle::bits : Shuffle::bytes,
                  .element_bytes = std::uint32_t(2 + kind)};
        std::vector<Data> contents;
        for (const std::size_t size : {3'000U, 0U, 4'096U, 500U, 150'000U, 77U}) {
            contents.push_back(size < 10'000 ? sample_content(random, size)
                                             : Data(size - 300, 1) + random_bytes(random, 300));
            Data frame = compress(shuffled(contents.back(), load.shuffle, load.element_bytes),
                                  {.content_size = size != 4'096});
            if (size == 500) frame.back() ^= 1;
            load.sources.push_back(maker.make(From(below(random, kinds_of_source)), frame));
        }
        const auto items = run_load(device(), load, contents.size(), To(kind), 160'000, options);
        for (std::size_t i = 0; i < items.size(); ++i) {
            EXPECT_EQ(items[i].code, i == 3 ? Code::checksum_mismatch : Code::ok) << kind;
            EXPECT_TRUE(items[i].content == (i == 3 ? Data() : contents[i]))
                << "item " << i << " into " << kind;
        }
    }
}

ZLANE_ON_EVERY_DEVICE(Unshuffles);

}  // namespace
}  // namespace zlane::test
