// Commands as calls on a VkCommandBuffer that is recording, whoever owns it.
#pragma once

#include "backends/vulkan/backend.hpp"

namespace zlane::detail::vulkan {

class Encoder : public CommandList {
public:
    Encoder(VulkanBackend& backend, VkCommandBuffer commands)
        : backend_(backend), api_(backend.api), commands_(commands) {}

    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) final;
    Status dispatch_indirect(const Kernel& kernel, Span groups, Bytes arguments) final;
    Status barrier() final;
    Status indirect_barrier() final;
    Status copy(Span to, Span from) override;
    Status begin_label(const char* name) final;
    Status end_label() final;

    [[nodiscard]] VkCommandBuffer handle() const { return commands_; }

protected:
    struct Scope {
        VkPipelineStageFlags stages;
        VkAccessFlags accesses = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    };

    void barrier_between(Scope before, Scope after);
    void full_barrier();

    VulkanBackend& backend_;
    const DeviceFunctions& api_;
    VkCommandBuffer commands_;

private:
    Status bind(const Kernel& kernel, Bytes arguments);
};

}  // namespace zlane::detail::vulkan
