// Commands as calls on an ID3D12GraphicsCommandList that is open, whoever owns it.
//
// A state belongs to a whole resource, and zlane is given ranges, several of which may share one. So it never
// changes the state of what it is given: everything, even a copy, is done through unordered access views.
#pragma once

#include "backends/d3d12/backend.hpp"

namespace zlane::detail::d3d12 {

class Encoder : public CommandList {
public:
    Encoder(D3d12Backend& backend, ID3D12GraphicsCommandList& list, QueueKind kind)
        : backend_(backend),
          list_(list),
          grid_(backend.grid_for(kind)),
          is_borrowed_(kind != QueueKind::own) {}

    Status end_operation() final;
    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) final;
    Status dispatch_indirect(const Kernel& kernel, Span groups, Bytes arguments) final;
    Status barrier() final;
    Status copy(Span to, Span from) final;
    Status timestamp() final;
    Result<std::vector<double>> timestamps() final;

protected:
    /// Has the timestamps since the last call copied to where the host can read them.
    void resolve_queries();

    D3d12Backend& backend_;
    ID3D12GraphicsCommandList& list_;

private:
    Status bind(const Kernel& kernel, std::uint64_t grid, Bytes arguments);
    Status copy_with(const Kernel& kernel, std::uint32_t bytes_a_thread, Address to, Span from);
    void move_grid(D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after);

    static constexpr UINT queries_per_heap = 64;
    struct Queries {
        Com<ID3D12QueryHeap> heap;
        Com<ID3D12Resource> readback;
    };

    Span grid_;
    bool is_borrowed_;
    bool table_is_set_ = false;
    std::vector<Queries> heaps_;
    UINT queries_ = 0;
    UINT resolved_ = 0;
};

}  // namespace zlane::detail::d3d12
