#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>
#include <chrono>

#include "runtime/access.hpp"
#include "runtime/allocator.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {

class Pool::Lease final : public Allocation {
public:
    Lease(std::weak_ptr<Pool> pool, Blocks block) : pool_(std::move(pool)), block_(std::move(block)) {
        span = block_.front().allocation->span;
        host = block_.front().allocation->host;
        block_.front().allocation->set_idle(false);
    }

    ~Lease() override {
        block_.front().shared = shared;
        block_.front().allocation->set_idle(true);
        if (const auto pool = pool_.lock()) pool->give_back(block_);
    }

private:
    std::weak_ptr<Pool> pool_;
    Blocks block_;
};

std::uint64_t Pool::rounded(std::uint64_t bytes) {
    constexpr std::uint64_t least_step = 512;
    return round_up(std::max<std::uint64_t>(bytes, 1), std::max(std::bit_floor(bytes) / 8, least_step));
}

Result<Buffer> Pool::take(std::uint64_t bytes, Memory memory, std::uint64_t most) {
    if (backend_->traits.host_addresses) memory = Memory::host;
    Blocks block = find_idle(bytes, memory);
    if (block.empty()) {
        // What the pool will not keep gains nothing by rounding.
        const std::uint64_t roomy = bytes > most_idle_bytes_
                                        ? bytes
                                        : std::min({rounded(bytes), most, backend_->info.max_buffer_bytes});
        auto allocation = allocate_block(std::max(bytes, roomy), memory);
        ZLANE_TRY(allocation);
        block.push_back({std::move(*allocation), memory});
    }
    Buffer buffer = Access::make_buffer(std::make_unique<Lease>(weak_from_this(), std::move(block)));
    buffer.truncate(bytes);
    return buffer;
}

Result<Buffer> Pool::allocate(std::uint64_t bytes, Memory memory) {
    auto allocation = allocate_block(bytes, memory);
    ZLANE_TRY(allocation);
    Buffer buffer = Access::make_buffer(std::move(*allocation));
    buffer.truncate(bytes);
    return buffer;
}

/// Repeats an attempt that runs out of memory, for as long as there is idle memory to give up.
template <class Attempt>
Result<std::unique_ptr<Allocation>> Pool::giving_way(const Attempt& attempt) {
    constexpr std::uint64_t worth_another_try = 256 << 10;  // Drivers deal in larger pages than this.
    for (;;) {
        auto allocation = attempt();
        if (allocation.status().code() != Code::out_of_memory || trim() < worth_another_try)
            return allocation;
    }
}

Result<std::unique_ptr<Allocation>> Pool::ask_allocator(std::uint64_t bytes, Memory memory) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const Allocator> allocator = allocator_;
    lock.unlock();
    if (!allocator) return std::unique_ptr<Allocation>();
    return giving_way([&] { return allocate_by(allocator, backend_, bytes, memory); });
}

Result<std::unique_ptr<Allocation>> Pool::allocate_block(std::uint64_t bytes, Memory memory) {
    const DeviceInfo& info = backend_->info;
    const auto refusal = [&](Code code, const std::string& cause) {
        return Status(code, "cannot allocate " + std::to_string(bytes) + " bytes on " + info.id + cause);
    };
    if (bytes > info.max_buffer_bytes)
        return refusal(Code::out_of_memory,
                       ", whose buffers stop at " + std::to_string(info.max_buffer_bytes));

    const std::uint64_t asked = std::max<std::uint64_t>(bytes, 1);
    auto allocation = ask_allocator(asked, memory);
    if (allocation && (!*allocation || (*allocation)->span.size == 0)) {
        std::unique_ptr<Allocation> host = std::move(*allocation);
        allocation = giving_way(
            [&] { return host ? backend_->mirror(asked, host) : backend_->allocate(asked, memory); });
    }
    if (allocation) return allocation;
    return refusal(allocation.status().code(), ": " + allocation.status().message());
}

/// The smallest free block that fits without wasting half of itself.
Pool::Blocks Pool::find_idle(std::uint64_t bytes, Memory memory) {
    Blocks found;
    if (bytes > most_idle_bytes_) return found;
    const std::lock_guard lock(mutex_);
    auto best = idle_.end();
    std::uint64_t best_size = 2 * rounded(bytes) + 1;
    for (auto block = idle_.begin(); block != idle_.end(); ++block) {
        const std::uint64_t size = block->allocation->span.size;
        if (block->memory != memory || size < bytes || size >= best_size || !is_free(*block)) continue;
        best = block;
        best_size = size;
    }
    if (best == idle_.end()) return found;
    idle_bytes_ -= best_size;
    found.splice(found.end(), idle_, best);
    return found;
}

/// A library that had the block let go of it when its work was queued, and not when that was done. The fence
/// is made here and not then, because a buffer can be destroyed at any time, even while a stream is captured.
bool Pool::is_free(Block& block) {
    if (!block.shared) return true;
    auto deadline = std::chrono::steady_clock::now();
    if (!block.fence) {
        const auto fence = backend_->fence_all_work();
        if (!fence) return false;
        for (Block& other : idle_) {
            if (other.shared && !other.fence) other.fence = *fence;
        }
        deadline += std::chrono::microseconds(200);  // Even an idle GPU takes a moment to pass a new fence.
    }
    while (block.fence && !block.fence->passed()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
    }
    block.shared = false;
    block.fence.reset();
    return true;
}

void Pool::give_back(Blocks& returned) {
    constexpr std::size_t most_blocks = 128;  // Keeps the search short.
    const std::uint64_t size = returned.front().allocation->span.size;
    if (size > most_idle_bytes_) return;
    Blocks evicted;  // Freed after the lock is released.
    const std::lock_guard lock(mutex_);
    idle_.splice(idle_.begin(), returned);
    for (idle_bytes_ += size; idle_bytes_ > most_idle_bytes_ || idle_.size() > most_blocks;) {
        idle_bytes_ -= idle_.back().allocation->span.size;
        evicted.splice(evicted.end(), idle_, std::prev(idle_.end()));
    }
}

void Pool::set_allocator(std::shared_ptr<const Allocator> allocator) {
    std::unique_lock lock(mutex_);
    allocator_.swap(allocator);
    lock.unlock();
    trim();
}

std::uint64_t Pool::trim() {
    Blocks evicted;
    const std::lock_guard lock(mutex_);
    evicted.swap(idle_);
    return std::exchange(idle_bytes_, 0);
}

}  // namespace zlane::detail
