#include "primitives/checks.hpp"

namespace zlane::test {
namespace {

using testing::ElementsAre;

class Indirects : public DeviceTest {
protected:
    /// The words that are written for a count on the device of at most 1,000, and then the count's flag.
    template <class Arguments>
    std::vector<std::uint32_t> written(Arguments arguments, std::size_t words, std::uint32_t count) {
        GuardedRanges memory;
        const std::size_t counter = memory.add(std::array{count, 0U});
        const std::size_t output = memory.add(4 * words, 4);
        memory.upload(device());
        arguments.output = memory.span(output).address;
        arguments.count =
            Count::on_device(memory.span(counter).address, 1000, memory.span(counter).address + 4);
        must(write_arguments(device(), arguments));
        memory.download(device());
        std::vector<std::uint32_t> found = memory.content<std::uint32_t>(output);
        found.push_back(memory.content<std::uint32_t>(counter)[1]);
        return found;
    }
};

TEST_P(Indirects, ADispatchHasWholeGroups) {
    const DispatchArguments arguments{.per_group = 64, .y = 2, .z = 3};
    EXPECT_THAT(written(arguments, 3, 0), ElementsAre(0, 2, 3, 0));
    EXPECT_THAT(written(arguments, 3, 64), ElementsAre(1, 2, 3, 0));
    EXPECT_THAT(written(arguments, 3, 65), ElementsAre(2, 2, 3, 0));
    EXPECT_THAT(written(arguments, 3, UINT32_MAX), ElementsAre(16, 2, 3, 1));
    EXPECT_THAT(written(DispatchArguments{.per_group = UINT32_MAX}, 3, 5), ElementsAre(1, 1, 1, 0));
}

TEST_P(Indirects, ADrawCountsInstancesOrVertices) {
    DrawArguments arguments{.vertices = 6, .first_vertex = 2, .first_instance = 9};
    EXPECT_THAT(written(arguments, 4, 70), ElementsAre(6, 70, 2, 9, 0));
    arguments.instanced = false;
    EXPECT_THAT(written(arguments, 4, 70), ElementsAre(420, 1, 2, 9, 0));
    arguments.indexed = true;
    arguments.base_vertex = -1;
    EXPECT_THAT(written(arguments, 5, 1001), ElementsAre(6000, 1, 2, UINT32_MAX, 9, 1));
}

TEST_P(Indirects, BadArgumentsAreNamed) {
    const Buffer memory = must(device().allocate(64));
    const Address at = memory.address();
    const auto message = [&](const auto& bad) { return write_arguments(device(), bad).message(); };
    EXPECT_THAT(message(DispatchArguments{}), HasSubstr("DispatchArguments::output is null"));
    EXPECT_THAT(message(DispatchArguments{at, 1, 0}), HasSubstr("per_group is 0"));
    EXPECT_THAT(message(DrawArguments{at, 1 << 30, 4, false}), HasSubstr("the limit is 1073741823"));
    EXPECT_THAT(message(DrawArguments{.output = at, .base_vertex = 1}),
                HasSubstr("only for an indexed draw"));
    EXPECT_TRUE(prepare(device(), DrawArguments{}));
}

ZLANE_ON_EVERY_DEVICE(Indirects);

}  // namespace
}  // namespace zlane::test
