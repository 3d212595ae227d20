#include "loader/relay.hpp"

#include <array>

#include "runtime/parallel.hpp"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace zlane::loading {
namespace {

constexpr unsigned relay_runners = 4;
constexpr std::uint64_t leg_stripes = 4096;  // 128 KiB, which takes the chain about ten microseconds.
constexpr std::uint64_t leg_bytes = leg_stripes * dialect::STRIPE_BYTES;

/// Spins, because a leg is over before a sleeping thread could be woken. If the wait is longer than a few
/// legs, the runner ahead has lost its core, and this one yields its own.
void await_leg(const std::atomic<std::uint64_t>& current, std::uint64_t leg) {
    constexpr unsigned patient_spins = 2000;
    for (unsigned spins = 0; current.load(std::memory_order_acquire) != leg; ++spins) {
        if (spins > patient_spins) std::this_thread::yield();
#if defined(__SSE2__)
        _mm_pause();  // The runner ahead may be this core's other hardware thread.
#endif
    }
}

}  // namespace

void add_by_relay(detail::Workers& workers, zstd::Checksum& checksum, Address content, std::uint64_t size) {
    if (workers.most() <= relay_runners || size < 2 * relay_runners * leg_bytes)
        return checksum.add(content, size);

    const std::uint64_t head = checksum.rest_of_stripe();
    checksum.add(content, head);
    const std::uint64_t legs = (size - head) / leg_bytes;
    detail::WorkQueue queue(legs);
    alignas(64) std::atomic<std::uint64_t> current{0};
    workers.for_each(relay_runners, [&](std::uint64_t /*runner*/) {
        std::array<std::uint64_t, 4 * leg_stripes> scaled;
        for (std::uint64_t leg = 0; queue.take(leg);) {
            const Address start = content + head + leg * leg_bytes;
            if (current.load(std::memory_order_acquire) == leg) {  // No other runner is ahead.
                checksum.add(start, leg_bytes);
            } else {
                zstd::Checksum::scale(scaled, start);
                await_leg(current, leg);
                checksum.add_scaled(scaled);
            }
            current.store(leg + 1, std::memory_order_release);
        }
    });
    const std::uint64_t done = head + legs * leg_bytes;
    checksum.add(content + done, size - done);
}

}  // namespace zlane::loading
