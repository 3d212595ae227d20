// A device's memory: few VkDeviceMemory blocks, shared by many buffers.
#pragma once

#include <array>
#include <mutex>

#include "backends/vulkan/free_ranges.hpp"
#include "backends/vulkan/loader.hpp"

namespace zlane::detail::vulkan {

struct MemoryLimits {
    VkPhysicalDeviceMemoryProperties offered{};
    std::uint32_t most_blocks = 0;    ///< maxMemoryAllocationCount, which may be as low as 4,096.
    std::uint64_t largest_block = 0;  ///< maxMemoryAllocationSize.
};

/// A new block has up to a sixteenth of what is already held in its heap, between 1 MiB and a 256th of the
/// heap. A request that is larger gets a block of just its size. So a few hundred blocks fill any heap,
/// whatever the requests are, and a small program holds little. A block is freed with its last buffer.
///
/// Safe to call from any thread. No thread waits while the driver allocates or frees for another.
class Heaps {
    struct Block {
        VkDeviceMemory memory = VK_NULL_HANDLE;
        std::uint64_t size = 0;
        std::uint32_t type = 0;
        std::uint8_t* host = nullptr;
        FreeRanges* ranges = nullptr;
    };

public:
    /// Where a buffer can be bound.
    struct Place {
        VkDeviceMemory memory = VK_NULL_HANDLE;
        std::uint64_t offset = 0;
        void* host = nullptr;  ///< Null for `Memory::device`.
        FreeRanges::Handle range;
    };

    /// The first two are read when they are needed, and so may be filled in later.
    Heaps(const DeviceFunctions& api, const VkDevice& device, const MemoryLimits& limits)
        : api_(api), device_(device), limits_(limits) {}

    Result<Place> take(const VkMemoryRequirements& needs, Memory memory);
    void give_back(const Place& place);

private:
    struct FreeBlock {
        Heaps* heaps;
        void operator()(const Block* block) const;
    };
    using OwnedBlock = std::unique_ptr<Block, FreeBlock>;

    [[nodiscard]] std::uint32_t heap_of(std::uint32_t type) const {
        return limits_.offered.memoryTypes[type].heapIndex;
    }
    Result<OwnedBlock> allocate_block(std::uint32_t type, std::uint64_t size, Memory memory);

    const DeviceFunctions& api_;
    const VkDevice& device_;
    const MemoryLimits limits_;

    std::mutex mutex_;
    /// By type, and by whether the blocks are mapped: where memory is unified, one type serves both kinds.
    std::map<std::pair<std::uint32_t, Memory>, FreeRanges> ranges_;
    std::array<std::uint64_t, VK_MAX_MEMORY_HEAPS> held_{};
    std::uint32_t blocks_ = 0;
};

}  // namespace zlane::detail::vulkan
