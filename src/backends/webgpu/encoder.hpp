// What the two kinds of list share: they keep commands as steps, and later encode those.
// WebGPU orders dispatches and copies by itself, so there are no barriers to record.
#pragma once

#include <variant>

#include "backends/slots/views.hpp"
#include "backends/webgpu/host_transfer.hpp"

namespace zlane::detail::webgpu {

/// A dispatch's uniform block. It is `Call` in dialect/wgsl/memory.wgsl, padded to a binding's alignment.
struct Call {
    struct View {
        Address start = 0;
        std::uint32_t size = 0;
        std::uint32_t listed = 0;
    };

    std::array<std::byte, max_argument_bytes> arguments{};
    std::array<View, most_slots> views{};
    std::uint32_t no_lane = UINT32_MAX;
    std::array<std::uint32_t, 31> padding{};
};

class Encoder : public CommandList {
public:
    /// With `may_wait`, recording may wait for a pipeline to be built.
    Encoder(WebGpuBackend& backend, bool may_wait)
        : backend_(backend),
          driver_(*backend.driver),
          views_(*backend.space, backend.traits),
          may_wait_(may_wait) {}

    Status use(const Use& range) override { return views_.add(range); }
    Status end_operation() override;
    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) override;
    Status barrier() override { return {}; }
    Status copy(Span to, Span from) override;
    Status timestamp() override;
    Result<std::vector<double>> timestamps() override;

protected:
    /// Told of each part of a `Memory::host` buffer that a step uses.
    virtual Status note_host_use(const slots::Extent& extent, HostUse use) = 0;

    /// Builds what the launches so far lack. It must come before `encode`; `end_operation` calls it.
    Status build_pipelines();

    /// Encodes all the steps. `most_timestamps` is for the whole list, and the same in every call.
    Status encode(void* encoder, std::uint32_t most_timestamps);
    [[nodiscard]] std::uint32_t timestamp_count() const { return timestamps_; }

    struct Launch {
        const Pipeline* pipeline;
        Dispatch dispatch;  ///< It has only its groups until it is first encoded.
        Call call;
        std::vector<slots::Extent> slots;  ///< One that is not needed has no buffer.
    };
    struct Copy {
        slots::Extent to;
        slots::Extent from;
    };
    struct Timestamp {
        std::uint32_t index;
    };

    WebGpuBackend& backend_;
    Driver& driver_;
    std::vector<std::variant<Launch, Copy, Timestamp>> steps_;

private:
    void launch(const Kernel& kernel, std::uint32_t groups, Bytes arguments,
                std::span<const slots::View> views);
    Status copy_by_kernel(Address to, Address from, std::uint64_t size);
    Status bind_launches();

    slots::Views views_;
    std::vector<Pipeline*> unbuilt_;  ///< What `build_pipelines` has yet to build for the launches.
    bool may_wait_;
    std::uint32_t timestamps_ = 0;
    Object queries_;
};

}  // namespace zlane::detail::webgpu
