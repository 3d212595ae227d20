// Suballocation, against a driver that is only a ledger and enforces Vulkan's rules.
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "backends/vulkan/heaps.hpp"
#include "common.hpp"

namespace zlane::test {
namespace {

using detail::vulkan::Heaps;
using example::must;
using testing::HasSubstr;

constexpr std::uint64_t mib = 1 << 20;
constexpr std::uint64_t gib = 1 << 30;

struct Ledger {
    struct Entry {
        std::uint64_t size;
        std::uint32_t type;
    };

    std::map<VkDeviceMemory, Entry> blocks;
    std::uint64_t bytes = 0;
    std::uint64_t spare = UINT64_MAX;  ///< What other programs have left.
    std::uintptr_t handles = 0;
    std::size_t most_blocks = 0;
    bool maps = true;
};

Ledger ledger;

VkResult enter_block(VkDevice /*device*/, const VkMemoryAllocateInfo* request,
                     const VkAllocationCallbacks* /*allocator*/, VkDeviceMemory* memory) {
    if (request->allocationSize > ledger.spare - ledger.bytes) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    *memory = reinterpret_cast<VkDeviceMemory>(++ledger.handles << 32);
    ledger.blocks[*memory] = {request->allocationSize, request->memoryTypeIndex};
    ledger.bytes += request->allocationSize;
    ledger.most_blocks = std::max(ledger.most_blocks, ledger.blocks.size());
    return VK_SUCCESS;
}

void strike_block(VkDevice /*device*/, VkDeviceMemory memory, const VkAllocationCallbacks* /*allocator*/) {
    if (!memory) return;
    ledger.bytes -= ledger.blocks.at(memory).size;
    ledger.blocks.erase(memory);
}

/// A block's handle doubles as its address.
VkResult map_block(VkDevice /*device*/, VkDeviceMemory memory, VkDeviceSize /*offset*/, VkDeviceSize /*size*/,
                   VkMemoryMapFlags /*flags*/, void** host) {
    *host = reinterpret_cast<void*>(memory);
    return ledger.maps ? VK_SUCCESS : VK_ERROR_MEMORY_MAP_FAILED;
}

class VulkanHeaps : public testing::Test {
protected:
    enum Type : std::uint32_t { window, needs_a_feature, video, uncached, cached };

    /// Like a discrete AMD card, with the types that should lose listed first.
    VulkanHeaps() {
        ledger = {};
        api.vkAllocateMemory = enter_block;
        api.vkFreeMemory = strike_block;
        api.vkMapMemory = map_block;
        constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
        constexpr VkMemoryPropertyFlags mappable =
            VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        limits = {{5,
                   {{local | mappable, 2},
                    {local | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD, 0},
                    {local, 0},
                    {mappable, 1},
                    {mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 1}},
                   3,
                   {{80 * gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {gib, 0}, {256 * mib, 0}}},
                  4096,
                  4 * gib};
    }

    Result<Heaps::Place> take(std::uint64_t size, Memory memory = Memory::device,
                              std::uint64_t alignment = 16, std::uint32_t types = ~0U) {
        if (!heaps) heaps.emplace(api, device, limits);
        return heaps->take({size, alignment, types}, memory);
    }

    /// Takes ranges of one size until that fails, and returns why.
    Status fill_with(std::uint64_t size, Memory memory = Memory::device) {
        for (;;) {
            const auto place = take(size, memory);
            if (!place) return place.status();
            kept.push_back(*place);
        }
    }

    const Heaps::Place& keep(const Result<Heaps::Place>& place) { return kept.emplace_back(must(place)); }

    void give_all_back() {
        for (; !kept.empty(); kept.pop_back()) heaps->give_back(kept.back());
        EXPECT_THAT(ledger.blocks, testing::IsEmpty());
    }

    void TearDown() override { give_all_back(); }

    detail::vulkan::DeviceFunctions api;
    VkDevice device = VK_NULL_HANDLE;
    detail::vulkan::MemoryLimits limits;
    std::optional<Heaps> heaps;
    std::vector<Heaps::Place> kept;
};

TEST_F(VulkanHeaps, EachKindGetsItsBestType) {
    const auto type_of = [&](Memory memory, std::uint32_t types) {
        return ledger.blocks.at(keep(take(1, memory, 16, types)).memory).type;
    };
    EXPECT_EQ(type_of(Memory::device, ~0U), video);
    EXPECT_EQ(type_of(Memory::host, ~0U), cached);
    EXPECT_EQ(type_of(Memory::host, ~(1U << cached)), uncached);
    EXPECT_EQ(type_of(Memory::device, 1U << uncached), uncached);
    EXPECT_THAT(take(1, Memory::host, 16, 1U << video).status().message(),
                HasSubstr("no memory of that kind"));
}

TEST_F(VulkanHeaps, OneTypeServesBothKindsWhereMemoryIsUnified) {
    EXPECT_EQ(keep(take(1, Memory::device, 16, 1U << window)).host, nullptr);
    EXPECT_NE(keep(take(1, Memory::host, 16, 1U << window)).host, nullptr);
}

TEST_F(VulkanHeaps, AFewHundredBlocksFillTheHeapWhateverTheSize) {
    for (const std::uint64_t size : {mib + 1, 7 * mib, 161 * mib, 3 * gib}) {
        const Status full = fill_with(size);
        EXPECT_EQ(full.code(), Code::out_of_memory);
        EXPECT_THAT(full.message(), HasSubstr("its heap has 85899345920 bytes"));
        EXPECT_LE(ledger.bytes, 80 * gib);
        EXPECT_GT(kept.size() * size, 72 * gib) << size;
        give_all_back();
    }
    EXPECT_LT(ledger.most_blocks, 600U);
}

TEST_F(VulkanHeaps, HeapsAreCountedApart) {
    EXPECT_THAT(take(gib + 1, Memory::host).status().message(), HasSubstr("its heap has 1073741824 bytes"));
    keep(take(gib, Memory::host));
    EXPECT_FALSE(take(1, Memory::host));
    keep(take(gib));
}

TEST_F(VulkanHeaps, LittleIsHeldBeyondWhatWasAskedFor) {
    keep(take(1));
    EXPECT_EQ(ledger.bytes, mib);
    keep(take(100 * mib + 16));
    EXPECT_EQ(ledger.bytes, 101 * mib + 16);
}

TEST_F(VulkanHeaps, TheDriversLastBytesCanBeHad) {
    ledger.spare = 10 * mib + 4096;
    EXPECT_THAT(fill_with(4096).message(), HasSubstr("out of device memory"));
    EXPECT_EQ(kept.size() * 4096, ledger.spare);
}

TEST_F(VulkanHeaps, TheDriversLimitsAreKept) {
    limits.most_blocks = 3;
    limits.largest_block = mib / 2;
    EXPECT_THAT(fill_with(1024).message(), HasSubstr("allows only 3 allocations"));
    EXPECT_EQ(ledger.bytes, 3 * mib / 2);
}

TEST_F(VulkanHeaps, ABlockThatCannotBeMappedIsNotKept) {
    ledger.maps = false;
    EXPECT_THAT(take(gib, Memory::host).status().message(), HasSubstr("vkMapMemory"));
    ledger.maps = true;
    keep(take(gib, Memory::host));
}

TEST_F(VulkanHeaps, FreeNeighboursAreJoined) {
    keep(take(256));
    for (int i = 0; i < 3; ++i) keep(take(mib / 4));
    for (const std::size_t which : {1U, 3U, 2U}) heaps->give_back(kept[which]);
    kept.resize(1);
    EXPECT_EQ(keep(take(mib - 256)).memory, ledger.blocks.begin()->first);
    EXPECT_EQ(ledger.handles, 1U);
}

TEST_F(VulkanHeaps, RandomRangesAreAlignedAndApart) {
    std::mt19937_64 random(18);
    std::map<std::uintptr_t, std::uintptr_t> ends;  // By where each range starts.
    for (int step = 0; step < 40'000; ++step) {
        if (!kept.empty() && random() % 16 < (step < 20'000 ? 6U : 9U)) {
            std::swap(kept[random() % kept.size()], kept.back());
            ends.erase(reinterpret_cast<std::uintptr_t>(kept.back().host));
            heaps->give_back(kept.back());
            kept.pop_back();
            continue;
        }
        const std::uint64_t size = 1 + random() % (1U << random() % 21);
        const std::uint64_t alignment = 1U << random() % 17;
        const Heaps::Place& place = keep(take(size, Memory::host, alignment));
        const auto start = reinterpret_cast<std::uintptr_t>(place.host);
        ASSERT_EQ(start, reinterpret_cast<std::uintptr_t>(place.memory) + place.offset);
        ASSERT_EQ(place.offset % std::max<std::uint64_t>(alignment, 256), 0U);
        ASSERT_LE(place.offset + size, ledger.blocks.at(place.memory).size);
        const auto next = ends.lower_bound(start);
        ASSERT_TRUE(next == ends.end() || next->first >= start + size);
        ASSERT_TRUE(next == ends.begin() || std::prev(next)->second <= start);
        ends[start] = start + size;
    }
}

}  // namespace
}  // namespace zlane::test
