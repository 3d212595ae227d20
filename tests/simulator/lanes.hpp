// What simulated kernel code can ask of the machine that runs it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "dialect/tuning.hpp"

namespace zlane::simulator {

struct Position {
    std::uint32_t wave_size;
    std::uint32_t thread;
    std::uint32_t group;
    std::uint32_t groups;
    std::uint32_t shared_bytes;
    bool forward_progress;
    const detail::VendorTuning* tuning;
};

/// Of the lane that is running.
inline thread_local Position position;

/// `rank` gives twice the number of lower lanes with the same value, plus one if no higher lane has it.
enum class Collective { sync, any, count, last_flagged, read, inclusive_add, rank };

/// Waits for the wave's other lanes, which must be at the same collective on the same line.
std::uint32_t wave_collective(Collective kind, int line, std::uint32_t value = 0, std::uint32_t operand = 0);

void group_barrier(int line);

/// Lets other lanes run, so that races interleave.
void yield();

/// Where a lane may be held back, with a ticket in its hand or a state half published.
void after_atomic();

/// Where a lane may stall, with something that other groups wait for not yet published.
void before_publishing();

/// The running group's copy of the shared array `key`, poisoned on first use.
void* shared_storage(const void* key, std::size_t bytes);

/// Stops the dispatch, which then fails with this reason.
[[noreturn]] void fault(const char* reason);

struct KernelEntry {
    const char* name;
    std::uint32_t threads;
    std::size_t argument_bytes;
    void (*run)(const void* arguments);
};

/// For static initialisers.
bool register_kernel(const KernelEntry& entry) noexcept;

}  // namespace zlane::simulator
