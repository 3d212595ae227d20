#include "backends/d3d12/encoder.hpp"

#include <cstring>

#include "dialect/host.hpp"
#include "kernel_list.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"
#include "zlane/d3d12.hpp"

namespace zlane::dialect {
#include "backends/copies/copy_args.h"
}

namespace zlane::detail::d3d12 {

// Between two operations the caller may set heaps and a root signature of their own.
Status Encoder::end_operation() {
    table_is_set_ = false;
    if (is_borrowed_) resolve_queries();  // Nothing tells when that list ends.
    return {};
}

Status Encoder::timestamp() {
    if (queries_ % queries_per_heap == 0) {
        Queries& added = heaps_.emplace_back();
        const D3D12_QUERY_HEAP_DESC shape{D3D12_QUERY_HEAP_TYPE_TIMESTAMP, queries_per_heap, 0};
        ZLANE_TRY(create(added.heap, "CreateQueryHeap", [&](REFIID id, void** made) {
            return backend_.device->CreateQueryHeap(&shape, id, made);
        }));
        D3D12_HEAP_PROPERTIES readback{};
        readback.Type = D3D12_HEAP_TYPE_READBACK;
        auto buffer = create_buffer(*backend_.device, queries_per_heap * sizeof(UINT64), readback);
        ZLANE_TRY(buffer);
        added.readback = std::move(*buffer);
    }
    list_.EndQuery(heaps_.back().heap.get(), D3D12_QUERY_TYPE_TIMESTAMP, queries_++ % queries_per_heap);
    // None of this list's work is running at the first, so a barrier would only be timed.
    return queries_ == 1 ? Status() : barrier();
}

void Encoder::resolve_queries() {
    while (resolved_ < queries_) {
        const Queries& queries = heaps_[resolved_ / queries_per_heap];
        const UINT first = resolved_ % queries_per_heap;
        const UINT count = std::min(queries_ - resolved_, queries_per_heap - first);
        list_.ResolveQueryData(queries.heap.get(), D3D12_QUERY_TYPE_TIMESTAMP, first, count,
                               queries.readback.get(), first * sizeof(UINT64));
        resolved_ += count;
    }
}

Result<std::vector<double>> Encoder::timestamps() {
    UINT64 frequency = 0;
    ZLANE_TRY(check(backend_.queue->GetTimestampFrequency(&frequency), "GetTimestampFrequency"));
    std::vector<std::uint64_t> ticks(heaps_.size() * queries_per_heap);
    for (std::size_t index = 0; index < heaps_.size(); ++index) {
        void* mapped = nullptr;
        ZLANE_TRY(check(heaps_[index].readback->Map(0, nullptr, &mapped), "reading timestamps"));
        std::copy_n(static_cast<const UINT64*>(mapped), queries_per_heap, &ticks[index * queries_per_heap]);
        const D3D12_RANGE nothing_written{};
        heaps_[index].readback->Unmap(0, &nothing_written);
    }
    std::vector<double> seconds(queries_);
    for (UINT query = 0; query < queries_; ++query)
        seconds[query] = double(ticks[query] - ticks[0]) / double(frequency);
    return seconds;
}

Status Encoder::bind(const Kernel& kernel, std::uint64_t grid, Bytes arguments) {
    const auto pipeline = backend_.pipeline(kernel);
    ZLANE_TRY(pipeline);
    if (!std::exchange(table_is_set_, true)) {
        ID3D12DescriptorHeap* heap = backend_.views->heap();
        list_.SetDescriptorHeaps(1, &heap);
        list_.SetComputeRootSignature(backend_.root_signature.get());
        list_.SetComputeRootDescriptorTable(views_parameter, heap->GetGPUDescriptorHandleForHeapStart());
    }
    Call call{.grid = grid};
    std::memcpy(call.arguments.data(), arguments.data, arguments.size);
    list_.SetPipelineState(*pipeline);
    list_.SetComputeRoot32BitConstants(call_parameter, sizeof call / 4, &call, 0);
    return {};
}

Status Encoder::dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) {
    ZLANE_TRY(bind(kernel, groups, arguments));
    list_.Dispatch(groups, 1, 1);
    return {};
}

// `groups` is in the scratch, which the kernel writes, and so cannot be in the state that ExecuteIndirect
// needs. It is copied to a buffer of zlane's own, which rests in COMMON, as it does between submissions.
Status Encoder::dispatch_indirect(const Kernel& kernel, Span groups, Bytes arguments) {
    move_grid(D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    ZLANE_TRY(copy_with(kernels::copy_bytes, 4, grid_.address,
                        groups.subspan(0, sizeof(D3D12_DISPATCH_ARGUMENTS))));
    move_grid(D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT);
    ZLANE_TRY(bind(kernel, groups.address, arguments));
    list_.ExecuteIndirect(backend_.dispatch_signature.get(), 1, zlane::d3d12::resource_of(grid_), 0, nullptr,
                          0);
    move_grid(D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT, D3D12_RESOURCE_STATE_COMMON);
    return {};
}

void Encoder::move_grid(D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
    D3D12_RESOURCE_BARRIER transition{};
    transition.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION;
    transition.Transition = {zlane::d3d12::resource_of(grid_), D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES,
                             before, after};
    list_.ResourceBarrier(1, &transition);
}

Status Encoder::barrier() {
    D3D12_RESOURCE_BARRIER on_all_resources{};
    on_all_resources.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV;
    list_.ResourceBarrier(1, &on_all_resources);
    return {};
}

Status Encoder::copy(Span to, Span from) {
    if (!backend_.views->holds(to.address, from.size) || !backend_.views->holds(from.address, from.size))
        return {Code::invalid_argument, "the copy reaches outside this device's buffers"};
    const std::uint64_t in_vectors = (to.address | from.address) % 16 == 0 ? from.size / 16 * 16 : 0;
    ZLANE_TRY(barrier());
    ZLANE_TRY(copy_with(kernels::copy_vectors, 16, to.address, from.subspan(0, in_vectors)));
    ZLANE_TRY(copy_with(kernels::copy_bytes, 4, to.address + in_vectors, from.subspan(in_vectors)));
    return barrier();
}

Status Encoder::copy_with(const Kernel& kernel, std::uint32_t bytes_a_thread, Address to, Span from) {
    if (from.size == 0) return {};
    const dialect::CopyArgs args{to, from.address, from.size};
    const std::uint64_t threads =
        std::min<std::uint64_t>(divide_up(from.size, bytes_a_thread), backend_.traits.resident_threads);
    return dispatch(kernel, std::uint32_t(divide_up(threads, dialect::COPY_THREADS)), {&args, sizeof args});
}

}  // namespace zlane::detail::d3d12
