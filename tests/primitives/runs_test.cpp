#include "primitives/runs_checks.hpp"

namespace zlane::test {
namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

class RunsOfKeys : public DeviceTest {
protected:
    Random random{8};
};

TEST_P(RunsOfKeys, AroundEveryBoundary) {
    for (const std::size_t size : sizes_around({256, 2048, 4096, 8192, effort(3, 130) * 8192})) {
        const Layout layout = Layout::varied(below(random, 30), size);
        const std::size_t mean = std::array{1U, 3U, 5000U}[below(random, 3)];
        check_runs<u32>(device(), in_runs(random, random_bits<u32>(random, layout.padded(size)), mean), {},
                        layout);
        check_runs<u64>(device(), in_runs(random, random_bits<u64>(random, layout.padded(size)), mean), {},
                        layout);
    }
}

TEST_P(RunsOfKeys, OneRunSpansEveryTile) {
    check_runs<u32>(device(), std::vector<u32>(effort(30'000, 900'000), 7));
}

TEST_P(RunsOfKeys, OnlyTheBitsAboveTheShiftCount) {
    check_runs<u32>(device(), random_bits<std::int16_t>(random, 5001), {.shift = 15}, {.unaligned = true});
    check_runs<u32>(device(), in_runs(random, random_bits<Half>(random, 5001), 2), {.shift = 1});
    check_runs<u32>(device(), random_bits<float>(random, 5001), {.shift = 30});
    check_runs<u32>(device(), random_bits<std::int64_t>(random, 5001), {.shift = 62});
}

TEST_P(RunsOfKeys, ZerosAndNaNsAreEqualOnlyInNumPysOrder) {
    for (const FloatOrder order : {FloatOrder::total, FloatOrder::numpy}) {
        check_runs<u32>(device(), odd_floats<Half>(random, 3000), {0, order});
        check_runs<u32>(device(), odd_floats<BFloat>(random, 3000), {0, order});
        check_runs<u32>(device(), odd_floats<float>(random, 3000), {0, order});
        check_runs<u32>(device(), odd_floats<double>(random, 3000), {0, order});
    }
}

TEST_P(RunsOfKeys, HostKeysInOneCall) {
    using testing::FieldsAre;
    EXPECT_THAT(must(runs(device(), std::vector{4, 4, 9, 4, 4, 4})),
                testing::ElementsAre(FieldsAre(0, 2), FieldsAre(2, 1), FieldsAre(3, 3)));
    EXPECT_THAT(must(runs(device(), std::vector<u32>())), testing::IsEmpty());
}

TEST_P(RunsOfKeys, BadArgumentsAreNamed) {
    const Buffer memory = must(device().allocate(4096));
    const Address at = memory.address();
    const auto message = [&](const Runs& bad) { return runs(device(), bad).message(); };
    EXPECT_THAT(message({.index_bytes = 2}), HasSubstr("Runs::index_bytes is 2"));
    EXPECT_THAT(message({.options = {.shift = 32}}), HasSubstr("leaves nothing of a key of 32 bits"));
    EXPECT_THAT(message({.key_type = Type::f32, .options = {1, FloatOrder::numpy}}),
                HasSubstr("cannot be shifted"));
    EXPECT_THAT(message({.count = 1}), HasSubstr("Runs::keys is null"));
    EXPECT_THAT(message({Type::u32, at, 9, at + 8}), HasSubstr("Runs::run_keys overlaps Runs::keys"));
    EXPECT_THAT(message({Type::u32, at, 9, 0, at + 64, at + 64}),
                HasSubstr("Runs::lengths overlaps Runs::starts"));
    EXPECT_THAT(message({Type::u32, at, 9, 0, at + 66}), HasSubstr("Runs::starts is not aligned"));
    EXPECT_TRUE(prepare(device(), Runs{}));
}

ZLANE_ON_EVERY_DEVICE(RunsOfKeys);

}  // namespace
}  // namespace zlane::test
