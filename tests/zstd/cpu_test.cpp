// What only `cpu` has: threads that share an item, copies that overshoot, and tables of its own.
#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/kernel_decoders.hpp"
#include "support/samples.hpp"
#include "zstd/cpu/huffman_table.hpp"

namespace zlane::test {
namespace {

TEST(Crews, GiveTheResultsOfOneThread) {
    Random random(17);
    const Data content = sample_content(random, 900'000);
    const Data whole =
        compress(content, {.level = 1, .flush_every = 20'000}) + compress(content, {.level = 7});
    const Device alone = must(Device::open("cpu", {.threads = 1}));
    for (unsigned trial = 0; trial < 24; ++trial) {
        const Device shared = must(Device::open("cpu", {.threads = 2 + trial % 12}));
        std::vector<Job> jobs{{compress({1, 2, 3}), 3}, {whole, 2 * content.size()}};
        if (trial % 3 == 0) jobs.push_back({whole, content.size()});
        if (trial % 4 != 0) jobs[1].input[below(random, whole.size())] ^= 4;
        const auto expected = run_batch(alone, jobs);
        const auto found = run_batch(shared, jobs);
        EXPECT_TRUE(trial % 4 != 0 || decoded_to(found[1], content + content));
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            EXPECT_EQ(to_status(found[i].result).message(), to_status(expected[i].result).message()) << trial;
            EXPECT_TRUE(found[i].content == expected[i].content) << trial;
        }
    }
}

TEST(Crews, ManyCoresDoNotRaiseAStreamsLeastBudget) {
    must(StreamDecoder::create(must(Device::open("cpu", {.threads = 256})), {.memory_budget = 6 << 20}));
}

TEST(WideCopies, StayInsideTheContentAtEveryPeriodAndLength) {
    Random random(5);
    Data start(40);
    for (std::uint8_t& byte : start) byte = static_cast<std::uint8_t>(random());
    std::vector<Job> jobs;
    for (std::uint32_t period = 1; period < 34; ++period) {
        for (const std::uint32_t length : {3U, 8U, 9U, 16U, 17U, 32U, 33U, 131U, 256U, 257U}) {
            const std::uint32_t count = 14;
            const std::uint32_t literals = period % 2;
            const std::size_t size = start.size() + count * (literals + length);
            for (const auto stated : {std::optional<std::uint64_t>(), std::optional<std::uint64_t>(size)}) {
                FrameBuilder frame(20, stated);
                frame.raw(start).sequences({start.begin(), start.begin() + count * literals},
                                           std::vector<HandSequence>(count, {literals, length, period + 3}));
                jobs.push_back({frame.finish(), size + 64});
            }
        }
    }
    const auto outcomes = run_batch(must(Device::open("cpu")), jobs);
    for (std::size_t i = 0; i < jobs.size(); ++i)
        EXPECT_TRUE(decoded_to(outcomes[i], reference_decode(jobs[i].input, jobs[i].capacity).value())) << i;
}

TEST(WideCopies, LeaveNoStaleScratchInAFailedItem) {
    constexpr std::uint8_t stale = 0xAB;
    const Data frame = FrameBuilder(20, 100).sequences({7}, {{1, 3, 50 + 3}}).finish();
    Data output(100);
    const Item item{dialect::address_of(frame.data()), frame.size(), dialect::address_of(output.data()), 100};
    ItemResult result;
    const Device cpu = must(Device::open("cpu"));
    const Limits limits = measure(frame);
    const Buffer scratch = must(cpu.upload(Data(must(decode_scratch_bytes(cpu, limits)), stale)));
    Commands commands = must(Commands::create(cpu));
    must(decode(commands, {dialect::address_of(&item), dialect::address_of(&result), 1}, limits, scratch));
    must(commands.run());
    EXPECT_EQ(result.status, Code::corrupt);
    EXPECT_EQ(std::ranges::count(output, stale), 0);
}

/// The Huffman tree description of a block of skewed bytes, with all that follows it.
Data tree_description(Random& random, std::size_t symbols) {
    Data content(2000);
    for (std::uint8_t& byte : content)
        byte = static_cast<std::uint8_t>(below(random, 1 + below(random, 1 + below(random, symbols))));
    const Data frame = compress(content, {.level = 1});
    dialect::Walk walk = dialect::start_walk(dialect::address_of(frame.data()), frame.size());
    dialect::Sections sections{};
    EXPECT_TRUE(next_block(walk) && read_sections(walk.block.content, walk.block.size, 2000, sections));
    EXPECT_EQ(sections.literals_type, dialect::LITERALS_HUFFMAN);
    return {&dialect::object_at<const std::uint8_t>(walk.block.content + sections.literals_at),
            frame.data() + frame.size()};
}

/// Whether the tree is valid. If so, the table must have its symbols in the order that the format sorts them.
bool expect_the_formats_tree(Address description) {
    using namespace dialect;
    zstd::FlatHuffmanTable table{};
    build_huffman_table(table, description);
    std::array<u16, HUFFMAN_HALFWORDS> halfwords{};
    std::array<std::uint8_t, 256> sorted{};
    const uint log = read_huffman_tree({halfwords.data()}, {sorted.data()}, description);
    EXPECT_EQ(table.log, log);
    Data symbols;
    Data lengths;
    for (uint weight = 1; weight <= log; ++weight) {
        for (uint i = halfwords[WEIGHT_ENDS + weight - 1]; i < halfwords[WEIGHT_ENDS + weight]; ++i) {
            symbols.insert(symbols.end(), 1U << (weight - 1), sorted[i]);
            lengths.resize(symbols.size(), std::uint8_t(log + 1 - weight));
        }
    }
    EXPECT_TRUE(std::equal(symbols.begin(), symbols.end(), table.symbols.begin()));
    EXPECT_TRUE(std::equal(lengths.begin(), lengths.end(), table.lengths.begin()));
    return log != 0;
}

TEST(HuffmanTables, AreThoseOfTheFormat) {
    Random random(3);
    constexpr std::size_t headers = 8;  // That a stream may load.
    std::size_t valid = 0;
    for (const std::size_t symbols : {9U, 20U, 100U, 256U}) {
        const Data whole =
            Data(headers) + tree_description(random, symbols) + Data(dialect::DESCRIPTION_BYTES);
        EXPECT_TRUE(expect_the_formats_tree(dialect::address_of(&whole[headers])));
        for (int trial = 0; trial < 1000 && !HasFailure(); ++trial) {
            Data bytes = whole;
            const std::size_t place = below(random, dialect::tree_description_bytes(whole[headers]));
            bytes[headers + place] = static_cast<std::uint8_t>(random());
            valid += expect_the_formats_tree(dialect::address_of(&bytes[headers]));
        }
    }
    EXPECT_GT(valid, 20U) << "too few of the damaged trees are valid to compare their tables";
}

TEST(LengthCodes, TheLinesGiveTheTablesExtraBits) {
    using namespace dialect;
    for (uint code = 0; code < LENGTH_CODES; ++code) {
        const int match_code = int(code) - int(FIRST_MATCH_LENGTH_CODE);
        EXPECT_EQ(match_code < 0 ? literal_length_bits(int(code)) : match_length_bits(match_code),
                  LENGTH_EXTRA_BITS[code])
            << code;
    }
}

}  // namespace
}  // namespace zlane::test
