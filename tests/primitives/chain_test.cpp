// Primitives one after another, with a count that the host never learns.
#include "primitives/checks.hpp"

namespace zlane::test {
namespace {

using u32 = std::uint32_t;
using Chain = DeviceTest;

TEST_P(Chain, CompactThenSortReplaysWithAChangingCount) {
    const bool real_gpu = runs_kernels() && !device().info().software;
    const std::size_t size = effort(12'000, 100'000);
    Random random(12);
    const auto keys = random_bits<u32>(random, size);
    Data flags(size);
    for (std::uint8_t& flag : flags) flag = below(random, 3) == 0;

    const Buffer key_buffer = must(device().upload(keys));
    const Buffer flag_buffer = must(device().upload(flags));
    const Buffer output = must(device().allocate(4 * size));
    const Buffer word = must(device().allocate(4));  // The count going in, and then the count kept.
    const Count count = Count::on_device(word.address(), size);
    const Compact cull{flag_buffer.address(), 1,     key_buffer.address(), 4, false,
                       output.address(),      count, word.address()};
    const Sort order{Type::u32, output.address(), output.address(), count};
    const Buffer scratch = must(device().allocate(
        std::max(must(scratch_bytes(device(), cull)), must(scratch_bytes(device(), order)))));

    Commands commands = must(Commands::create(device()));
    must(fill(commands, {output, 0xEE, 1, 0, output.size()}));
    must(compact(commands, cull, scratch));
    must(sort(commands, order, scratch));

    for (std::size_t replay = 0; replay < (real_gpu ? 1000 : effort(6, 30)); ++replay) {
        u32 stated = u32(below(random, size + size / 10) >> (replay % 4 * 6));
        std::vector<u32> expected;
        for (std::size_t i = 0; i < std::min<std::size_t>(stated, size); ++i) {
            if (flags[i]) expected.push_back(keys[i]);
        }
        std::sort(expected.begin(), expected.end());

        must(device().upload(word, {&stated, 4}));
        must(commands.run());
        must(device().download({&stated, 4}, word));
        ASSERT_EQ(stated, expected.size()) << "replay " << replay;
        std::vector<u32> found(size);
        must(device().download(found, output));
        expected.resize(size, 0xEEEEEEEE);
        ASSERT_TRUE(found == expected) << "replay " << replay;
    }
}

TEST_P(Chain, ScratchForTheLargestCountServesEverySmallerOne) {
    const auto expect_rising = [&](auto operation) {
        std::uint64_t before = 0;
        for (std::uint64_t count = 0; count <= max_elements; count += 1 + count / 50) {
            operation.count = count;
            const std::uint64_t bytes = must(scratch_bytes(device(), operation));
            ASSERT_GE(bytes, before) << "at a count of " << count;
            before = bytes;
        }
    };
    expect_rising(Reduce{});
    expect_rising(Runs{});
    const CompactArray wide{.item_bytes = 1000};
    expect_rising(Compact{.more = &wide, .more_count = 1});
    expect_rising(Sort{.key_type = Type::f16});
    expect_rising(Sort{.value_bytes = 8, .indices = true});
    expect_rising(Sort{.options = {.row_length = 5000}});
    expect_rising(Sort{.segments = Segments{.count = 1000}});
}

ZLANE_ON_EVERY_DEVICE(Chain);

}  // namespace
}  // namespace zlane::test
