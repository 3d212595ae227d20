// One VkBuffer with its own memory for each allocation.
#include <optional>

#include "backends/vulkan/backend.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::vulkan {
namespace {

class VulkanAllocation final : public Allocation {
public:
    explicit VulkanAllocation(VulkanBackend& backend) : backend_(backend.shared_from_this(), &backend) {}

    ~VulkanAllocation() override {
        if (host) backend_->forget_mapping(host);
        backend_->api.vkDestroyBuffer(backend_->device, buffer, nullptr);
        backend_->api.vkFreeMemory(backend_->device, memory, nullptr);
    }

    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceMemory memory = VK_NULL_HANDLE;

private:
    std::shared_ptr<VulkanBackend> backend_;
};

std::optional<std::uint32_t> choose_type(const VkPhysicalDeviceMemoryProperties& offered,
                                         std::uint32_t allowed, Memory memory) {
    const VkMemoryPropertyFlags needed =
        memory == Memory::host ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                               : 0;
    const VkMemoryPropertyFlags liked =
        memory == Memory::host ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    for (const VkMemoryPropertyFlags flags : {needed | liked, needed}) {
        for (std::uint32_t type = 0; type < offered.memoryTypeCount; ++type) {
            if ((allowed >> type & 1) && (offered.memoryTypes[type].propertyFlags & flags) == flags)
                return type;
        }
    }
    return std::nullopt;
}

}  // namespace

Result<std::unique_ptr<Allocation>> VulkanBackend::allocate(std::uint64_t bytes, Memory memory) {
    auto allocation = std::make_unique<VulkanAllocation>(*this);
    auto shape = blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    shape.size = bytes;
    shape.usage =
        zlane::vulkan::scratch_usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    ZLANE_TRY(check(api.vkCreateBuffer(device, &shape, nullptr, &allocation->buffer), "vkCreateBuffer"));

    VkMemoryRequirements needs;
    api.vkGetBufferMemoryRequirements(device, allocation->buffer, &needs);
    const auto type = choose_type(capabilities.memory, needs.memoryTypeBits, memory);
    if (!type) return Status(Code::out_of_memory, "the device has no memory of that kind");
    auto flags = blank<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
    flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
    auto request = blank<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags);
    request.allocationSize = needs.size;
    request.memoryTypeIndex = *type;
    ZLANE_TRY(
        check(api.vkAllocateMemory(device, &request, nullptr, &allocation->memory), "vkAllocateMemory"));
    ZLANE_TRY(check(api.vkBindBufferMemory(device, allocation->buffer, allocation->memory, 0),
                    "vkBindBufferMemory"));
    if (memory == Memory::host) {
        ZLANE_TRY(check(api.vkMapMemory(device, allocation->memory, 0, VK_WHOLE_SIZE, 0, &allocation->host),
                        "vkMapMemory"));
    }
    allocation->span = span_of(allocation->buffer, 0, bytes);
    if (allocation->host) {
        const std::lock_guard lock(mappings_mutex_);
        mappings_[reinterpret_cast<std::uintptr_t>(allocation->host)] = allocation->span;
    }
    return std::unique_ptr<Allocation>(std::move(allocation));
}

void VulkanBackend::forget_mapping(const void* host) {
    const std::lock_guard lock(mappings_mutex_);
    mappings_.erase(reinterpret_cast<std::uintptr_t>(host));
}

std::optional<Span> VulkanBackend::find_pinned(Bytes host) const {
    const auto address = reinterpret_cast<std::uintptr_t>(host.data);
    const std::lock_guard lock(mappings_mutex_);
    const auto after = mappings_.upper_bound(address);
    if (after == mappings_.begin()) return std::nullopt;
    const auto& [start, whole] = *std::prev(after);
    const Span part = whole.subspan(address - start, host.size);
    return part.size == host.size ? std::optional(part) : std::nullopt;
}

Span VulkanBackend::span_of(VkBuffer buffer, std::uint64_t offset, std::uint64_t size) const {
    auto which = blank<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
    which.buffer = buffer;
    return {api.vkGetBufferDeviceAddress(device, &which) + offset, size,
            reinterpret_cast<std::uint64_t>(buffer), offset};
}

}  // namespace zlane::detail::vulkan
