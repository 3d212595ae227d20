// The `webgpu` device: numbered buffers, and for each kernel a pipeline that reaches them through slots.
#pragma once

#include <map>
#include <mutex>

#include "backends/webgpu/pipelines.hpp"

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
    Status prepare(const Kernel& kernel) override { return prepare_all(std::array{&kernel}); }
    Status prepare_all(KernelSet kernels) override;
    bool is_prepared(const Kernel& kernel) const override { return pipelines.has_general(kernel); }
    Result<std::unique_ptr<CommandList>> create_list() override;

    /// One of the caller's storage buffers.
    Result<Buffer> wrap(void* handle);

    /// A list that goes into the caller's encoder.
    std::unique_ptr<CommandList> borrow(void* encoder);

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
    Pipelines pipelines;

private:
    Status start();
    Status examine_waves();
    std::unique_ptr<Allocation> enter(slots::NumberedBuffer buffer);
    Result<Readback> take_readback(std::uint64_t bytes);
    void give_back(Readback readback);

    bool wave_is_subgroup_ = false;
    std::mutex readbacks_mutex_;
    std::multimap<std::uint64_t, Object> idle_readbacks_;  ///< By size.
};

}  // namespace zlane::detail::webgpu
