// Working memory that only the host touches, and that grows with the input or the content.
#pragma once

#include <type_traits>

#include "runtime/access.hpp"

namespace zlane::detail {

/// Gives an array's memory back to where it came from.
struct HostRelease {
    std::unique_ptr<Allocation> provided{};  ///< Null if that was `operator new`.

    void operator()(void* memory) {
        if (!provided) ::operator delete(memory);
        provided.reset();
    }
};

template <class T>
using HostArray = std::unique_ptr<T[], HostRelease>;

/// Uninitialised elements, from the device's allocator if that provides them. Otherwise they come from
/// `operator new`, because a driver is slow to pin memory. Either way a failure throws `std::bad_alloc`.
template <class T>
HostArray<T> make_host_array(const Device& device, std::size_t count) {
    static_assert(std::is_trivial_v<T> && alignof(T) <= alignof(std::max_align_t));
    constexpr std::size_t worth_a_callback = 1024;  // Less than this is bookkeeping.
    const std::size_t bytes = count * sizeof(T);
    HostRelease release;
    if (bytes >= worth_a_callback) {
        auto provided = Access::state(device).pool->ask_allocator(bytes, Memory::host);
        if (!provided) throw std::bad_alloc();
        release.provided = std::move(*provided);
    }
    void* memory = release.provided ? release.provided->host : ::operator new(bytes);
    return {static_cast<T*>(memory), std::move(release)};
}

}  // namespace zlane::detail
