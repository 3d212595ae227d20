// RangeReader, with sound tables, wrong ones and none.
#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <iterator>

#include "support/frames.hpp"
#include "support/seekable.hpp"

namespace zlane::test::range_tests {
namespace {

using testing::HasSubstr;
using Sizes = std::vector<std::size_t>;

const Compression unsized{.checksum = false, .content_size = false};

/// So little that frames of a few MiB are too large to hold, and a load's input is cut into batches.
constexpr std::uint64_t tight_budget = 12 << 20;

/// A slice of the content as a reader would clamp it.
Data part(const Data& content, std::size_t start, std::size_t bytes) {
    start = std::min(start, content.size());
    return {content.data() + start, content.data() + start + std::min(bytes, content.size() - start)};
}

Result<Data> read_at(RangeReader& reader, std::uint64_t position, std::size_t bytes) {
    Data room(bytes);  // Of just that size, for the sanitizer.
    const auto count = reader.read(position, room);
    if (!count) return count.status();
    room.resize(*count);
    return room;
}

/// Gives at most 70,000 bytes a call, and counts them.
Readable by_function(const Data& input, std::uint64_t* counted = nullptr, bool sized = true) {
    const auto read = [&input, counted](std::uint64_t position, WritableBytes to) -> Result<std::size_t> {
        const Data some = part(input, position, std::min<std::size_t>(to.size, 70000));
        std::ranges::copy(some, static_cast<std::uint8_t*>(to.data));
        if (counted) *counted += some.size();
        return some.size();
    };
    return Readable::function(read, sized ? std::optional(input.size()) : std::nullopt);
}

RangeReader open_on(const Device& device, const Data& input, const RangeOptions& options = {}) {
    return must(RangeReader::open(device, Readable::host(input), options));
}

/// The result of one read by a new reader.
Result<Data> first_read(const Device& device, const Data& input, std::uint64_t position, std::size_t bytes,
                        const RangeOptions& options = {}) {
    auto reader = RangeReader::open(device, Readable::host(input), options);
    return reader ? read_at(*reader, position, bytes) : reader.status();
}

void expect_random_reads(RangeReader& reader, const Data& content, Random& random, std::size_t reads) {
    for (std::size_t i = 0, position = 0; i < reads; ++i) {
        if (below(random, 3) != 0) position = below(random, content.size() + 20);
        const std::size_t bytes = below(random, below(random, 4) == 0 ? content.size() + 20 : 300);
        ASSERT_TRUE(must(read_at(reader, position, bytes)) == part(content, position, bytes))
            << bytes << " bytes at " << position;
        ASSERT_EQ(must(reader.reach(position)), std::min(position, content.size()));
        position += bytes;
    }
    EXPECT_EQ(must(reader.size()), content.size());
}

class Ranges : public DeviceTest {};
ZLANE_ON_EVERY_DEVICE(Ranges);

TEST_P(Ranges, AnyRangeOfAnyLayout) {
    Random random(1);
    for (std::size_t trial = 0; trial < effort(2, runs_kernels() ? 8 : 120); ++trial) {
        SCOPED_TRACE(trial);
        Data input;
        Data content;
        for (std::size_t files = 1 + below(random, 3); files != 0; --files) {  // Joined, as by cat.
            Seekable file;
            file.has_checksums = below(random, 2) != 0;
            const std::size_t usual = below(random, effort(300, 20000));
            for (std::size_t frames = below(random, effort(4, 12)); frames != 0; --frames) {
                if (below(random, 8) == 0) file.add_skippable(below(random, 50));
                if (below(random, 8) == 0) file.entries.emplace_back();
                file.add(sample_content(
                             random, below(random, 3) != 0 ? usual : below(random, 2) * below(random, 900)),
                         {.checksum = below(random, 2) != 0, .content_size = below(random, 2) != 0});
            }
            input = input + (below(random, 4) != 0 ? file.file() : file.frames);
            content = content + file.content;
        }
        const Buffer on_device = must(device().upload(input));
        const Readable source = trial % 3 == 0   ? Readable::host(input)
                                : trial % 3 == 1 ? by_function(input)
                                                 : must(Readable::device(device(), on_device));
        RangeReader reader =
            must(RangeReader::open(device(), source, {.seek_table = SeekTableUse(below(random, 5) % 3)}));
        expect_random_reads(reader, content, random, effort(4, 25));
    }
}

TEST_P(Ranges, LargeFramesAndLargeReadsInLittleMemory) {
    if (simulated()) GTEST_SKIP() << "too large for the simulator";
    Random random(2);
    Sizes sizes(12, 300000);
    sizes.insert(sizes.begin() + 5, runs_kernels() ? 2 << 20 : 7 << 20);
    Seekable file = Seekable::of(random, sizes, {.level = 1, .checksum = false, .content_size = false});
    file.has_checksums = true;
    const auto path = std::filesystem::path(testing::TempDir()) /
                      ("zlane-ranges-" + std::to_string(std::random_device()()));
    for (const Data& input : {file.file(), file.frames}) {
        std::ofstream(path, std::ios::binary)
            .write(reinterpret_cast<const char*>(input.data()), std::streamsize(input.size()));
        const RangeOptions options{.memory_budget = runs_kernels() ? 4 * tight_budget : tight_budget};
        for (const Readable& source : {must(Readable::file(path)), by_function(input)}) {
            RangeReader reader = must(RangeReader::open(device(), source, options));
            ASSERT_TRUE(must(read_at(reader, 0, file.content.size() + 1)) == file.content);
            if (!runs_kernels()) expect_random_reads(reader, file.content, random, 20);
        }
    }
    std::filesystem::remove(path);
    EXPECT_EQ(Readable::file(path).status().code(), Code::unreadable);
}

TEST_P(Ranges, DecodesOnlyTheFramesThatItNeeds) {
    Random random(3);
    for (const Compression& how : {Compression(), unsized}) {
        Seekable file = Seekable::of(random, Sizes(30, 500), how);
        // The other frames keep their headers, and lose their blocks.
        for (const FrameInfo& frame : list_frames(file.frames).frames) {
            if (frame.position == file.input_before(20) || frame.position == file.input_before(21)) continue;
            std::fill(&file.frames[frame.blocks[0].position + 3], &file.frames[frame.position + frame.size],
                      0xFF);
        }
        const Data input = file.file();
        RangeReader reader = open_on(device(), input);
        EXPECT_TRUE(reader.has_seek_table());
        EXPECT_EQ(must(read_at(reader, 10400, 200)), part(file.content, 10400, 200));
        for (std::size_t at = 10990; at >= 10000; at -= 10)
            ASSERT_EQ(must(read_at(reader, at, 10)), part(file.content, at, 10));
        EXPECT_EQ(reader.decoded_bytes(), 1000U);
    }
}

TEST_P(Ranges, AWrongChecksumInTheTableIsAnError) {
    Random random(4);
    Seekable file = Seekable::of(random, Sizes(4, 500), unsized);
    file.has_checksums = true;
    file.entries[2].checksum ^= 1;
    const Data input = file.file();
    RangeReader reader = open_on(device(), input);
    const Status failure = read_at(reader, 0, 2000).status();
    EXPECT_EQ(failure.code(), Code::checksum_mismatch);
    EXPECT_THAT(failure.message(), HasSubstr("frame at byte " + std::to_string(file.input_before(2))));
    EXPECT_EQ(read_at(reader, 1100, 1).status().code(), Code::checksum_mismatch);
    EXPECT_EQ(must(read_at(reader, 0, 1000)), part(file.content, 0, 1000));
    EXPECT_EQ(must(read_at(reader, 1500, 1000)), part(file.content, 1500, 1000));
    EXPECT_EQ(must(first_read(device(), input, 0, 2000, {.verify_checksums = false})), file.content);
}

TEST_P(Ranges, Dictionaries) {
    Random random(5);
    const Data model = sample_content(random, 1000);
    const Data dictionary = train_dictionary(random, model, 77);
    Seekable file;
    for (int i = 0; i < 3; ++i) file.add(resembling(random, model, 400), {.dictionary = dictionary});
    const RangeOptions options{.dictionaries = must(Dictionaries::create_one(device(), dictionary))};
    for (const Data& input : {file.file(), file.frames}) {
        EXPECT_EQ(must(first_read(device(), input, 700, 200, options)), part(file.content, 700, 200));
        EXPECT_EQ(first_read(device(), input, 700, 200).status().code(), Code::dictionary_needed);
    }
}

TEST_P(Ranges, OtherPeoplesFiles) {
    const char* root = std::getenv("ZLANE_TEST_DATA");
    if (!root) GTEST_SKIP() << "ZLANE_TEST_DATA is not set";
    Random random(6);
    std::size_t files = 0;
    for (const char* folder : {"containers/seekable", "zstd/seekable"}) {
        std::error_code absent;
        for (const auto& entry :
             std::filesystem::directory_iterator(std::filesystem::path(root) / folder, absent)) {
            SCOPED_TRACE(entry.path().string());
            std::ifstream stream(entry.path(), std::ios::binary);
            const Data content =
                reference_decode(Data(std::istreambuf_iterator<char>(stream), {}), 1 << 24).value_or(Data());
            RangeReader reader = must(RangeReader::open(device(), must(Readable::file(entry.path()))));
            EXPECT_TRUE(reader.has_seek_table());
            expect_random_reads(reader, content, random, 40);
            EXPECT_EQ(must(read_at(reader, 0, content.size() + 1)), content);
            ++files;
        }
    }
    if (files == 0) GTEST_SKIP() << "ZLANE_TEST_DATA has no seekable files";
}

/// The rest is the host's work, whatever the device.
class Seeking : public testing::Test {
protected:
    Result<Data> read(const Data& input, std::uint64_t position, std::size_t bytes,
                      const RangeOptions& options = {}) {
        return first_read(cpu, input, position, bytes, options);
    }

    const Device cpu = must(Device::open("cpu"));
    Random random{7};
};

TEST_F(Seeking, AnyWrongSizeIsFoundBeforeTheContentBehindItIsGiven) {
    for (const Compression& how : {Compression(), unsized}) {
        for (const Sizes& sizes : {Sizes{400, 400, 400, 400, 90}, Sizes{300, 500, 0, 200, 700}}) {
            const Seekable sound = Seekable::of(random, sizes, how);
            for (std::size_t frame = 0; frame < sizes.size(); ++frame) {
                for (const std::uint32_t size : {0U, 1U, 399U, 401U, 60000U}) {
                    Seekable file = sound;
                    if (std::exchange(file.entries[frame].content, size) == size) continue;
                    const Data input = file.file();
                    for (std::size_t later = frame; later <= sizes.size(); ++later) {
                        const Status failure = read(input, file.content_before(later), 1).status();
                        ASSERT_EQ(failure.code(), Code::corrupt) << frame << " " << size << " " << later;
                        EXPECT_THAT(
                            failure.message(),
                            HasSubstr("seek table is wrong: it gives the frame at byte " +
                                      std::to_string(file.input_before(frame)) + " " + std::to_string(size)));
                    }
                    EXPECT_EQ(open_on(cpu, input).size().status().code(), Code::corrupt);
                    const std::size_t good = file.content_before(frame);
                    EXPECT_EQ(must(read(input, 0, good)), part(sound.content, 0, good));
                    EXPECT_EQ(must(read(input, 0, 9999, {.seek_table = SeekTableUse::ignore})),
                              sound.content);
                }
            }
        }
    }
}

TEST_F(Seeking, ATableThatIsWrongForEveryFrameAlikeIsAnError) {
    Seekable file = Seekable::of(random, {400, 400, 400, 90}, unsized);
    for (std::size_t i = 0; i < 3; ++i) file.entries[i].content = 401;
    EXPECT_EQ(read(file.file(), 1210, 10).status().code(), Code::corrupt);
}

TEST_F(Seeking, WrongInputSizesAreErrors) {
    const Seekable sound = Seekable::of(random, Sizes(4, 400));
    const std::vector<std::function<void(std::vector<Seekable::Entry>&)>> changes{
        [](auto& entries) { ++entries[1].input; },
        [](auto& entries) { --entries[1].input; },
        [](auto& entries) { ++entries[0].input, --entries[1].input; },
        [](auto& entries) { entries[0].input += std::exchange(entries[1], {}).input; },  // Hides a frame.
        [](auto& entries) { entries[1].input = UINT32_MAX; },
        [](auto& entries) { entries[1].input = 0; },
        [](auto& entries) { entries[1].content = UINT32_MAX; },
        [](auto& entries) { entries.erase(entries.begin() + 2); },
        [](auto& entries) { entries.push_back(entries[0]); }};
    for (std::size_t i = 0; i < changes.size(); ++i) {
        Seekable file = sound;
        changes[i](file.entries);
        const Status failure = read(file.file(), 1000, 600).status();
        EXPECT_EQ(failure.code(), Code::corrupt) << i;
        EXPECT_THAT(failure.message(), HasSubstr("seek table is wrong")) << i;
    }
}

/// The manual names this as the one lie that is believed.
TEST_F(Seeking, AnUnsizedFrameThatIsGivenItsNeighboursSizeIsFoundOnlyByDecodingIt) {
    Seekable file = Seekable::of(random, {400, 390, 400, 400}, unsized);
    file.entries[1].content = 400;
    const Data input = file.file();
    RangeReader reader = open_on(cpu, input);
    EXPECT_EQ(must(read_at(reader, 1200, 10)), part(file.content, 1190, 10));
    EXPECT_EQ(read_at(reader, 500, 10).status().code(), Code::corrupt);
    EXPECT_EQ(read_at(reader, 1200, 10).status().code(), Code::corrupt);
}

TEST_F(Seeking, ATrustedTableSparesReadingOtherFrames) {
    Seekable file = Seekable::of(random, Sizes(50, 3000));
    ++file.entries[49].content;
    const Data input = file.file();
    std::uint64_t counted = 0;
    RangeReader reader =
        must(RangeReader::open(cpu, by_function(input, &counted), {.seek_table = SeekTableUse::trust}));
    EXPECT_EQ(must(read_at(reader, 40 * 3000, 10)), part(file.content, 40 * 3000, 10));
    EXPECT_LE(counted, file.table().size() + file.entries[40].input + 8);
    EXPECT_EQ(read_at(reader, 49 * 3000, 10).status().code(), Code::corrupt);
}

TEST_F(Seeking, MutatedTablesGiveAnErrorOrTheTrueBytes) {
    std::size_t refused = 0;
    constexpr std::size_t trials = 3000;
    for (std::size_t trial = 0; trial < trials; trial += 50) {
        Sizes sizes(1 + below(random, 6), 100 + below(random, 300));
        if (trial % 200 == 0) std::ranges::generate(sizes, [&] { return below(random, 400); });
        Seekable file = Seekable::of(random, sizes, trial % 100 == 0 ? unsized : Compression());
        file.has_checksums = below(random, 2) != 0;
        const Data head = below(random, 3) == 0 ? file.file() : below(random, 3) == 0 ? file.frames : Data();
        const Data content = head.empty() ? file.content : file.content + file.content;
        for (std::size_t i = 0; i < 50; ++i) {
            Data table = file.table();
            if (i % 2 == 0) mutate(random, table);
            if (i % 4 == 1) table[below(random, table.size())] = std::uint8_t(random());
            if (i % 4 == 3) table.erase(table.begin() + std::ptrdiff_t(below(random, table.size())));
            const Data input = head + file.frames + table;
            auto reader = RangeReader::open(cpu, i % 3 == 0 ? by_function(input) : Readable::host(input));
            for (int reads = 0; reader && reads < 3; ++reads) {
                const std::size_t position = below(random, content.size() + 9);
                const auto got = read_at(*reader, position, 200);
                ASSERT_TRUE(!got || *got == part(content, position, 200)) << trial + i;
            }
            const auto size = reader ? reader->size() : reader.status();
            ASSERT_TRUE(size ? *size == content.size() : size.status().code() < Code::scratch_too_small)
                << trial + i;
            refused += size ? 0U : 1U;
        }
    }
    EXPECT_GT(refused, trials / 2);
    EXPECT_LT(refused, trials);
}

TEST_F(Seeking, FootersAreChecked) {
    const Data sound = Seekable::of(random, {100, 100}).file();
    const auto with = [&](std::size_t from_end, std::uint8_t byte) {
        Data input = sound;
        input[input.size() - from_end] = byte;
        return read(input, 150, 10).status();
    };
    EXPECT_THAT(with(5, 0x04).message(), HasSubstr("reserved bits"));
    EXPECT_TRUE(with(5, 0x03));  // These are unused, and not reserved.
    EXPECT_THAT(with(6, 0xFF).message(), HasSubstr("and the most is 134217728"));
    EXPECT_THAT(with(6, 0x07).message(), HasSubstr("the input has no room"));
    EXPECT_THAT(with(9, 1).message(), HasSubstr("no table of that size"));
}

TEST_F(Seeking, ManyFramesAndManyTables) {
    Seekable one = Seekable::of(random, {3});
    Seekable many;
    Data joined;
    constexpr std::size_t count = 70000;  // More than one read of entries, and one batch.
    for (std::size_t i = 0; i < count; ++i) {
        many.frames.insert(many.frames.end(), one.frames.begin(), one.frames.end());
        many.content.insert(many.content.end(), one.content.begin(), one.content.end());
        many.entries.push_back(one.entries[0]);
        const Data file = one.file();
        joined.insert(joined.end(), file.begin(), file.end());
    }
    for (const Data& input : {many.file(), joined}) {
        RangeReader reader = open_on(cpu, input);
        EXPECT_EQ(must(read_at(reader, 3 * count - 2, 9)), part(one.content, 1, 2));
        EXPECT_EQ(reader.decoded_bytes(), 3U);
        EXPECT_TRUE(must(read_at(reader, 0, 3 * count)) == many.content);
    }
}

TEST_F(Seeking, ATableInsideAFrameIsContent) {
    const Data inner = Seekable::of(random, {100, 100}).file();
    const Data outer = FrameBuilder().raw(inner).finish();
    EXPECT_FALSE(open_on(cpu, outer).has_seek_table());
    EXPECT_EQ(must(read(outer, 5, 9999)), part(inner, 5, 9999));
    const Seekable after = Seekable::of(random, {100});
    EXPECT_EQ(must(read(outer + after.file(), 5, 9999)), part(inner + after.content, 5, 9999));
}

TEST_F(Seeking, SmallReadsDoNotDecodeAgain) {
    const Seekable file = Seekable::of(random, Sizes(40, 100000), {.level = 1});
    for (const Data& input : {file.file(), file.frames, compress(file.content, {.level = 1})}) {
        RangeReader reader = open_on(cpu, input);
        for (std::size_t at = 1000; at < file.content.size(); at += 3000) {
            ASSERT_EQ(must(read_at(reader, at, 100)), part(file.content, at, 100));
            ASSERT_EQ(must(read_at(reader, at - 1000, 100)), part(file.content, at - 1000, 100));
        }
        EXPECT_EQ(reader.decoded_bytes(), file.content.size());
    }
}

TEST_F(Seeking, WithoutATableItGoesBackOnlyToANearFrame) {
    const Data frame = compress(Data(1 << 20, 7));
    Data input;
    for (int i = 0; i < 64; ++i) input = input + frame;
    input.back() ^= 1;
    RangeReader reader = open_on(cpu, input, {.memory_budget = tight_budget});
    must(reader.reach(60 << 20));
    const std::uint64_t before = reader.decoded_bytes();
    EXPECT_EQ(must(read_at(reader, 40 << 20, 3)), Data(3, 7));
    EXPECT_LE(reader.decoded_bytes() - before, 4U << 20);
    // Positions in messages still count from the input's start.
    EXPECT_THAT(reader.size().status().message(),
                HasSubstr("checksum at byte " + std::to_string(input.size() - 4)));
}

TEST_F(Seeking, AReadThatEndsWithADamagedFrameHearsOfIt) {
    const Data content = sample_content(random, 3 << 20);
    Seekable file;
    file.add(content, {.level = 1});
    file.add(Data(10));
    file.has_checksums = true;
    Seekable wrong_in_table = file;
    wrong_in_table.entries[0].checksum ^= 1;
    file.frames[file.entries[0].input - 1] ^= 1;
    for (const Data& input : {file.file(), file.frames, wrong_in_table.file()}) {
        for (const std::size_t start : {std::size_t{0}, content.size() - 5}) {
            EXPECT_EQ(
                read(input, start, content.size() - start, {.memory_budget = tight_budget}).status().code(),
                Code::checksum_mismatch);
        }
    }
}

TEST_F(Seeking, ContentBeforeDamageComesFirst) {
    Seekable file = Seekable::of(random, Sizes(3, 600000), {.level = 1});
    file.frames.back() ^= 1;
    const Data input = file.file();
    RangeReader reader = open_on(cpu, input);
    Data room(file.content.size());
    EXPECT_EQ(must(reader.read_some(0, room)), 1200000U);
    EXPECT_THAT(reader.read_some(1200000, room).status().message(),
                HasSubstr("checksum at byte " + std::to_string(file.frames.size() - 4)));
}

TEST_F(Seeking, TheCapBoundsHowFarItGoes) {
    const Seekable file = Seekable::of(random, Sizes(4, 500), unsized);
    for (const Data& input : {file.file(), file.frames}) {
        RangeReader reader = open_on(cpu, input, {.max_output_bytes = 1200});
        for (const Status& failure : {read_at(reader, 1190, 11).status(), read_at(reader, 1900, 1).status(),
                                      reader.size().status()}) {
            EXPECT_EQ(failure.code(), Code::output_too_small);
            EXPECT_THAT(failure.message(), HasSubstr("cap of 1200"));
        }
        EXPECT_EQ(must(read_at(reader, 0, 1200)), part(file.content, 0, 1200));
        EXPECT_EQ(must(read(input, 0, 9999, {.max_output_bytes = 2000})), file.content);
        EXPECT_EQ(read(input, 600, 1, {.max_window_bytes = 100}).status().code(), Code::window_too_large);
    }
    EXPECT_THAT(read({}, 0, 1, {.memory_budget = 99}).status().message(), HasSubstr("needs a budget of"));
}

TEST_F(Seeking, APaddedFileKeepsItsTable) {
    const Seekable file = Seekable::of(random, Sizes(4, 500));
    const Data input = file.file() + Data(512);
    RangeReader reader = open_on(cpu, input, {.trailing = Trailing::ignore});
    EXPECT_TRUE(reader.has_seek_table());
    expect_random_reads(reader, file.content, random, 10);
    EXPECT_EQ(
        must(open_on(cpu, input, {.trailing = Trailing::ignore, .seek_table = SeekTableUse::ignore}).size()),
        2000U);
    EXPECT_EQ(open_on(cpu, input).size().status().code(), Code::not_zstandard);
}

TEST_F(Seeking, APipeIsReadOnward) {
    const Data content = sample_content(random, 6 << 20);
    const Data input = compress(content, {.level = 1});
    std::uint64_t counted = 0;
    RangeReader reader =
        must(RangeReader::open(cpu, by_function(input, &counted, false), {.memory_budget = tight_budget}));
    EXPECT_EQ(must(read_at(reader, 5 << 20, 99)), part(content, 5 << 20, 99));
    EXPECT_EQ(read_at(reader, 1 << 20, 1).status().code(), Code::invalid_argument);
    EXPECT_EQ(must(reader.size()), content.size());
    EXPECT_EQ(counted, input.size());
}

TEST_F(Seeking, EachReadOfTheInputCanFailAndBeTriedAgain) {
    const Seekable file = Seekable::of(random, {3000, 3000, 2000, 3000}, unsized);
    const Data input = file.frames + file.file();
    for (int failing = 0;; ++failing) {
        int calls = 0;
        const auto flaky = [&](std::uint64_t position, WritableBytes to) -> Result<std::size_t> {
            if (calls++ == failing) return Status(Code::unreadable, "the disk is away");
            return Readable::host(input).read(position, to);
        };
        auto reader = RangeReader::open(cpu, Readable::function(flaky, input.size()));
        const Status failure = reader ? read_at(*reader, 21000, 500).status() : reader.status();
        if (calls <= failing) break;
        EXPECT_EQ(failure.message(), "the disk is away");
        if (!reader) continue;
        ASSERT_EQ(must(read_at(*reader, 21000, 500)), part(file.content, 10000, 500));
    }
}

}  // namespace
}  // namespace zlane::test::range_tests
