// Every function of <zlane/scans.glsl>, for scans_test.cpp. One group runs it.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#define ZLANE_GROUP_SIZE 256
#include "zlane/scans.glsl"

layout(local_size_x_id = 0) in;

// A row for each thread.
struct Row {
    int value;
    uint wave;
    uint results[3][3][6];  // By type, operator and function.
};
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Rows { Row at[]; };
layout(push_constant) uniform Push { Rows rows; };

#define CALL_ALL(kind, index, op, value, to_bits)                                      \
    row.results[kind][index] = uint[](                                                 \
        to_bits(zlane_wave_inclusive_##op(value)), to_bits(zlane_wave_exclusive_##op(value)),   \
        to_bits(zlane_wave_##op(value)), to_bits(zlane_group_inclusive_##op(value)),            \
        to_bits(zlane_group_exclusive_##op(value)), to_bits(zlane_group_##op(value)));
#define CALL_WITH(kind, value, to_bits) \
    CALL_ALL(kind, 0, add, value, to_bits) CALL_ALL(kind, 1, min, value, to_bits) CALL_ALL(kind, 2, max, value, to_bits)

void main() {
    uint thread = zlane_thread_index();
    Row row;
    row.value = rows.at[thread].value;
    row.wave = gl_SubgroupID;
    CALL_WITH(0, uint(row.value), uint)
    CALL_WITH(1, row.value, uint)
    CALL_WITH(2, float(row.value), floatBitsToUint)
    rows.at[thread] = row;
}
