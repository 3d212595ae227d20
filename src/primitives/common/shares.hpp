// Spreading a batch of items over a device when only the device knows their sizes.
//
// Each item is dealt out in the same number of *shares*. A group or a host thread takes a share, and so every
// n-th tile of that item. Many items get one share each, and a few get enough to keep the device busy.
#pragma once

#include <algorithm>

#include "primitives/common/arguments.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/backend.hpp"
#include "runtime/parallel.hpp"

namespace zlane::detail {

/// The most items in a batch, so that the number of shares fits 32 bits.
constexpr std::uint64_t max_shared_items = 1 << 30;

struct Shares {
    std::uint32_t per_item = 1;
    std::uint32_t takers = 1;  ///< The groups to dispatch, or on `cpu` the threads to run.
};

/// `threads` is the size of a group. An item of `tile_bytes` or less is not worth sharing.
inline Shares plan_shares(const Backend& backend, const Count& items, std::uint64_t largest_bytes,
                          std::uint32_t tile_bytes, std::uint32_t threads) {
    constexpr std::uint64_t shares_per_taker = 8;         // So that the last to finish is not far behind.
    constexpr std::uint64_t repays_a_thread = 256 << 10;  // Fewer bytes are not worth a host thread.
    const bool on_cpu = !backend.traits.runs_kernels;
    const std::uint64_t resident = std::max(backend.traits.resident_threads / (on_cpu ? 1 : threads), 1U);
    const std::uint64_t count = std::max<std::uint64_t>(items.maximum, 1);
    const std::uint64_t tiles = divide_up(largest_bytes, on_cpu ? repays_a_thread : tile_bytes);
    const std::uint64_t per_item =
        std::clamp<std::uint64_t>(tiles, 1, divide_up(shares_per_taker * resident, count));
    const std::uint64_t repaid =
        count * std::min(largest_bytes, per_item * repays_a_thread) / repays_a_thread;
    const std::uint64_t takers = on_cpu
                                     ? std::clamp<std::uint64_t>(repaid, 1, resident)
                                     : std::min<std::uint64_t>(count * per_item, backend.traits.max_groups);
    return {std::uint32_t(per_item), std::uint32_t(takers)};
}

/// The `cpu` device's side: calls `take(item, share)` for every share.
template <class Take>
void take_shares(const Shares& shares, const Count& items, const Take& take) {
    run_workers(shares.takers, read_on_host(items) * shares.per_item, [&](WorkQueue& queue) {
        for (std::uint64_t next = 0; queue.take(next);)
            take(next / shares.per_item, std::uint32_t(next % shares.per_item));
    });
}

}  // namespace zlane::detail
