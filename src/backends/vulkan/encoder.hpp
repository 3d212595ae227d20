// Commands as calls on a VkCommandBuffer that is recording, whoever owns it.
#pragma once

#include "backends/vulkan/backend.hpp"

namespace zlane::detail::vulkan {

class Encoder : public CommandList {
public:
    Encoder(VulkanBackend& backend, VkCommandBuffer commands)
        : backend_(backend), api_(backend.api), commands_(commands) {}
    ~Encoder() override;

    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) final;
    Status dispatch_indirect(const Kernel& kernel, Span groups, Bytes arguments) final;
    Status barrier() final;
    Status indirect_barrier() final;
    Status copy(Span to, Span from) override;
    Status begin_label(const char* name) final;
    Status end_label() final;
    Status timestamp() final;
    Result<std::vector<double>> timestamps() final;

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
    Status add_query_pool();
    [[nodiscard]] std::uint32_t timestamp_bits() const {
        return backend_.capabilities.families[backend_.queue_family].timestampValidBits;
    }

    static constexpr std::uint32_t queries_per_pool = 64;
    std::vector<VkQueryPool> query_pools_;
    std::uint32_t queries_ = 0;
};

}  // namespace zlane::detail::vulkan
