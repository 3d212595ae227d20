// Moving bytes at the speed of the bus. One thread copies at a fraction of it, and a device reaches it only
// from pinned memory. So pageable memory is staged by many threads, while the bus carries the chunk before.
#pragma once

#include <functional>
#include <span>

#include "runtime/workers.hpp"
#include "zlane/commands.hpp"

namespace zlane::detail {

/// What one thread copies or reads at a time. It repays a thread's wake-up, and fits a core's own cache.
constexpr std::uint64_t copy_task_bytes = 512 << 10;

/// A run of bytes on its way from one address to another.
struct Move {
    Address to = 0;
    Address from = 0;
    std::uint64_t size = 0;
};

/// Appends a move, or lengthens the last one if this one continues it.
void append_move(std::vector<Move>& moves, const Move& move);

/// Who will read a copy next.
enum class Reader { host, bus };

/// Between host addresses. No target overlaps another, or any source.
void copy_on_host(Workers& workers, std::span<const Move> moves, Reader reader = Reader::host);

/// A memcpy whose target a device is about to fetch. It bypasses the cache, which saves reading the target
/// first.
void copy_for_the_bus(WritableBytes to, const void* from);

/// Commands for one submission. They start sooner than those that can be submitted again.
Result<Commands> one_time_commands(const Device& device);

/// A copy that has been submitted.
Result<Commands> start_copy(const Device& device, Span to, Span from);

/// Calls `use(chunk, offset)` with each chunk of a device range in turn, while the next is downloaded.
/// All chunks but the last are multiples of 1 KiB.
Status read_back(const Device& device, Span from, const std::function<void(Bytes, std::uint64_t)>& use);

/// `Device::upload` and `Device::download`, once the sizes have been checked.
Status upload(const Device& device, Span to, Bytes from);
Status download(const Device& device, WritableBytes to, Span from);

}  // namespace zlane::detail
