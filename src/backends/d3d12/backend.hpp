// The `d3d12` device: one descriptor table of all its buffers, one root signature, and one pipeline a kernel.
#pragma once

#include "backends/d3d12/capabilities.hpp"
#include "backends/d3d12/system.hpp"
#include "backends/d3d12/views.hpp"
#include "backends/kernel_cache.hpp"
#include "backends/spares.hpp"

namespace zlane::detail::d3d12 {

/// The root constants, which are `Call` in dialect/hlsl/memory.hlsl. With the table, the root signature has
/// 35 words of the 64 that it may have.
struct Call {
    std::array<std::byte, max_argument_bytes> arguments{};
    std::uint64_t grid = 0;  ///< The number of groups or, for an indirect dispatch, the address of that.
};
enum RootParameter : UINT { call_parameter, views_parameter };

/// What a list of zlane's own records into, and waits on. They are kept for the next list.
struct ListObjects {
    Com<ID3D12CommandAllocator> allocator;
    Com<ID3D12GraphicsCommandList> list;  ///< Closed, while it is not in use.
    Com<ID3D12Fence> fence;
    std::uint64_t submissions = 0;
};

/// The kinds of queue that may run zlane's work at the same time.
enum class QueueKind : std::uint8_t { own, callers_direct, callers_compute };

class D3d12Backend final : public Backend {
public:
    /// It runs the probes.
    static Result<std::shared_ptr<Backend>> create_on(const Adapter& adapter, Com<ID3D12Device> device,
                                                      std::string id);

    explicit D3d12Backend(Com<ID3D12Device> opened) : device(std::move(opened)) {}
    ~D3d12Backend() override;

    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory memory) override {
        return views->allocate(bytes, memory);
    }
    Status prepare(const Kernel& kernel) override { return pipeline(kernel).status(); }
    bool is_prepared(const Kernel& kernel) const override { return pipelines_.find(kernel).has_value(); }
    Result<std::unique_ptr<CommandList>> create_list() override;
    std::optional<Span> find_pinned(Bytes host) const override { return views->mappings.find(host); }

    /// Builds it on first use.
    Result<ID3D12PipelineState*> pipeline(const Kernel& kernel) {
        return pipelines_.get(kernel, [&] { return build_pipeline(kernel); });
    }

    /// Where ExecuteIndirect finds a dispatch's size: see Encoder::dispatch_indirect.
    [[nodiscard]] Span grid_for(QueueKind kind) const { return grids_.at(std::size_t(kind))->span; }

    const Com<ID3D12Device> device;
    std::shared_ptr<Views> views;
    Com<ID3D12RootSignature> root_signature;
    Com<ID3D12CommandSignature> dispatch_signature;
    Com<ID3D12CommandQueue> queue;
    Spares<ListObjects> spare_objects;

private:
    Status create_objects();
    Status start(const Adapter& adapter);
    Result<ID3D12PipelineState*> build_pipeline(const Kernel& kernel) const;

    std::size_t build_ = 0;
    std::array<std::unique_ptr<Allocation>, 3> grids_;
    KernelCache<ID3D12PipelineState*> pipelines_;
};

}  // namespace zlane::detail::d3d12
