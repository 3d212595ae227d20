// One VkBuffer for each allocation, bound to a part of the heaps.
#include <optional>

#include "backends/vulkan/backend.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::vulkan {
namespace {

class VulkanAllocation final : public Allocation {
public:
    explicit VulkanAllocation(VulkanBackend& backend) : backend_(backend.shared_from_this(), &backend) {}

    ~VulkanAllocation() override {
        if (host) backend_->mappings.remove(host);
        backend_->api.vkDestroyBuffer(backend_->device, buffer, backend_->api.callbacks);
        if (place) backend_->heaps.give_back(*place);
    }

    VkBuffer buffer = VK_NULL_HANDLE;
    std::optional<Heaps::Place> place;

private:
    std::shared_ptr<VulkanBackend> backend_;
};

}  // namespace

Result<std::unique_ptr<Allocation>> VulkanBackend::allocate(std::uint64_t bytes, Memory memory) {
    auto allocation = std::make_unique<VulkanAllocation>(*this);
    auto shape = blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    shape.size = bytes;
    shape.usage =
        zlane::vulkan::scratch_usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    ZLANE_TRY(
        check(api.vkCreateBuffer(device, &shape, api.callbacks, &allocation->buffer), "vkCreateBuffer"));

    VkMemoryRequirements needs;
    api.vkGetBufferMemoryRequirements(device, allocation->buffer, &needs);
    const auto place = heaps.take(needs, memory);
    ZLANE_TRY(place);
    allocation->place = *place;
    ZLANE_TRY(check(api.vkBindBufferMemory(device, allocation->buffer, place->memory, place->offset),
                    "vkBindBufferMemory"));
    allocation->host = place->host;
    allocation->span = span_of(allocation->buffer, 0, bytes);
    if (allocation->host) mappings.add(allocation->host, allocation->span);
    return std::unique_ptr<Allocation>(std::move(allocation));
}

Span VulkanBackend::span_of(VkBuffer buffer, std::uint64_t offset, std::uint64_t size) const {
    auto which = blank<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
    which.buffer = buffer;
    return {api.vkGetBufferDeviceAddress(device, &which) + offset, size,
            reinterpret_cast<std::uint64_t>(buffer), offset};
}

}  // namespace zlane::detail::vulkan
