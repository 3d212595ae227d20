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
layout(constant_id = 3) const bool SOFTWARE = false;    // The device is a CPU that stands in for a GPU.
// 4 and 5 are a kernel's CONSTANTS: see cmake/Kernels.cmake.

#include "dialect/tuning.glsl"
#include "dialect/workarounds/glslang.glsl"
#include "dialect/workarounds/lavapipe.glsl"
#include "dialect/workarounds/nvidia.glsl"

#define i16 int16_t
#define u16 uint16_t
#define u64 uint64_t
#define Address uint64_t
#define NULL_ADDRESS Address(0)

#define FN
#define INOUT(Type) inout Type
#define TABLE const
#define TUNED(name, value) const uint name = value
#define STATIC_ASSERT(condition)  // The C++ targets check it.
#define UNUSED
#define UNROLL [[unroll]]
#define REPEAT(i, count, body) WRITE_OUT_OR_LOOP(i, count, body, WRITE_OUT_8(i, 0u, count, body))
#define REPEAT_SOME(i, count, body) WRITE_OUT_OR_LOOP(i, count, body, WRITE_OUT_16(i, 0u, count, body))
#define REPEAT_MANY(i, count, body) WRITE_OUT_OR_LOOP(i, count, body, WRITE_OUT_48(i, count, body))
#define SHARED(Type, name, count) shared Type name[count]
#define BULK_SHARED SHARED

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

// GPUs make one instruction of a 64-bit shift. The other form is for workarounds/lavapipe.glsl.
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

Address displace(Address address, int bytes) { return address + u64(int64_t(bytes)); }

bool is_listed(Address address, u64 size, bool writes) { return true; }

uint load8(Address address) { return uint(ByteAt(address).value); }
uint load32(Address address) { return WordAt(address).value; }
u64 load64(Address address) { return PairAt(address).value; }
uvec4 load128(Address address) { return QuadAt(address).value; }
void store8(Address address, uint value) { ByteAt(address).value = uint8_t(value); }
// Adjacent lanes store adjacent bytes, which targets with no byte stores can gather into words.
void store8_in_row(Address address, uint value) { ByteAt(address).value = uint8_t(value); }
void store32(Address address, uint value) { WordAt(address).value = value; }
void store64(Address address, u64 value) { PairAt(address).value = value; }
void store128(Address address, uvec4 value) { QuadAt(address).value = value; }

// Byte by byte, as 16-bit storage would be one more feature to ask of a device.
uint load16(Address address) { return load8(address) | load8(address + 1) << 8; }
void store16(Address address, uint value) {
    store8(address, value);
    store8(address + 1, value >> 8);
}

// For data that threads of a group pass to each other across a barrier, which covers only coherent accesses.
uint load32_in_group(Address address) { return GroupWordAt(address).value; }
void store32_in_group(Address address, uint value) { GroupWordAt(address).value = value; }

// These bytes are signed for the sake of workarounds/nvidia.glsl.
int load8_in_group(Address address) { return int(GroupByteAt(address).value); }
void store8_in_group(Address address, int value) { GroupByteAt(address).value = int8_t(value); }

// Volatile, so that a loop which waits for another group loads anew each time. The queue family's scope covers
// every group of a dispatch, and unlike the device's it needs no further feature.
uint load32_relaxed(Address address) {
    return atomicLoad(WordAt(address).value, gl_ScopeQueueFamily, 0, gl_SemanticsVolatile);
}
void store32_relaxed(Address address, uint value) {
    atomicStore(WordAt(address).value, value, gl_ScopeQueueFamily, 0, gl_SemanticsVolatile);
}
// Word by word: 64-bit atomics are optional, and Metal cannot load one.
u64 load64_relaxed(Address address) {
    uint low = load32_relaxed(address);
    uint high = load32_relaxed(address + 4);
    return u64(high) << 32 | low;
}

void prefetch(Address address) {}

#define load_shared_relaxed(word) atomicLoad(word, gl_ScopeWorkgroup, 0, 0)
#define store_shared_relaxed(word, value) atomicStore(word, value, gl_ScopeWorkgroup, 0, 0)

#define atomic_load(word) atomicLoad(word, gl_ScopeQueueFamily, 0, 0)
#define atomic_add atomicAdd
#define atomic_min atomicMin

// Threads

uint flat_thread_index() { return gl_LocalInvocationIndex; }
uint lane_index() { return gl_SubgroupInvocationID; }

uint per_lane(uint value) { return HIDE_UNIFORMITY(value); }

uint wave_index() { return per_lane(gl_SubgroupID); }
uint thread_index() { return WHOLE_WAVES ? wave_index() * WAVE_SIZE + lane_index() : gl_LocalInvocationIndex; }
uint group_index() { return per_lane(gl_WorkGroupID.x); }
uint group_count() { return gl_NumWorkGroups.x; }

void launch_next_early() {}

void group_sync_shared() { barrier(); }
void group_sync() {
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared | gl_StorageSemanticsBuffer,
                   gl_SemanticsAcquireRelease);
}

void wave_sync() { WAVE_BARRIER(gl_StorageSemanticsShared | gl_StorageSemanticsBuffer, subgroupMemoryBarrier) }
void wave_sync_shared() { WAVE_BARRIER(gl_StorageSemanticsShared, subgroupMemoryBarrierShared) }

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
uint wave_broadcast(uint value, uint lane) {
    return NVIDIA ? BROADCAST_BY_REDUCTION(value, lane) : wave_read(value, lane);
}
uint wave_inclusive_add(uint value) {
    if (!NVIDIA) return subgroupInclusiveAdd(value);
    SCAN_BY_SHUFFLES(value)
    return value;
}
uint wave_exclusive_count(bool flag) {
    uvec4 flagged = subgroupBallot(flag);
    return ONE_WORD_BALLOTS ? uint(bitCount(flagged.x & gl_SubgroupLtMask.x)) : subgroupBallotExclusiveBitCount(flagged);
}
uint wave_rank(uint digit, inout bool last) {
    uvec4 same = NVIDIA ? uvec4(~0u) : subgroupBallot(true);
    uint minus_one = 0 - gl_NumWorkGroups.z;  // For inverting by a multiply-add: see lanes_agreeing in cuda.cuh.
    REPEAT(bit, 8, {
        bool is_set = (digit & (1u << bit)) != 0;
        uvec4 votes = subgroupBallot(is_set);
        if (!is_set) votes = NVIDIA ? votes * minus_one + minus_one : ~votes;
        same &= votes;
    });
    last = ONE_WORD_BALLOTS ? (same.x & gl_SubgroupGtMask.x) == 0 : (same & gl_SubgroupGtMask) == uvec4(0);
    return ONE_WORD_BALLOTS ? bitCount(same.x & gl_SubgroupLtMask.x) : subgroupBallotExclusiveBitCount(same);
}
