// Ranges of host and device memory, and buffers that own device memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <type_traits>
#include <vector>

#include "zlane/export.hpp"

namespace zlane {

namespace detail {
class Allocation;
struct Access;

template <class Range>
using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;
}  // namespace detail

/// Host bytes, borrowed from a pointer and a size or from any contiguous container of plain data.
template <class Void>
struct HostSpan {
    Void* data = nullptr;
    std::size_t size = 0;

    HostSpan() = default;
    HostSpan(Void* first, std::size_t bytes) : data(first), size(bytes) {}

    template <class Range, class Element = detail::ElementOf<Range>,
              class = std::enable_if_t<std::is_trivially_copyable_v<Element> &&
                                       std::is_convertible_v<Element*, Void*>>>
    HostSpan(Range&& range) : data(std::data(range)), size(std::size(range) * sizeof(Element)) {}
};
using Bytes = HostSpan<const void>;
using WritableBytes = HostSpan<void>;

/// Where a byte lives as the device sees it:
/// a CUDA pointer, a Vulkan buffer device address or, on `cpu`, a host pointer. WebGPU and Direct3D 12 have
/// none, so there zlane numbers the buffers, and an address is a buffer's number times 2^32, plus an offset.
using Address = std::uint64_t;

/// A borrowed range of device memory.
struct Span {
    Address address = 0;
    std::uint64_t size = 0;
    std::uint64_t buffer = 0;  ///< The VkBuffer, WGPUBuffer or ID3D12Resource that holds the range.
    std::uint64_t offset = 0;  ///< Where the range starts in that buffer.

    /// The part that starts `skip` bytes in and is at most `bytes` long. It never leaves this range.
    [[nodiscard]] Span subspan(std::uint64_t skip, std::uint64_t bytes = UINT64_MAX) const {
        skip = (std::min)(skip, size);
        return {address == 0 && buffer != 0 ? 0 : address + skip, (std::min)(bytes, size - skip), buffer,
                offset + skip};
    }
};

/// Where the addresses in a table on the device lie, such as a batch's items. They are read while the
/// operation is recorded, and not kept. Only WebGPU needs them, since it must bind those buffers. Where none
/// are given it binds every buffer that the device has at that time, if those are few enough.
struct Extents {
    std::vector<Span> inputs{};
    std::vector<Span> outputs{};
};

/// A number of elements, known to the host or only to the device.
struct Count {
    std::uint64_t maximum = 0;  ///< The count itself, or with an `address` the most that it may be.
    Address address = 0;        ///< A 32-bit count in device memory, read when the work runs.
    Address clamped =
        0;  ///< If given, a 32-bit flag: set to 1 when that count is too large, else left alone.

    Count(std::uint64_t value = 0) : maximum(value) {}

    /// The 32-bit word at `word`, clamped to `most`.
    static Count on_device(Address word, std::uint64_t most, Address flag = 0) {
        Count count(most);
        count.address = word;
        count.clamped = flag;
        return count;
    }
};

enum class Memory {
    device,  ///< The fastest for the device.
    host,    ///< Pinned host memory that the device can address too.
};

/// Owns memory of one device, which it keeps open. Its address is a multiple of 16 at least.
class ZLANE_API Buffer {
public:
    Buffer();
    Buffer(Buffer&&) noexcept;
    Buffer& operator=(Buffer&&) noexcept;
    ~Buffer();

    [[nodiscard]] Span span() const { return span_; }
    operator Span() const { return span_; }
    [[nodiscard]] Address address() const { return span_.address; }
    [[nodiscard]] std::uint64_t size() const { return span_.size; }

    /// The host's pointer to a `Memory::host` buffer, or to any buffer of `cpu`. Otherwise null.
    [[nodiscard]] void* data() const;

    /// Lowers `size()` to at most `bytes`. The memory stays allocated.
    void truncate(std::uint64_t bytes) { span_ = span_.subspan(0, bytes); }

    /// Says that CUDA work which uses a pooled buffer may still be queued when it is destroyed. The pool then
    /// passes over its memory until that work has ended.
    void mark_shared();

private:
    friend struct detail::Access;
    std::unique_ptr<detail::Allocation> allocation_;
    Span span_;
};

}  // namespace zlane
