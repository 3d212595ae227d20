// Memory that is kept for reuse. Allocating a gigabyte takes a GPU longer than decoding one, and freeing
// anything waits for all of its work.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "runtime/backend.hpp"

namespace zlane::detail {

/// Safe to call from any thread.
class Pool : public std::enable_shared_from_this<Pool> {
public:
    Pool(std::shared_ptr<Backend> backend, std::uint64_t most_idle_bytes)
        : backend_(std::move(backend)), most_idle_bytes_(most_idle_bytes) {}

    /// The most that `take` allocates for this size. Requests of about one size then share their blocks.
    static std::uint64_t rounded(std::uint64_t bytes);

    /// A buffer whose memory comes back here when it is destroyed. Rounding stops at `most`.
    Result<Buffer> take(std::uint64_t bytes, Memory memory, std::uint64_t most = UINT64_MAX);

    /// A buffer whose memory is freed when it is destroyed.
    Result<Buffer> allocate(std::uint64_t bytes, Memory memory);

    /// Memory from the caller's allocator alone. Null if there is none, or if it declines.
    Result<std::unique_ptr<Allocation>> ask_allocator(std::uint64_t bytes, Memory memory);

    /// Frees the idle blocks, and returns their bytes.
    std::uint64_t trim();

    /// Null for the backend's own memory.
    void set_allocator(std::shared_ptr<const Allocator> allocator);

private:
    struct Block {
        std::unique_ptr<Allocation> allocation;
        Memory memory = Memory::device;
        bool shared = false;             ///< Work that zlane does not know of may still use it.
        std::shared_ptr<Fence> fence{};  ///< Behind that work, once the block has been wanted again.
    };
    /// A block moves between lists by splicing, so giving one back allocates nothing and cannot fail.
    using Blocks = std::list<Block>;
    class Lease;

    Result<std::unique_ptr<Allocation>> allocate_block(std::uint64_t bytes, Memory memory);
    template <class Attempt>
    Result<std::unique_ptr<Allocation>> giving_way(const Attempt& attempt);
    Blocks find_idle(std::uint64_t bytes, Memory memory);
    bool is_free(Block& block);
    void give_back(Blocks& returned);

    const std::shared_ptr<Backend> backend_;
    const std::uint64_t most_idle_bytes_;
    std::mutex mutex_;
    std::shared_ptr<const Allocator> allocator_;
    Blocks idle_;  ///< The last used first.
    std::uint64_t idle_bytes_ = 0;
};

}  // namespace zlane::detail
