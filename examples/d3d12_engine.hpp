// As much of a Direct3D 12 engine as it takes to show zlane inside one. It knows nothing of zlane.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <d3d12.h>

#include <memory>

#include "common.hpp"

namespace example {

class D3d12Engine {
public:
    D3d12Engine() {
        device = create<ID3D12Device>([](REFIID id, void** made) {
            return D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, id, made);
        });
    }

    /// A resource lives as long as the engine does.
    ID3D12Resource* create_resource(const D3D12_RESOURCE_DESC& shape, D3D12_HEAP_TYPE type,
                                    D3D12_RESOURCE_STATES state) {
        D3D12_HEAP_PROPERTIES heap{};
        heap.Type = type;
        return create<ID3D12Resource>([&](REFIID id, void** made) {
            return device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &shape, state, nullptr, id,
                                                   made);
        });
    }

    /// One in the default heap allows unordered access, and starts in COMMON.
    ID3D12Resource* create_buffer(std::uint64_t bytes, D3D12_HEAP_TYPE type = D3D12_HEAP_TYPE_DEFAULT) {
        D3D12_RESOURCE_DESC shape{};
        shape.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
        shape.Width = bytes;
        shape.Height = shape.SampleDesc.Count = shape.DepthOrArraySize = shape.MipLevels = 1;
        shape.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
        if (type == D3D12_HEAP_TYPE_UPLOAD)
            return create_resource(shape, type, D3D12_RESOURCE_STATE_GENERIC_READ);
        if (type == D3D12_HEAP_TYPE_READBACK)
            return create_resource(shape, type, D3D12_RESOURCE_STATE_COPY_DEST);
        shape.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
        return create_resource(shape, type, D3D12_RESOURCE_STATE_COMMON);
    }

    static std::uint8_t* map(ID3D12Resource* buffer) {
        void* bytes = nullptr;
        succeed(buffer->Map(0, nullptr, &bytes));
        return static_cast<std::uint8_t*>(bytes);
    }

    /// A closed list, with what `body(list)` records.
    template <class Body>
    ID3D12GraphicsCommandList* record(const Body& body,
                                      D3D12_COMMAND_LIST_TYPE type = D3D12_COMMAND_LIST_TYPE_DIRECT) {
        auto* allocator = create<ID3D12CommandAllocator>(
            [&](REFIID id, void** made) { return device->CreateCommandAllocator(type, id, made); });
        auto* list = create<ID3D12GraphicsCommandList>([&](REFIID id, void** made) {
            return device->CreateCommandList(0, type, allocator, nullptr, id, made);
        });
        body(list);
        succeed(list->Close());
        return list;
    }

    void submit_and_wait(ID3D12CommandList* list) {
        const D3D12_COMMAND_QUEUE_DESC shape{list->GetType(), 0, D3D12_COMMAND_QUEUE_FLAG_NONE, 0};
        auto* queue = create<ID3D12CommandQueue>(
            [&](REFIID id, void** made) { return device->CreateCommandQueue(&shape, id, made); });
        auto* fence = create<ID3D12Fence>(
            [&](REFIID id, void** made) { return device->CreateFence(0, D3D12_FENCE_FLAG_NONE, id, made); });
        queue->ExecuteCommandLists(1, &list);
        succeed(queue->Signal(fence, 1));
        succeed(fence->SetEventOnCompletion(1, nullptr));
        succeed(device->GetDeviceRemovedReason());
    }

    ID3D12Device* device = nullptr;

private:
    static void succeed(HRESULT result) {
        require(SUCCEEDED(result), "a Direct3D 12 call failed with " + std::to_string(unsigned(result)));
    }

    template <class Interface, class Call>
    Interface* create(const Call& call) {
        void* made = nullptr;
        succeed(call(__uuidof(Interface), &made));
        objects_.emplace_back(static_cast<Interface*>(made), [](IUnknown* object) { object->Release(); });
        return static_cast<Interface*>(made);
    }

    std::vector<std::shared_ptr<IUnknown>> objects_;
};

inline void transition(ID3D12GraphicsCommandList* list, ID3D12Resource* resource,
                       D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
    D3D12_RESOURCE_BARRIER barrier{};
    barrier.Transition = {resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, before, after};
    list->ResourceBarrier(1, &barrier);
}

}  // namespace example
