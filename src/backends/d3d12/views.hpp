// Addresses for Direct3D 12, which has none that a shader can follow. One descriptor table has a raw view of
// each buffer, and an address is that view's index times 2^32, plus an offset. So recording writes no
// descriptor, and a table of items may name any buffer.
#pragma once

#include <vector>

#include "backends/d3d12/api.hpp"
#include "backends/mappings.hpp"
#include "runtime/backend.hpp"

namespace zlane::detail::d3d12 {

/// A committed buffer in the state that its heap demands, or else in COMMON.
Result<Com<ID3D12Resource>> create_buffer(ID3D12Device& device, std::uint64_t bytes,
                                          const D3D12_HEAP_PROPERTIES& heap);

/// Safe to call from any thread. Each allocation keeps it alive.
class Views : public std::enable_shared_from_this<Views> {
public:
    /// As in dialect/hlsl/memory.hlsl. The first is never used, so that 0 is no address.
    static constexpr std::uint32_t capacity = 65536;

    static Result<std::shared_ptr<Views>> create_on(ID3D12Device& device);

    explicit Views(ID3D12Device& device) : device_(retain(&device)) {}

    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory memory);

    /// For a range of a buffer that exists. `size` is a multiple of 4.
    Result<std::unique_ptr<Allocation>> enter(Com<ID3D12Resource> buffer, std::uint64_t offset,
                                              std::uint64_t size);

    /// Whether one view holds it all.
    [[nodiscard]] bool holds(Address address, std::uint64_t size) const;

    [[nodiscard]] ID3D12DescriptorHeap* heap() const { return heap_.get(); }

    Mappings mappings;

private:
    class Entry;

    /// With no buffer, the view reads as 0.
    void write(std::uint32_t index, ID3D12Resource* buffer, std::uint64_t offset, std::uint64_t size);

    Com<ID3D12Device> device_;
    Com<ID3D12DescriptorHeap> heap_;
    mutable std::mutex mutex_;
    std::vector<std::uint32_t> sizes_ = std::vector<std::uint32_t>(capacity);  ///< 0 for one that is free.
    std::uint32_t last_taken_ = 0;
};

}  // namespace zlane::detail::d3d12
