// The dialect for Vulkan. docs/kernels.md says what each name means.
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#pragma use_vulkan_memory_model

layout(constant_id = 0) const uint WAVE_SIZE = 32;
layout(constant_id = 1) const uint SHARED_BYTES = 32768;
layout(constant_id = 2) const bool WHOLE_WAVES = true;  // The group is a multiple of the wave.
layout(constant_id = 3) const bool SOFTWARE = false;
// 4 and 5 are a kernel's CONSTANTS: see cmake/Kernels.cmake.

#include "dialect/tuning.glsl"

#define i16 int16_t
#define u16 uint16_t
#define u64 uint64_t

#define FN
#define INOUT(Type) inout Type
#define TABLE const
#define TUNED(name, value) const uint name = value
#define STATIC_ASSERT(condition)  // The C++ targets check it.
#define UNUSED
#define UNROLL [[unroll]]
// NVIDIA's driver ignores [[unroll]] on a loop with a collective in it, so REPEAT writes each round out.
#define REPEAT_1(i, first, count, body) if (first < count) { uint i = first; body }
#define REPEAT_2(i, first, count, body) REPEAT_1(i, first, count, body) REPEAT_1(i, first + 1, count, body)
#define REPEAT_4(i, first, count, body) REPEAT_2(i, first, count, body) REPEAT_2(i, first + 2, count, body)
#define REPEAT_8(i, first, count, body) REPEAT_4(i, first, count, body) REPEAT_4(i, first + 4, count, body)
#define REPEAT_16(i, first, count, body) REPEAT_8(i, first, count, body) REPEAT_8(i, first + 8, count, body)
#define REPEAT_OR_LOOP(i, count, body, rounds) if (!WRITTEN_OUT_REPEATS) { for (uint i = 0; i < count; ++i) body } else { rounds }
#define REPEAT(i, count, body) REPEAT_OR_LOOP(i, count, body, REPEAT_8(i, 0u, count, body))
#define REPEAT_SOME(i, count, body) REPEAT_OR_LOOP(i, count, body, REPEAT_16(i, 0u, count, body))
#define REPEAT_48(i, count, body) REPEAT_16(i, 0u, count, body) REPEAT_16(i, 16u, count, body) REPEAT_16(i, 32u, count, body)
#define REPEAT_MANY(i, count, body) REPEAT_OR_LOOP(i, count, body, REPEAT_48(i, count, body))
#define SHARED(Type, name, count) shared Type name[count]
#define BULK_SHARED SHARED

// Only types in buffers may have a stated layout (VUID-StandaloneSpirv-None-10684). But glslang 12 to 15 give a
// local or shared array the first type of its shape that they made, with a layout or not. They make the types in
// function signatures first, in the order of the source, so this one puts the plain forms of a type's arrays ahead
// of a buffer's. Taking a length counts as a call, which keeps the function, and yet compiles to a constant.
#define PLAIN_TYPES_FIRST(name, Type)                \
    Type[1] name() { Type unset[1]; return unset; } \
    const int name##_length = name().length();
#define ALIGNED_POINTER(Name, Type, bytes)  \
    PLAIN_TYPES_FIRST(plain_##Name, Type) \
    layout(buffer_reference, std430, buffer_reference_align = bytes) buffer Name { Type at[]; }
#define POINTER(Name, Type) ALIGNED_POINTER(Name, Type, 4)
#define POINTER64(Name, Type) ALIGNED_POINTER(Name, Type, 8)
#define LEAN_KERNEL(name, Args, threads, groups) KERNEL(name, Args, threads)
#define KERNEL(name, Args, threads)                            \
    PLAIN_TYPES_FIRST(plain_arguments, Args)                   \
    layout(local_size_x = threads) in;                         \
    layout(push_constant, std430) uniform Push { Args args; }; \
    void main()

// Bits

uint count_ones(uint value) { return uint(bitCount(value)); }
uint leading_zeros(uint value) { return uint(31 - findMSB(value)); }

uint opaque(uint value) { return value; }

float float_of(uint bits) { return uintBitsToFloat(bits); }
uint bits_of(float value) { return floatBitsToUint(value); }

// GPUs make one instruction of the 64-bit form.
uint shift_in(uint high, uint low, uint shift) {
    if (!WIDE_SHIFTS) return high << shift | low >> 1 >> (31 - shift);
    return uint((packUint2x32(uvec2(low, high)) << shift) >> 32);
}
uint funnel_left(uint high, uint low, uint shift) { return shift_in(high, low, shift & 31); }
uint funnel_right(uint high, uint low, uint shift) {
    if (!WIDE_SHIFTS) return high << 1 << (~shift & 31) | low >> (shift & 31);
    return uint(packUint2x32(uvec2(low, high)) >> (shift & 31));
}

// Memory

layout(buffer_reference, std430, buffer_reference_align = 1) buffer ByteAt { uint8_t value; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer WordAt { uint value; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer PairAt { u64 value; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer QuadAt { uvec4 value; };
layout(buffer_reference, std430, buffer_reference_align = 1) workgroupcoherent buffer GroupByteAt { int8_t value; };
layout(buffer_reference, std430, buffer_reference_align = 4) workgroupcoherent buffer GroupWordAt { uint value; };

u64 displace(u64 address, int bytes) { return address + u64(int64_t(bytes)); }

bool is_listed(u64 address, u64 size, bool writes) { return true; }

uint load8(u64 address) { return uint(ByteAt(address).value); }
uint load32(u64 address) { return WordAt(address).value; }
u64 load64(u64 address) { return PairAt(address).value; }
uvec4 load128(u64 address) { return QuadAt(address).value; }
void store8(u64 address, uint value) { ByteAt(address).value = uint8_t(value); }
void store8_in_row(u64 address, uint value) { ByteAt(address).value = uint8_t(value); }
void store32(u64 address, uint value) { WordAt(address).value = value; }
void store64(u64 address, u64 value) { PairAt(address).value = value; }
void store128(u64 address, uvec4 value) { QuadAt(address).value = value; }

// Byte by byte, as 16-bit storage would be one more feature to ask of a device.
uint load16(u64 address) { return load8(address) | load8(address + 1) << 8; }
void store16(u64 address, uint value) {
    store8(address, value);
    store8(address + 1, value >> 8);
}

uint load32_in_group(u64 address) { return GroupWordAt(address).value; }
void store32_in_group(u64 address, uint value) { GroupWordAt(address).value = value; }

// Signed, as NVIDIA's driver loads bytes with their sign, and waits for each in order to clear that.
int load8_in_group(u64 address) { return int(GroupByteAt(address).value); }
void store8_in_group(u64 address, int value) { GroupByteAt(address).value = int8_t(value); }

// Volatile, so that a loop which waits for another group loads anew each time. The queue family's scope covers
// every group of a dispatch, and unlike the device's it needs no further feature.
uint load32_relaxed(u64 address) {
    return atomicLoad(WordAt(address).value, gl_ScopeQueueFamily, 0, gl_SemanticsVolatile);
}
void store32_relaxed(u64 address, uint value) {
    atomicStore(WordAt(address).value, value, gl_ScopeQueueFamily, 0, gl_SemanticsVolatile);
}
// Word by word: 64-bit atomics are optional, and Metal cannot load one.
u64 load64_relaxed(u64 address) {
    uint low = load32_relaxed(address);
    uint high = load32_relaxed(address + 4);
    return u64(high) << 32 | low;
}
void store64_relaxed(u64 address, u64 value) {
    store32_relaxed(address, uint(value));
    store32_relaxed(address + 4, uint(value >> 32));
}

void prefetch(u64 address) {}

#define load_shared_relaxed(word) atomicLoad(word, gl_ScopeWorkgroup, 0, 0)
#define store_shared_relaxed(word, value) atomicStore(word, value, gl_ScopeWorkgroup, 0, 0)

#define atomic_load(word) atomicLoad(word, gl_ScopeQueueFamily, 0, 0)
#define atomic_add atomicAdd
#define atomic_min atomicMin

// Threads

uint flat_thread_index() { return gl_LocalInvocationIndex; }
uint lane_index() { return gl_SubgroupInvocationID; }

// Lavapipe loads from an address that it knows to be uniform even where no lane is active, as after a loop's
// exit test, and so faults on what a guard has ruled out. Adding a zero that it cannot see hides that knowledge.
uint per_lane(uint value) { return SOFTWARE ? value + flat_thread_index() * gl_WorkGroupID.z : value; }

uint wave_index() { return per_lane(gl_SubgroupID); }
uint thread_index() { return WHOLE_WAVES ? wave_index() * WAVE_SIZE + lane_index() : gl_LocalInvocationIndex; }
uint group_index() { return per_lane(gl_WorkGroupID.x); }
uint group_count() { return gl_NumWorkGroups.x; }

void group_sync_shared() { barrier(); }
void group_sync() {
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared | gl_StorageSemanticsBuffer,
                   gl_SemanticsAcquireRelease);
}

// Lavapipe runs a subgroup barrier as a workgroup's, and drops the other waves when one ends. Its lanes are
// always in step, so ordering memory is enough.
void wave_sync() {
    if (SOFTWARE) subgroupMemoryBarrier();
    else controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared | gl_StorageSemanticsBuffer,
                        gl_SemanticsAcquireRelease);
}
void wave_sync_shared() {
    if (SOFTWARE) subgroupMemoryBarrierShared();
    else controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}

// Collectives

bool wave_any(bool flag) { return subgroupAny(flag); }
uint wave_count(bool flag) {
    uvec4 flagged = subgroupBallot(flag);
    return per_lane(ONE_WORD_BALLOTS ? uint(bitCount(flagged.x)) : subgroupBallotBitCount(flagged));
}
uint wave_last_flagged(bool flag) {
    uvec4 flagged = subgroupBallot(flag) & gl_SubgroupLeMask;
    return ONE_WORD_BALLOTS ? uint(findMSB(flagged.x)) : subgroupBallotFindMSB(flagged);
}
uint wave_read(uint value, uint lane) { return per_lane(subgroupShuffle(value, lane)); }
// NVIDIA's driver knows that all lanes agree on a reduction, and not that they do on a broadcast.
uint wave_broadcast(uint value, uint lane) {
    return NVIDIA ? subgroupMax(lane_index() == lane ? value : 0) : wave_read(value, lane);
}
// NVIDIA's own scan is a call, and allows for absent lanes with twice the shuffles.
uint wave_inclusive_add(uint value) {
    if (!NVIDIA) return subgroupInclusiveAdd(value);
    REPEAT(i, 5, {
        uint earlier = subgroupShuffleUp(value, 1u << i);
        if (lane_index() >= 1u << i) value += earlier;
    });
    return value;
}
uint wave_exclusive_count(bool flag) {
    uvec4 flagged = subgroupBallot(flag);
    return ONE_WORD_BALLOTS ? uint(bitCount(flagged.x & gl_SubgroupLtMask.x)) : subgroupBallotExclusiveBitCount(flagged);
}
uint wave_rank(uint digit, inout bool last) {
    uvec4 same = NVIDIA ? uvec4(~0u) : subgroupBallot(true);
    uint minus_one = 0 - gl_NumWorkGroups.z;  // As in cuda.cuh, a multiply-add spares the logic pipe.
    REPEAT(bit, 8, {
        bool is_set = (digit & (1u << bit)) != 0;
        uvec4 votes = subgroupBallot(is_set);
        if (!is_set) votes = NVIDIA ? votes * minus_one + minus_one : ~votes;
        same &= votes;
    });
    last = ONE_WORD_BALLOTS ? (same.x & gl_SubgroupGtMask.x) == 0 : (same & gl_SubgroupGtMask) == uvec4(0);
    return ONE_WORD_BALLOTS ? bitCount(same.x & gl_SubgroupLtMask.x) : subgroupBallotExclusiveBitCount(same);
}
