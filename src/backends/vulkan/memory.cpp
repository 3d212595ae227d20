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
        if (host) backend_->forget_mapping(host);
        backend_->api.vkDestroyBuffer(backend_->device, buffer, nullptr);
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
    ZLANE_TRY(check(api.vkCreateBuffer(device, &shape, nullptr, &allocation->buffer), "vkCreateBuffer"));

    VkMemoryRequirements needs;
    api.vkGetBufferMemoryRequirements(device, allocation->buffer, &needs);
    const auto place = heaps.take(needs, memory);
    ZLANE_TRY(place);
    allocation->place = *place;
    ZLANE_TRY(check(api.vkBindBufferMemory(device, allocation->buffer, place->memory, place->offset),
                    "vkBindBufferMemory"));
    allocation->host = place->host;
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
