// The simulator catches the mistakes that it is there to catch.
#include <gmock/gmock.h>

#define dialect tested_dialect  // As for each kernel, so that its types are not the library's.

#include "simulator/machine.hpp"
#include "simulator/prelude.hpp"

namespace zlane::dialect {
namespace {

using testing::HasSubstr;

TUNED(LANES, WAVE_SIZE);
SHARED(uint, words, 8);
SHARED(uint, too_many, SHARED_BYTES / 4 + 1);

std::string run(void (*body)(const void*)) {
    std::minstd_rand random(1);
    return simulator::run_dispatch({.wave_size = 4}, random, {"test", 8, 0, body}, 5, nullptr);
}

template <class A, class B>
constexpr bool can_add = requires(A a, B b) {
    a + b;
};

static_assert(can_add<Address, uint> && !can_add<Address, Address>);
static_assert(!std::is_convertible_v<Address, u64> && !std::is_convertible_v<u64, Address>);

TEST(Simulator, CatchesLanesInDifferentCollectives) {
    const auto body = [](const void*) {
        if (lane_index() == 0) wave_any(true);
        wave_sync();
    };
    EXPECT_THAT(run(body), HasSubstr("disagree"));
}

TEST(Simulator, CatchesABarrierThatSomeSkip) {
    const auto body = [](const void*) {
        if (thread_index() != 3) group_sync_shared();
    };
    EXPECT_THAT(run(body), HasSubstr("never reach"));
}

TEST(Simulator, CatchesMisuseOfSharedMemory) {
    EXPECT_THAT(run([](const void*) { words[thread_index() + 1] = 0; }), HasSubstr("out of bounds"));
    EXPECT_THAT(run([](const void*) { too_many[0] = 0; }), HasSubstr("more shared memory"));
}

TEST(Simulator, CatchesAnIndexBeyondATunedArray) {
    const auto body = [](const void*) {
        apply_tuning();
        TUNED_ARRAY(uint, own, LANES);
        own[thread_index()] = 0;
    };
    EXPECT_THAT(run(body), HasSubstr("out of bounds"));
}

TEST(Simulator, ExposesAMissingBarrier) {
    const auto racy = [](const void*) {
        words[thread_index()] = group_index();
        if (words[0] != group_index()) simulator::fault("stale");
    };
    const auto ordered = [](const void*) {
        words[thread_index()] = group_index();
        group_sync_shared();
        if (words[0] != group_index()) simulator::fault("stale");
    };
    EXPECT_EQ(run(racy), "stale");
    EXPECT_EQ(run(ordered), "");
}

}  // namespace
}  // namespace zlane::dialect
