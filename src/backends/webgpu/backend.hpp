// The `webgpu` device: numbered buffers, and for each kernel a pipeline that reaches them through slots.
#pragma once

#include <map>
#include <mutex>

#include "backends/webgpu/shaders.hpp"

namespace zlane::detail::webgpu {

/// What a device with these properties is, as far as that is known without running anything on it.
DeviceInfo describe(const Description& device, std::string id);

class WebGpuBackend final : public Backend {
public:
    /// It runs the probes that the device needs.
    static Result<std::shared_ptr<WebGpuBackend>> create(std::shared_ptr<Driver> driver, std::string id);

    WebGpuBackend(std::shared_ptr<Driver> opened, std::string id);

    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory memory) override;
    Result<std::unique_ptr<Allocation>> mirror(std::uint64_t bytes,
                                               std::unique_ptr<Allocation>& host) override;
    Status prepare(const Kernel& kernel) override { return pipeline(kernel, {}, true).status(); }
    bool is_prepared(const Kernel& kernel) const override { return find_pipeline(kernel, {}).has_value(); }
    Result<std::unique_ptr<CommandList>> create_list() override;

    /// One of the caller's storage buffers.
    Result<Buffer> wrap(void* handle);

    /// A list that goes into the caller's encoder.
    std::unique_ptr<CommandList> borrow(void* encoder);

    struct Pipeline {
        Object object;
        Shape shape;
    };
    /// One that has the slots that are needed. It is built on first use.
    Result<Pipeline> pipeline(const Kernel& kernel, const Shape& need, bool may_wait);

    /// The best for a dispatch. An exact one is built only for one that is large, and that `may_wait`.
    Result<Pipeline> pipeline_for(const Kernel& kernel, std::uint32_t groups,
                                  std::span<const slots::View> views, bool may_wait);

    [[nodiscard]] std::string source_of(const Kernel& kernel, const Shape& shape) const {
        return shader_text(kernel, shape, *this, driver->description, wave_is_subgroup_);
    }

    /// A buffer that the host can map. Making one takes longer than filling it, so a few are kept.
    struct Readback {
        Object buffer;
        std::uint64_t size = 0;
    };

    /// Encodes a copy for `read` to fetch, once that has run.
    Status read_later(void* encoder, BufferRange from, Readback& readback);
    Status read(Readback& readback, WritableBytes to);

    const std::shared_ptr<Driver> driver;
    const std::shared_ptr<slots::AddressSpace> space = std::make_shared<slots::AddressSpace>();
    Object placeholder;     ///< A slot that a dispatch does not need is bound to a part of this.
    std::mutex submitting;  ///< Keeps a list's uploads and its commands together in the queue.

    /// The least that makes a dispatch large. Small ones come in many more roles, and gain too little to pay
    /// for their pipelines. Tests lower these.
    struct {
        std::uint64_t bytes = 0;  ///< In its views.
        std::uint64_t threads = 0;
    } large_dispatch;

private:
    Status start();
    Status examine_waves();
    std::unique_ptr<Allocation> enter(slots::NumberedBuffer buffer);
    [[nodiscard]] std::optional<Pipeline> find_pipeline(const Kernel& kernel, const Shape& need) const;
    [[nodiscard]] bool has_room_for_exact(const Kernel& kernel) const;
    Result<Readback> take_readback(std::uint64_t bytes);
    void give_back(Readback readback);

    bool wave_is_subgroup_ = false;
    std::mutex build_mutex_;
    mutable std::mutex mutex_;  ///< For the two below.
    std::multimap<const Kernel*, Pipeline> pipelines_;
    std::multimap<std::uint64_t, Object> idle_readbacks_;  ///< By size.
};

}  // namespace zlane::detail::webgpu
