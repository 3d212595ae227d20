// The primitives. zlane.h has the rules.
//
// For each, `_record` appends it to commands, `_run` does it now on device memory, and `_host` on host
// memory. The last takes only the types, sizes and options from the struct. Its arrays' sizes are in bytes.
#ifndef ZLANE_C_PRIMITIVES_H
#define ZLANE_C_PRIMITIVES_H

#include "zlane/c/devices.h"

// elements.hpp

enum {
    ZLANE_U32,
    ZLANE_I32,
    ZLANE_F32,
    ZLANE_U64,
    ZLANE_I64,
    ZLANE_F64,
    ZLANE_U16,
    ZLANE_I16,
    ZLANE_F16,
    ZLANE_BF16
};
enum { ZLANE_FLOAT_ORDER_TOTAL, ZLANE_FLOAT_ORDER_NUMPY };
enum { ZLANE_SUM, ZLANE_MIN, ZLANE_MAX };

// fill.hpp

typedef struct zlane_fill {
    uint64_t struct_size;
    zlane_span target;
    uint64_t pattern;
    uint32_t pattern_bytes;
    uint32_t unused;
    zlane_count start;
    zlane_count length;
} zlane_fill;
#define ZLANE_FILL_INIT \
    { .struct_size = sizeof(zlane_fill), .pattern_bytes = 1 }

ZLANE_C_API zlane_code zlane_fill_prepare(const zlane_device* device, const zlane_fill* fill);
ZLANE_C_API zlane_code zlane_fill_scratch_bytes(const zlane_device* device, const zlane_fill* fill,
                                                uint64_t* bytes);
ZLANE_C_API zlane_code zlane_fill_record(zlane_commands* commands, const zlane_fill* fill,
                                         zlane_span scratch);
ZLANE_C_API zlane_code zlane_fill_run(const zlane_device* device, const zlane_fill* fill);

// scan.hpp

enum { ZLANE_SCAN_AUTOMATIC, ZLANE_SCAN_SINGLE_PASS, ZLANE_SCAN_REDUCE_THEN_SCAN, ZLANE_SCAN_MULTI_LEVEL };

typedef struct zlane_scan {
    uint64_t struct_size;
    zlane_address input;
    zlane_address output;
    zlane_count count;
    zlane_address total;
    uint32_t type;
    uint32_t exclusive;
    uint32_t algorithm;
    uint32_t op;
} zlane_scan;
#define ZLANE_SCAN_INIT \
    { .struct_size = sizeof(zlane_scan) }

ZLANE_C_API zlane_code zlane_scan_prepare(const zlane_device* device, const zlane_scan* scan);
ZLANE_C_API zlane_code zlane_scan_scratch_bytes(const zlane_device* device, const zlane_scan* scan,
                                                uint64_t* bytes);
ZLANE_C_API zlane_code zlane_scan_record(zlane_commands* commands, const zlane_scan* scan,
                                         zlane_span scratch);
ZLANE_C_API zlane_code zlane_scan_run(const zlane_device* device, const zlane_scan* scan);
ZLANE_C_API zlane_code zlane_scan_host(const zlane_device* device, const zlane_scan* scan, void* values,
                                       size_t size);

// reduce.hpp

typedef struct zlane_reduce {
    uint64_t struct_size;
    zlane_address input;
    zlane_address result;
    zlane_count count;
    uint32_t type;
    uint32_t op;
} zlane_reduce;
#define ZLANE_REDUCE_INIT \
    { .struct_size = sizeof(zlane_reduce) }

ZLANE_C_API zlane_code zlane_reduce_prepare(const zlane_device* device, const zlane_reduce* reduce);
ZLANE_C_API zlane_code zlane_reduce_scratch_bytes(const zlane_device* device, const zlane_reduce* reduce,
                                                  uint64_t* bytes);
ZLANE_C_API zlane_code zlane_reduce_record(zlane_commands* commands, const zlane_reduce* reduce,
                                           zlane_span scratch);
ZLANE_C_API zlane_code zlane_reduce_run(const zlane_device* device, const zlane_reduce* reduce);
ZLANE_C_API zlane_code zlane_reduce_host(const zlane_device* device, const zlane_reduce* reduce,
                                         const void* values, size_t size, void* result, size_t result_size);

// sort.hpp

enum { ZLANE_SORT_AUTOMATIC, ZLANE_SORT_ONE_SWEEP, ZLANE_SORT_COUNT_THEN_SCATTER };

typedef struct zlane_sort {
    uint64_t struct_size;
    zlane_address keys;
    zlane_address sorted_keys;
    zlane_count count;
    zlane_address values;
    zlane_address sorted_values;
    uint32_t key_type;
    uint32_t value_bytes;
    uint32_t indices;
    uint32_t descending;
    uint32_t begin_bit;
    uint32_t end_bit;  ///< UINT32_MAX for the key's width.
    uint32_t algorithm;
    uint32_t float_order;
    uint64_t row_length;
    uint32_t has_segments;
    uint32_t unused;
    zlane_address segment_offsets;
    zlane_count segment_count;
} zlane_sort;
#define ZLANE_SORT_INIT \
    { .struct_size = sizeof(zlane_sort), .end_bit = UINT32_MAX }

ZLANE_C_API zlane_code zlane_sort_prepare(const zlane_device* device, const zlane_sort* sort);
ZLANE_C_API zlane_code zlane_sort_scratch_bytes(const zlane_device* device, const zlane_sort* sort,
                                                uint64_t* bytes);
ZLANE_C_API zlane_code zlane_sort_record(zlane_commands* commands, const zlane_sort* sort,
                                         zlane_span scratch);
ZLANE_C_API zlane_code zlane_sort_run(const zlane_device* device, const zlane_sort* sort);
ZLANE_C_API zlane_code zlane_sort_host(const zlane_device* device, const zlane_sort* sort, void* keys,
                                       size_t keys_size, void* values, size_t values_size);
ZLANE_C_API zlane_code zlane_argsort_host(const zlane_device* device, const zlane_sort* sort,
                                          const void* keys, size_t keys_size, uint32_t* indices,
                                          size_t capacity, size_t* count);

// compact.hpp

typedef struct zlane_compact_array {
    zlane_address items;
    uint32_t item_bytes;
    uint32_t indices;
    zlane_address output;
} zlane_compact_array;

typedef struct zlane_compact {
    uint64_t struct_size;
    zlane_address flags;
    zlane_address items;
    zlane_address output;
    zlane_count count;
    zlane_address kept;
    uint32_t flag_bytes;
    uint32_t item_bytes;
    uint32_t indices;
    uint32_t bit_flags;
    const zlane_compact_array* more;
    size_t more_count;
} zlane_compact;
#define ZLANE_COMPACT_INIT \
    { .struct_size = sizeof(zlane_compact), .flag_bytes = 1, .item_bytes = 4 }

ZLANE_C_API zlane_code zlane_compact_prepare(const zlane_device* device, const zlane_compact* compact);
ZLANE_C_API zlane_code zlane_compact_scratch_bytes(const zlane_device* device, const zlane_compact* compact,
                                                   uint64_t* bytes);
ZLANE_C_API zlane_code zlane_compact_record(zlane_commands* commands, const zlane_compact* compact,
                                            zlane_span scratch);
ZLANE_C_API zlane_code zlane_compact_run(const zlane_device* device, const zlane_compact* compact);
ZLANE_C_API zlane_code zlane_compact_host(const zlane_device* device, const zlane_compact* compact,
                                          void* items, size_t items_size, const void* flags,
                                          size_t flags_size, size_t* kept);

// runs.hpp

typedef struct zlane_runs {
    uint64_t struct_size;
    zlane_address keys;
    zlane_count count;
    zlane_address run_keys;
    zlane_address starts;
    zlane_address lengths;
    zlane_address found;
    uint32_t key_type;
    uint32_t index_bytes;
    uint32_t shift;
    uint32_t float_order;
} zlane_runs;
#define ZLANE_RUNS_INIT \
    { .struct_size = sizeof(zlane_runs), .index_bytes = 4 }

typedef struct zlane_run {
    uint32_t start;
    uint32_t length;
} zlane_run;

ZLANE_C_API zlane_code zlane_runs_prepare(const zlane_device* device, const zlane_runs* runs);
ZLANE_C_API zlane_code zlane_runs_scratch_bytes(const zlane_device* device, const zlane_runs* runs,
                                                uint64_t* bytes);
ZLANE_C_API zlane_code zlane_runs_record(zlane_commands* commands, const zlane_runs* runs,
                                         zlane_span scratch);
ZLANE_C_API zlane_code zlane_runs_run(const zlane_device* device, const zlane_runs* runs);
ZLANE_C_API zlane_code zlane_runs_host(const zlane_device* device, const zlane_runs* runs, const void* keys,
                                       size_t keys_size, zlane_run* found, size_t capacity, size_t* count);

// indirect.hpp

typedef struct zlane_dispatch_arguments {
    uint64_t struct_size;
    zlane_address output;
    zlane_count count;
    uint32_t per_group;
    uint32_t y;
    uint32_t z;
    uint32_t unused;
} zlane_dispatch_arguments;
#define ZLANE_DISPATCH_ARGUMENTS_INIT \
    { .struct_size = sizeof(zlane_dispatch_arguments), .per_group = 1, .y = 1, .z = 1 }

typedef struct zlane_draw_arguments {
    uint64_t struct_size;
    zlane_address output;
    zlane_count count;
    uint32_t vertices;
    uint32_t instanced;
    uint32_t indexed;
    uint32_t first_vertex;
    int32_t base_vertex;
    uint32_t first_instance;
} zlane_draw_arguments;
#define ZLANE_DRAW_ARGUMENTS_INIT \
    { .struct_size = sizeof(zlane_draw_arguments), .vertices = 1, .instanced = 1 }

ZLANE_C_API zlane_code zlane_dispatch_arguments_prepare(const zlane_device* device,
                                                        const zlane_dispatch_arguments* arguments);
ZLANE_C_API zlane_code zlane_dispatch_arguments_record(zlane_commands* commands,
                                                       const zlane_dispatch_arguments* arguments);
ZLANE_C_API zlane_code zlane_dispatch_arguments_run(const zlane_device* device,
                                                    const zlane_dispatch_arguments* arguments);
ZLANE_C_API zlane_code zlane_draw_arguments_prepare(const zlane_device* device,
                                                    const zlane_draw_arguments* arguments);
ZLANE_C_API zlane_code zlane_draw_arguments_record(zlane_commands* commands,
                                                   const zlane_draw_arguments* arguments);
ZLANE_C_API zlane_code zlane_draw_arguments_run(const zlane_device* device,
                                                const zlane_draw_arguments* arguments);

// unshuffle.hpp

enum {
    ZLANE_SHUFFLE_NONE,
    ZLANE_SHUFFLE_BYTES,
    ZLANE_SHUFFLE_BITS,
    ZLANE_SHUFFLE_BC1,
    ZLANE_SHUFFLE_BC3,
    ZLANE_SHUFFLE_BC4,
    ZLANE_SHUFFLE_BC5
};

typedef struct zlane_shuffled_item {
    zlane_address input;
    zlane_address output;
    uint64_t size;
} zlane_shuffled_item;

typedef struct zlane_unshuffle {
    uint64_t struct_size;
    zlane_address items;
    zlane_count count;
    uint32_t shuffle;
    uint32_t element_bytes;
    uint64_t largest_bytes;
    const zlane_extents* extents;
} zlane_unshuffle;
#define ZLANE_UNSHUFFLE_INIT                                                                        \
    {                                                                                               \
        .struct_size = sizeof(zlane_unshuffle), .shuffle = ZLANE_SHUFFLE_BYTES, .element_bytes = 1, \
        .largest_bytes = UINT64_MAX                                                                 \
    }

ZLANE_C_API zlane_code zlane_unshuffle_prepare(const zlane_device* device, const zlane_unshuffle* unshuffle);
ZLANE_C_API zlane_code zlane_unshuffle_record(zlane_commands* commands, const zlane_unshuffle* unshuffle);
ZLANE_C_API zlane_code zlane_shuffle_texture(uint32_t shuffle, void* to, const void* from, size_t size);

// boxes.hpp

typedef struct zlane_box {
    zlane_address source;
    zlane_address target;
} zlane_box;

typedef struct zlane_box_axis {
    uint64_t count;
    int64_t source_stride;
    int64_t target_stride;
} zlane_box_axis;

typedef struct zlane_copy_boxes {
    uint64_t struct_size;
    zlane_address boxes;
    zlane_address axes;
    zlane_count count;
    uint32_t dimensions;
    uint32_t element_bytes;
    uint32_t swap_bytes;
    uint32_t unused;
    zlane_address fill;
    uint64_t largest_bytes;
    const zlane_extents* extents;
} zlane_copy_boxes;
#define ZLANE_COPY_BOXES_INIT                                                                          \
    {                                                                                                  \
        .struct_size = sizeof(zlane_copy_boxes), .dimensions = 1, .element_bytes = 1, .swap_bytes = 1, \
        .largest_bytes = UINT64_MAX                                                                    \
    }

ZLANE_C_API zlane_code zlane_copy_boxes_prepare(const zlane_device* device, const zlane_copy_boxes* copy);
ZLANE_C_API zlane_code zlane_copy_boxes_record(zlane_commands* commands, const zlane_copy_boxes* copy);

#endif
