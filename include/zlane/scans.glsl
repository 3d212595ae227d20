// Scans and reductions over a wave and over a group, for your own compute shaders, at any wave size.
//
//     #version 460
//     #extension GL_GOOGLE_include_directive : require
//     #define ZLANE_GROUP_SIZE 256  // The threads in a group, or more.
//     #include "zlane/scans.glsl"
//
// Each function takes a uint, an int or a float, and has `min` and `max` in place of `add` too:
//
//     zlane_wave_inclusive_add(value)     zlane_group_inclusive_add(value)
//     zlane_wave_exclusive_add(value)     zlane_group_exclusive_add(value)
//     zlane_wave_add(value)               zlane_group_add(value)
//                                         zlane_group_exclusive_add(value, out total)
//
// An exclusive scan starts with 0, or with the type's highest or lowest value. All the threads of a group must
// reach a group's function together. Those have barriers of their own, so one call can follow another.
//
// A group's scans go wave by wave, and Vulkan does not promise that to be the order of gl_LocalInvocationIndex.
// So give each thread the element that zlane_thread_index() names. Nothing here reads gl_SubgroupSize, which
// is wrong on some drivers unless the size is pinned, and waves need not be full.
//
// It needs Vulkan 1.1 with arithmetic subgroup operations, and takes a word of shared memory for each 4 threads.
#ifndef ZLANE_SCANS_GLSL
#define ZLANE_SCANS_GLSL

#extension GL_KHR_shader_subgroup_arithmetic : require

#ifndef ZLANE_GROUP_SIZE
#error "define ZLANE_GROUP_SIZE before including zlane/scans.glsl"
#endif

// Define it as 1 for a device whose waves can have fewer lanes.
#ifndef ZLANE_LEAST_WAVE_SIZE
#define ZLANE_LEAST_WAVE_SIZE 4
#endif

shared uint zlane_wave_results[(ZLANE_GROUP_SIZE + ZLANE_LEAST_WAVE_SIZE - 1) / ZLANE_LEAST_WAVE_SIZE];

#define ZLANE_ADD(a, b) ((a) + (b))

// `op` and `Op` are the operator's name in zlane and in GLSL. A wave's result passes through shared memory as
// a uint, by `to_bits` and `from_bits`.
#define ZLANE_SCANS(T, op, Op, combine, identity, to_bits, from_bits)                   \
    T zlane_wave_inclusive_##op(T value) { return subgroupInclusive##Op(value); }       \
    T zlane_wave_exclusive_##op(T value) { return subgroupExclusive##Op(value); }       \
    T zlane_wave_##op(T value) { return subgroup##Op(value); }                          \
                                                                                        \
    T zlane_group_exclusive_##op(T value, out T total) {                                \
        T in_wave = subgroupExclusive##Op(value);                                       \
        T of_wave = subgroup##Op(value);                                                \
        if (subgroupElect()) zlane_wave_results[gl_SubgroupID] = to_bits(of_wave);      \
        barrier();                                                                      \
        T earlier_waves = identity;                                                     \
        total = identity;                                                               \
        for (uint wave = 0; wave < gl_NumSubgroups; ++wave) {                           \
            if (wave == gl_SubgroupID) earlier_waves = total;                           \
            total = combine(total, from_bits(zlane_wave_results[wave]));                \
        }                                                                               \
        barrier();                                                                      \
        return combine(earlier_waves, in_wave);                                         \
    }                                                                                   \
    T zlane_group_exclusive_##op(T value) {                                             \
        T total;                                                                        \
        return zlane_group_exclusive_##op(value, total);                                \
    }                                                                                   \
    T zlane_group_inclusive_##op(T value) {                                             \
        return combine(zlane_group_exclusive_##op(value), value);                       \
    }                                                                                   \
    T zlane_group_##op(T value) {                                                       \
        T total;                                                                        \
        zlane_group_exclusive_##op(value, total);                                       \
        return total;                                                                   \
    }

#define ZLANE_SCANS_OF(T, lowest, highest, to_bits, from_bits)    \
    ZLANE_SCANS(T, add, Add, ZLANE_ADD, T(0), to_bits, from_bits) \
    ZLANE_SCANS(T, min, Min, min, highest, to_bits, from_bits)    \
    ZLANE_SCANS(T, max, Max, max, lowest, to_bits, from_bits)

ZLANE_SCANS_OF(uint, 0u, ~0u, uint, uint)
ZLANE_SCANS_OF(int, -0x7FFFFFFF - 1, 0x7FFFFFFF, uint, int)
ZLANE_SCANS_OF(float, uintBitsToFloat(0xFF800000u), uintBitsToFloat(0x7F800000u), floatBitsToUint, uintBitsToFloat)

#undef ZLANE_SCANS_OF
#undef ZLANE_SCANS
#undef ZLANE_ADD

// This thread's place in the order of a group's scans. It is a scan itself, so keep the result.
uint zlane_thread_index() { return zlane_group_exclusive_add(1u); }

#endif
