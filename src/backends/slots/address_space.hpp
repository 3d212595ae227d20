// Addresses for an API that has none. Each buffer gets a number, which is the high word of its addresses.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/backend.hpp"

namespace zlane::detail::slots {

/// One of the API's objects, which is released with the last copy. The pointer is its handle.
using Object = std::shared_ptr<void>;

/// An offset has 32 bits, and so has a view's size.
constexpr std::uint64_t largest_buffer = (std::uint64_t{1} << 32) - 256;

struct NumberedBuffer {
    Object object;
    std::uint64_t size = 0;  ///< A multiple of 4.
    bool copyable = true;    ///< The API's own copies may read and write it.
    /// For `Memory::host`: what the host sees. `object` is then a twin, which lists bring up to date.
    std::unique_ptr<Allocation> host{};
    Address address = 0;
};
using BufferRef = std::shared_ptr<const NumberedBuffer>;

/// Some of a buffer.
struct Extent {
    BufferRef buffer;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;

    [[nodiscard]] Address start() const { return buffer->address + offset; }
    [[nodiscard]] Address end() const { return start() + size; }
};

/// Safe to call from any thread. A number is in use for as long as its buffer is referred to.
class AddressSpace : public std::enable_shared_from_this<AddressSpace> {
public:
    /// An object that has a number already keeps it. With two, it could be bound twice in one dispatch.
    BufferRef add(NumberedBuffer buffer);

    /// As much of the range as is in the buffer that it starts in.
    Result<Extent> find(Address address, std::uint64_t size) const;

    /// Those that are not idle, in a pool.
    [[nodiscard]] std::vector<BufferRef> all() const;
    void set_idle(const NumberedBuffer& buffer, bool idle);

private:
    class Entry;
    struct Known {
        std::weak_ptr<const NumberedBuffer> buffer;
        bool idle = false;
    };

    mutable std::recursive_mutex mutex_;  ///< A look-up may drop the last reference to a buffer.
    std::map<std::uint32_t, Known> by_number_;
    std::map<const void*, std::weak_ptr<const NumberedBuffer>> by_handle_;
    std::uint32_t last_number_ = 0;
};

}  // namespace zlane::detail::slots
