// Host memory in huge pages, where the system offers them. They are much quicker to fault in and to pin.
#pragma once

#include <cstdint>
#include <memory>

#include "runtime/arithmetic.hpp"

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace zlane::detail {

constexpr std::uint64_t huge_page_bytes = 2 << 20;

/// For memory that is allocated but not yet touched. Small allocations are left alone, as they may be used
/// thinly.
inline void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#if defined(__linux__)
    if (bytes >= 16 * huge_page_bytes && std::align(huge_page_bytes, huge_page_bytes, start, bytes))
        madvise(start, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
#endif
}

/// Whole pages, mapped until the last copy of the pointer goes. Null if there are none.
inline std::shared_ptr<void> map_huge_pages([[maybe_unused]] std::uint64_t bytes) {
#if defined(__linux__)
    const std::size_t pages_size = round_up(bytes, huge_page_bytes);
    const std::size_t size = pages_size + huge_page_bytes;  // With room to align them.
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return nullptr;
    const std::shared_ptr<void> mapping(start, [size](void* mapped) { munmap(mapped, size); });
    std::size_t room = size;
    std::align(huge_page_bytes, pages_size, start, room);
    // Shared with a child, a page could move from under the GPU when the parent next writes to it.
    if (madvise(start, pages_size, MADV_HUGEPAGE) == 0 && madvise(start, pages_size, MADV_DONTFORK) == 0)
        return {mapping, start};
#endif
    return nullptr;
}

}  // namespace zlane::detail
