// A device's memory from the caller's callbacks.
#include <gmock/gmock.h>

#include <cstdlib>
#include <mutex>

#include "support/samples.hpp"

namespace zlane::test {
namespace {

/// Counts, and provides host memory, which suits `cpu`.
struct Ledger {
    Allocator allocator() {
        const auto allocate = [this](std::uint64_t bytes, Memory /*memory*/) -> Result<AllocatedMemory> {
            const std::lock_guard lock(mutex);
            if (live + bytes > limit) return Status(Code::out_of_memory, "the ledger is full");
            void* data = std::malloc(bytes);
            live += bytes;
            most = std::max(most, live);
            return AllocatedMemory{{reinterpret_cast<Address>(data) + skew, bytes}, data, this};
        };
        const auto free = [this](const AllocatedMemory& allocated, Memory /*memory*/) {
            const std::lock_guard lock(mutex);
            EXPECT_EQ(allocated.handle, this);
            live -= allocated.span.size;
            std::free(allocated.data);
        };
        return {allocate, free};
    }

    std::mutex mutex;
    std::uint64_t live = 0, most = 0, limit = UINT64_MAX, skew = 0;
};

TEST(Allocators, ServeLoadsAndGetAllOfItBack) {
    Random random(5);
    const Data content = sample_content(random, 500'000);
    Ledger ledger;
    {
        const Device device = must(Device::open("cpu"));
        must(device.set_allocator(ledger.allocator()));
        const Buffer decoded = must(decompress_to_buffer(device, compress(content)));
        EXPECT_TRUE(
            std::equal(content.begin(), content.end(), static_cast<const std::uint8_t*>(decoded.data())));
        EXPECT_GT(ledger.most, 2 * content.size());  // The scratch too.

        must(device.set_allocator({}));
        const std::uint64_t held = ledger.live;
        const Buffer other = must(device.allocate(1000));
        EXPECT_EQ(ledger.live, held);
        EXPECT_GE(held, content.size());
    }
    EXPECT_EQ(ledger.live, 0U);
}

TEST(Allocators, ThePoolGivesWayAndFaultsAreNamed) {
    using testing::HasSubstr;
    Ledger ledger{.mutex = {}, .limit = 3 << 20};
    const Device device = must(Device::open("cpu"));
    must(device.set_allocator(ledger.allocator()));
    must(device.allocate_pooled(2 << 20));
    EXPECT_TRUE(device.allocate(2 << 20));
    EXPECT_THAT(device.allocate(4 << 20).status().message(), HasSubstr("the ledger is full"));
    ledger.skew = 4;
    EXPECT_THAT(device.allocate(1).status().message(), HasSubstr("not a multiple of 16"));
    EXPECT_EQ(ledger.live, 0U);
    EXPECT_THAT(device.set_allocator({ledger.allocator().allocate}).message(), HasSubstr("both"));

    must(device.set_allocator({[](auto...) { return Result(AllocatedMemory{}); }, [](auto...) { FAIL(); }}));
    EXPECT_NE(must(device.allocate(9)).data(), nullptr);
}

}  // namespace
}  // namespace zlane::test
