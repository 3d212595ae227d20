#include "backends/vulkan/heaps.hpp"

#include <algorithm>

#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::vulkan {
namespace {

/// Every range's size is a multiple of this, and so is its offset. No two buffers share a cache line.
constexpr std::uint64_t range_step = 256;
constexpr std::uint64_t least_block = 1 << 20;

/// Of the types that will do, one with the flag that makes it fast; of those, the first in the largest heap.
/// That passes over the small window of video memory that the host can map.
std::optional<std::uint32_t> choose_type(const VkPhysicalDeviceMemoryProperties& offered,
                                         std::uint32_t allowed, Memory memory) {
    constexpr VkMemoryPropertyFlags mappable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    // The other flags need features that zlane does not enable.
    constexpr VkMemoryPropertyFlags usable =
        mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags needed = memory == Memory::host ? mappable : 0;
    const VkMemoryPropertyFlags fast =
        memory == Memory::host ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const auto merit = [&](std::uint32_t type) {
        const VkMemoryType& described = offered.memoryTypes[type];
        return std::pair((described.propertyFlags & fast) != 0,
                         offered.memoryHeaps[described.heapIndex].size);
    };
    std::optional<std::uint32_t> best;
    for (std::uint32_t type = 0; type < offered.memoryTypeCount; ++type) {
        const VkMemoryPropertyFlags flags = offered.memoryTypes[type].propertyFlags;
        if (!(allowed >> type & 1) || (flags & needed) != needed || (flags & ~usable)) continue;
        if (!best || merit(type) > merit(*best)) best = type;
    }
    return best;
}

std::uint64_t shared_block_size(std::uint64_t held, std::uint64_t heap_size) {
    return round_up(std::max(std::min(held / 16, heap_size / 256), least_block), least_block);
}

}  // namespace

Result<Heaps::Place> Heaps::take(const VkMemoryRequirements& needs, Memory memory) {
    const auto type = choose_type(limits_.offered, needs.memoryTypeBits, memory);
    if (!type) return Status(Code::out_of_memory, "the device has no memory of that kind");
    const auto place_at = [&](FreeRanges::Handle range) {
        const auto& block = *static_cast<const Block*>(range->block);
        const std::uint64_t offset = round_up(range->offset, needs.alignment);
        return Place{block.memory, offset, block.host ? block.host + offset : nullptr, range};
    };
    const std::uint64_t size = round_up(needs.size, range_step);
    const std::uint64_t padding = std::max(needs.alignment, range_step) - range_step;

    std::unique_lock lock(mutex_);
    FreeRanges& ranges = ranges_[{*type, memory}];
    if (const auto range = ranges.take(size + padding)) return place_at(*range);
    const std::uint32_t heap = heap_of(*type);
    const std::uint64_t shared_size = shared_block_size(held_[heap], limits_.offered.memoryHeaps[heap].size);
    lock.unlock();

    // Where memory is short the block shrinks by halves, so that the last of a heap takes few blocks too.
    for (std::uint64_t wanted = std::min(shared_size, limits_.largest_block);; wanted /= 2) {
        // A whole number of such buffers, so that a run of them wastes nothing.
        const std::uint64_t block_size = wanted > size ? wanted - wanted % size : needs.size;
        auto block = allocate_block(*type, block_size, memory);
        if (!block && block.status().code() == Code::out_of_memory && wanted > size) continue;
        ZLANE_TRY(block);
        (*block)->ranges = &ranges;
        const std::lock_guard adding(mutex_);
        const auto range = ranges.take_from_new(block->get(), block_size, std::min(size, block_size));
        static_cast<void>(block->release());  // Its ranges own it now: see give_back().
        return place_at(range);
    }
}

void Heaps::give_back(const Place& place) {
    std::unique_lock lock(mutex_);
    const auto* block = static_cast<const Block*>(place.range->block);
    const bool unused = block->ranges->give_back(place.range);
    lock.unlock();
    if (unused) FreeBlock{this}(block);
}

Result<Heaps::OwnedBlock> Heaps::allocate_block(std::uint32_t type, std::uint64_t size, Memory memory) {
    auto counted = std::make_unique<Block>(Block{.size = size, .type = type});
    {
        const std::lock_guard lock(mutex_);
        std::uint64_t& held = held_[heap_of(type)];
        const std::uint64_t heap_size = limits_.offered.memoryHeaps[heap_of(type)].size;
        if (size > heap_size - held) {
            return Status(Code::out_of_memory, "its heap has " + std::to_string(heap_size) +
                                                   " bytes, of which zlane holds " + std::to_string(held));
        }
        if (blocks_ == limits_.most_blocks) {
            return Status(Code::out_of_memory,
                          "the driver allows only " + std::to_string(blocks_) + " allocations");
        }
        held += size;
        ++blocks_;
    }
    OwnedBlock block(counted.release(), {this});

    auto flags = blank<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
    flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
    auto request = blank<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags);
    request.allocationSize = size;
    request.memoryTypeIndex = type;
    VkDeviceMemory allocated = VK_NULL_HANDLE;
    ZLANE_TRY(
        check(api_.vkAllocateMemory(device_, &request, api_.callbacks, &allocated), "vkAllocateMemory"));
    block->memory = allocated;
    if (memory == Memory::host) {
        void* host = nullptr;
        ZLANE_TRY(check(api_.vkMapMemory(device_, allocated, 0, VK_WHOLE_SIZE, 0, &host), "vkMapMemory"));
        block->host = static_cast<std::uint8_t*>(host);
    }
    return block;
}

void Heaps::FreeBlock::operator()(const Block* block) const {
    const std::unique_ptr<const Block> owned(block);
    heaps->api_.vkFreeMemory(heaps->device_, block->memory, heaps->api_.callbacks);
    const std::lock_guard lock(heaps->mutex_);
    heaps->held_[heaps->heap_of(block->type)] -= block->size;
    --heaps->blocks_;
}

}  // namespace zlane::detail::vulkan
