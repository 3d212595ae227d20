// The dialect for CUDA. docs/kernels.md says what each name means.
#pragma once

#include <cstdint>

#include "dialect/cuda_limits.hpp"
#include "dialect/tuning.hpp"

#define FN [[maybe_unused]] static __device__ __forceinline__
#define METHOD __device__ __forceinline__
#define TABLE [[maybe_unused]] static __device__ const
#define TUNING(column) ::zlane::detail::nvidia_tuning.column
#define TUNED(name, value) constexpr uint name = value
#define TUNED_ARRAY(Type, name, count) Type name[count]
#define TUNED_ASSERT STATIC_ASSERT
#define UNROLL _Pragma("unroll")
#define SHARED(Type, name, count) __shared__ Type name[count]
// Shared memory past 48 KiB must be asked for at the launch, so the backend has to learn the amount from the
// compiled kernel. Every kernel exports an array, bulk_shared_kib, whose size is the number of KiB plus one.
// That number comes from bulk_kib(0): BULK_SHARED declares an overload for `int`, and a kernel without it
// falls back on the one for `long` below, which gives 0.
#define BULK_SHARED(Type, name, count)                                              \
    constexpr uint bulk_kib(int) { return (sizeof(Type) * (count) + 1023) / 1024; } \
    extern __shared__ Type name[]
#define BOUNDED_KERNEL(name, Args, ...)                                                            \
    extern "C" {                                                                                   \
    __device__ char bulk_shared_kib[bulk_kib(0) + 1];                                              \
    }                                                                                              \
    FN void kernel_body(const Args& args);                                                         \
    extern "C" __global__ void __launch_bounds__(__VA_ARGS__) name(const Args args, bool beside) { \
        beside ? __threadfence() : wait_for_earlier_kernel();                                      \
        kernel_body(args);                                                                         \
        if (beside && blockIdx.x == 0) wait_for_earlier_kernel();                                  \
    }                                                                                              \
    FN void kernel_body(const Args& args)
#define LEAN_KERNEL(name, Args, threads, groups) \
    BOUNDED_KERNEL(name, Args, threads, resident_groups(threads, groups))
#define KERNEL(name, Args, threads) BOUNDED_KERNEL(name, Args, threads)

namespace zlane::dialect {

using i16 = std::int16_t;
using u16 = std::uint16_t;
using uint = std::uint32_t;
using u64 = std::uint64_t;
using Address = std::uint64_t;

constexpr uint WAVE_SIZE = 32;
constexpr uint SHARED_BYTES = cuda_limits(__CUDA_ARCH__ / 10).shared_bytes;
constexpr uint RESIDENT_THREADS = cuda_limits(__CUDA_ARCH__ / 10).resident_threads;
constexpr bool COSTLY_VOTES = false;
constexpr bool BYTE_STORES = true;
constexpr bool FORWARD_PROGRESS = true;
constexpr uint ALL_LANES = 0xffffffff;

constexpr uint bulk_kib(long) { return 0; }

constexpr uint resident_groups(uint threads, uint wanted) {
    return threads * wanted < RESIDENT_THREADS ? wanted : RESIDENT_THREADS / threads;
}

// From sm_90 on the backend may launch a kernel while the one before it still runs, which hides the time that
// a launch takes. So each kernel first waits until that one has ended, and its stores can be seen.
//
// A kernel that runs `beside` that one needs nothing from it, and starts at once, with only a fence to see
// what came before both. One of its groups waits at the end instead, so that whatever waits for this kernel
// has waited for both.
FN void wait_for_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

// The next kernel is otherwise launched as this one's groups end. Groups that are launched sooner take
// whichever multiprocessors have room, and may leave others idle later. So this is only for the briefest
// kernels, and for those that the next is to run beside.
FN void launch_next_early() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// A pointer made from an integer is generic to the compiler; naming its space turns LD into the cheaper LDG.
template <class T>
METHOD T& object_at(Address address) {
    return *static_cast<T*>(__cvta_global_to_generic(address));
}

template <class T>
struct Elements {
    Address address;

    METHOD T& operator[](uint index) const { return object_at<T>(address + u64(index) * sizeof(T)); }
};

// Bits

FN uint count_ones(uint value) { return uint(__popc(value)); }
FN uint leading_zeros(uint value) { return uint(__clz(int(value))); }
FN uint funnel_left(uint high, uint low, uint shift) { return __funnelshift_l(low, high, shift); }
FN uint shift_in(uint high, uint low, uint shift) { return funnel_left(high, low, shift); }
FN uint funnel_right(uint high, uint low, uint shift) { return __funnelshift_r(low, high, shift); }
FN uint opaque(uint value) {
    asm volatile("" : "+r"(value));
    return value;
}
FN float float_of(uint bits) { return __uint_as_float(bits); }
FN uint bits_of(float value) { return __float_as_uint(value); }

// Memory

FN uint load32_relaxed(Address address) {
    uint value;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(address));
    return value;
}
FN void store32_relaxed(Address address, uint value) {
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(address), "r"(value));
}
FN u64 load64_relaxed(Address address) {
    u64 value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(address));
    return value;
}

FN void prefetch(Address address) { asm volatile("prefetch.global.L2 [%0];" : : "l"(address)); }

FN uint atomic_add(uint& word, uint value) { return atomicAdd(&word, value); }
FN uint atomic_min(uint& word, uint value) { return atomicMin(&word, value); }

// Threads

FN uint thread_index() { return threadIdx.x; }
FN uint flat_thread_index() { return threadIdx.x; }
FN uint lane_index() { return threadIdx.x % WAVE_SIZE; }
FN uint wave_index() { return threadIdx.x / WAVE_SIZE; }
FN uint group_index() { return blockIdx.x; }
FN uint group_count() { return gridDim.x; }

FN void group_sync_shared() { __syncthreads(); }
FN void group_sync() { __syncthreads(); }
FN void wave_sync() { __syncwarp(); }
FN void wave_sync_shared() { __syncwarp(); }

// Collectives

FN bool wave_any(bool flag) { return __any_sync(ALL_LANES, flag); }
FN uint wave_count(bool flag) { return uint(__popc(__ballot_sync(ALL_LANES, flag))); }
FN uint wave_last_flagged(bool flag) {
    return 31 - leading_zeros(__ballot_sync(ALL_LANES, flag) & (ALL_LANES >> (31 - lane_index())));
}
FN uint wave_read(uint value, uint lane) { return __shfl_sync(ALL_LANES, value, int(lane)); }
FN uint wave_broadcast(uint value, uint lane) { return wave_read(value, lane); }
FN uint wave_inclusive_add(uint value) {
    UNROLL
    for (uint distance = 1; distance < WAVE_SIZE; distance *= 2) {
        uint earlier = __shfl_up_sync(ALL_LANES, value, distance);
        if (lane_index() >= distance) value += earlier;
    }
    return value;
}
FN uint wave_exclusive_count(bool flag) {
    return uint(__popc(__ballot_sync(ALL_LANES, flag) & ~(ALL_LANES << lane_index())));
}

// The lanes whose digit agrees with this lane's in `bit`: the vote on that bit, inverted where it is clear.
// Ranking saturates the unit for logic instructions, so the inversion is done by the multiplier instead, as
// ~x == x * -1 + -1. The -1 is made from gridDim.z, which is always 1, or the compiler would simplify it
// back.
FN uint lanes_agreeing(uint digit, uint bit) {
    uint lanes;
    asm volatile(
        "{ .reg .pred is_set;"
        "  and.b32 %0, %1, %2;"
        "  setp.ne.u32 is_set, %0, 0;"
        "  vote.sync.ballot.b32 %0, is_set, 0xffffffff;"
        "  @!is_set mad.lo.u32 %0, %0, %3, %3; }"
        : "=&r"(lanes)
        : "r"(digit), "r"(1u << bit), "r"(0 - gridDim.z));
    return lanes;
}

// The MATCH instruction would do this, but takes a pass for each distinct digit. Eight votes are faster.
FN uint wave_rank(uint digit, bool& last) {
    uint same = ALL_LANES;
    UNROLL
    for (uint bit = 0; bit < 8; bit += 2) {
        uint low = lanes_agreeing(digit, bit);
        uint high = lanes_agreeing(digit, bit + 1);
        asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(same) : "r"(low), "r"(high));  // Ands all three.
    }
    last = (same & (ALL_LANES << 1 << lane_index())) == 0;
    return uint(__popc(same & ~(ALL_LANES << lane_index())));
}

}  // namespace zlane::dialect

#include "dialect/cpp.hpp"
