// The dialect for the simulator: the host's single-thread part, plus threads, shared memory and collectives.
#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "simulator/address.hpp"  // First, so that the host's prelude uses it too.

#include "dialect/host.hpp"
#include "simulator/lanes.hpp"

#define WAVE_SIZE (::zlane::simulator::position.wave_size)
#define COSTLY_VOTES (WAVE_SIZE != 32)  // So that both ways are tested.
#define BYTE_STORES (WAVE_SIZE != 4)    // Likewise.
#define SHARED_BYTES (::zlane::simulator::position.shared_bytes)
#define FORWARD_PROGRESS (::zlane::simulator::position.forward_progress)
#define TUNING(column) (::zlane::simulator::position.tuning->column)

// What a GPU knows when it compiles a kernel is set here as each lane starts, so one build runs every row.
#define TUNED(name, value)                    \
    static thread_local uint name;            \
    inline uint name##_now() { return name; } \
    static const bool name##_tuned = add_tuning_step([] { (name) = (value); })
#define TUNED_ASSERT(condition) TUNED_ASSERT_AT(__COUNTER__, condition)
#define TUNED_ASSERT_AT(number, condition) TUNED_ASSERT_NUMBERED(number, condition)
#define TUNED_ASSERT_NUMBERED(number, condition) \
    static const bool tuned_assert_##number = add_tuning_step([] { require(condition, #condition); })
#define TUNED_ARRAY(Type, name, count) TunedArray<Type, count##_now> name
#undef REPEAT_UP_TO
#define REPEAT_UP_TO(most, i, count, body)                       \
    require((count) <= (most), "too many iterations to repeat"); \
    for (uint i = 0; (i) < (count); ++(i)) body

#define SHARED(Type, name, count)            \
    FN uint name##_count() { return count; } \
    static SharedArray<Type, name##_count> name
#define BULK_SHARED SHARED
#define LEAN_KERNEL(name, Args, threads, groups) KERNEL(name, Args, threads)
#define KERNEL(name, Args, threads)                                                          \
    static_assert((threads) == LISTED_THREADS, "the kernel list has another size");          \
    static void name(const Args& args);                                                      \
    static const bool name##_registered = register_kernel<Args, name>(KERNEL_NAME, threads); \
    static void name(const Args& args)

namespace zlane::dialect {

using simulator::Collective;
using simulator::wave_collective;

FN void require(bool holds, const char* reason) {
    if (!holds) simulator::fault(reason);
}

/// This kernel's, in the order of its source.
FN std::vector<void (*)()>& tuning_steps() {
    static std::vector<void (*)()> steps;
    return steps;
}
FN bool add_tuning_step(void (*step)()) noexcept {
    tuning_steps().push_back(step);
    return true;
}
FN void apply_tuning() {
    for (const auto step : tuning_steps()) step();
}

template <class Args, void (*Body)(const Args&)>
bool register_kernel(const char* name, uint threads) noexcept {
    return simulator::register_kernel({name, threads, sizeof(Args), [](const void* bytes) {
                                           Args args;
                                           std::memcpy(&args, bytes, sizeof args);
                                           apply_tuning();
                                           Body(args);
                                       }});
}

template <class T, uint (*Count)()>
struct SharedArray {
    T& operator[](uint index) const {
        require(index < Count(), "a shared array's index is out of bounds");
        return static_cast<T*>(simulator::shared_storage(this, sizeof(T) * Count()))[index];
    }
};

template <class T, uint (*Count)()>
struct TunedArray {
    T& operator[](uint index) {
        require(index < Count() && index < room.size(), "a tuned array's index is out of bounds");
        return room[index];
    }

    std::array<T, 48> room;
};

// Memory

FN uint load32_relaxed(Address address) {
    simulator::yield();
    return load32(address);
}
FN void store32_relaxed(Address address, uint value) {
    simulator::before_publishing();
    store32(address, value);
    simulator::after_atomic();
}

// Only each half is atomic, and here they do come apart.
FN u64 load64_relaxed(Address address) {
    const u64 low = load32_relaxed(address);
    return u64(load32_relaxed(address + 4)) << 32 | low;
}

// A real read, so that ASan checks the address.
FN void launch_next_early() {}
FN void prefetch(Address address) { static_cast<void>(object_at<const volatile char>(address) == 0); }

FN uint exchange(uint& word, uint value, uint (*combine)(uint, uint)) {
    simulator::yield();
    const uint old = word;
    word = combine(old, value);
    simulator::after_atomic();
    return old;
}
FN uint atomic_add(uint& word, uint value) {
    return exchange(word, value, [](uint a, uint b) { return a + b; });
}
FN uint atomic_min(uint& word, uint value) { return exchange(word, value, min); }

// Threads

FN uint thread_index() { return simulator::position.thread; }
FN uint flat_thread_index() { return thread_index(); }
FN uint lane_index() { return thread_index() & (WAVE_SIZE - 1); }
FN uint wave_index() { return thread_index() >> std::countr_zero(WAVE_SIZE); }
FN uint group_index() { return simulator::position.group; }
FN uint group_count() { return simulator::position.groups; }

FN void group_sync_shared(int line = __builtin_LINE()) { simulator::group_barrier(line); }
FN void group_sync(int line = __builtin_LINE()) { simulator::group_barrier(line); }
FN void wave_sync(int line = __builtin_LINE()) { wave_collective(Collective::sync, line); }
FN void wave_sync_shared(int line = __builtin_LINE()) { wave_collective(Collective::sync, line); }

// Collectives

FN bool wave_any(bool flag, int line = __builtin_LINE()) {
    return wave_collective(Collective::any, line, flag) != 0;
}
FN uint wave_count(bool flag, int line = __builtin_LINE()) {
    return wave_collective(Collective::count, line, flag);
}
FN uint wave_last_flagged(bool flag, int line = __builtin_LINE()) {
    return wave_collective(Collective::last_flagged, line, flag);
}
FN uint wave_read(uint value, uint lane, int line = __builtin_LINE()) {
    return wave_collective(Collective::read, line, value, lane);
}
FN uint wave_broadcast(uint value, uint lane, int line = __builtin_LINE()) {
    if (wave_read(lane, 0, line) != lane)
        simulator::fault("the lanes of a wave_broadcast name different lanes");
    return wave_read(value, lane, line);
}
FN uint wave_inclusive_add(uint value, int line = __builtin_LINE()) {
    return wave_collective(Collective::inclusive_add, line, value);
}
FN uint wave_exclusive_count(bool flag, int line = __builtin_LINE()) {
    return wave_collective(Collective::inclusive_add, line, flag) - (flag ? 1 : 0);
}
FN uint wave_rank(uint digit, bool& last, int line = __builtin_LINE()) {
    const uint found = wave_collective(Collective::rank, line, digit & 255);
    last = (found & 1) != 0;
    return found / 2;
}

}  // namespace zlane::dialect
