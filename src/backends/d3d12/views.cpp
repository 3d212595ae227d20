#include "backends/d3d12/views.hpp"

#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::d3d12 {

Result<Com<ID3D12Resource>> create_buffer(ID3D12Device& device, std::uint64_t bytes,
                                          const D3D12_HEAP_PROPERTIES& heap) {
    const bool is_readback = heap.Type == D3D12_HEAP_TYPE_READBACK;
    D3D12_RESOURCE_DESC shape{};
    shape.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
    shape.Width = bytes;
    shape.Height = shape.SampleDesc.Count = shape.DepthOrArraySize = shape.MipLevels = 1;
    shape.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
    shape.Flags = is_readback ? D3D12_RESOURCE_FLAG_NONE : D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    const auto state = is_readback ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_COMMON;
    Com<ID3D12Resource> buffer;
    ZLANE_TRY(create(buffer, "creating a buffer", [&](REFIID id, void** made) {
        return device.CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &shape, state, nullptr, id, made);
    }));
    return buffer;
}

class Views::Entry final : public Allocation {
public:
    Entry(std::shared_ptr<Views> views, Com<ID3D12Resource> buffer)
        : views_(std::move(views)), buffer_(std::move(buffer)) {}

    ~Entry() override {
        if (host) views_->mappings.remove(host);
        const auto index = std::uint32_t(span.address >> 32);
        if (index == 0) return;
        const std::lock_guard lock(views_->mutex_);
        views_->write(index, nullptr, 0, 0);
    }

private:
    std::shared_ptr<Views> views_;
    Com<ID3D12Resource> buffer_;
};

Result<std::shared_ptr<Views>> Views::create_on(ID3D12Device& device) {
    auto views = std::make_shared<Views>(device);
    const D3D12_DESCRIPTOR_HEAP_DESC shape{D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, capacity,
                                           D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE, 0};
    ZLANE_TRY(create(views->heap_, "CreateDescriptorHeap",
                     [&](REFIID id, void** made) { return device.CreateDescriptorHeap(&shape, id, made); }));
    // A wrong address in a table of items then reads zeros, where it would remove the device.
    for (std::uint32_t index = 0; index < capacity; ++index) views->write(index, nullptr, 0, 0);
    return views;
}

void Views::write(std::uint32_t index, ID3D12Resource* buffer, std::uint64_t offset, std::uint64_t size) {
    D3D12_UNORDERED_ACCESS_VIEW_DESC view{};
    view.Format = DXGI_FORMAT_R32_TYPELESS;
    view.ViewDimension = D3D12_UAV_DIMENSION_BUFFER;
    view.Buffer = {offset / 4, buffer ? UINT(size / 4) : 1, 0, 0, D3D12_BUFFER_UAV_FLAG_RAW};
    D3D12_CPU_DESCRIPTOR_HANDLE place = heap_->GetCPUDescriptorHandleForHeapStart();
    place.ptr +=
        SIZE_T{index} * device_->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
    device_->CreateUnorderedAccessView(buffer, nullptr, &view, place);
    sizes_[index] = std::uint32_t(size);
}

Result<std::unique_ptr<Allocation>> Views::enter(Com<ID3D12Resource> buffer, std::uint64_t offset,
                                                 std::uint64_t size) {
    ID3D12Resource* resource = buffer.get();
    std::unique_ptr<Allocation> entry = std::make_unique<Entry>(shared_from_this(), std::move(buffer));
    const std::lock_guard lock(mutex_);
    // Taking them in turn leaves a stale address in no buffer for as long as possible.
    for (std::uint32_t tries = 0; tries < capacity; ++tries) {
        last_taken_ = (last_taken_ + 1) % capacity;
        if (last_taken_ == 0 || sizes_[last_taken_] != 0) continue;
        write(last_taken_, resource, offset, size);
        entry->span = {Address{last_taken_} << 32, size, reinterpret_cast<std::uintptr_t>(resource), offset};
        return entry;
    }
    return Status(Code::out_of_memory,
                  "a Direct3D 12 device has at most " + std::to_string(capacity - 1) + " buffers");
}

Result<std::unique_ptr<Allocation>> Views::allocate(std::uint64_t bytes, Memory memory) {
    D3D12_HEAP_PROPERTIES heap{};
    heap.Type = D3D12_HEAP_TYPE_DEFAULT;
    if (memory == Memory::host) {  // A readback heap's memory, but as a custom heap, which shaders may write.
        heap.Type = D3D12_HEAP_TYPE_CUSTOM;
        heap.CPUPageProperty = D3D12_CPU_PAGE_PROPERTY_WRITE_BACK;
        heap.MemoryPoolPreference = D3D12_MEMORY_POOL_L0;
    }
    bytes = round_up(bytes, 16);
    auto buffer = create_buffer(*device_, bytes, heap);
    ZLANE_TRY(buffer);
    void* host = nullptr;
    if (memory == Memory::host) ZLANE_TRY(check((*buffer)->Map(0, nullptr, &host), "mapping a buffer"));
    auto entry = enter(std::move(*buffer), 0, bytes);
    ZLANE_TRY(entry);
    (*entry)->host = host;
    if (host) mappings.add(host, (*entry)->span);
    return entry;
}

bool Views::holds(Address address, std::uint64_t size) const {
    const std::uint64_t index = address >> 32;
    const std::lock_guard lock(mutex_);
    return index < capacity && size <= sizes_[index] && std::uint32_t(address) <= sizes_[index] - size;
}

}  // namespace zlane::detail::d3d12
