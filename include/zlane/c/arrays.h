// The chunks of Zarr, HDF5 and Blosc, and selections of chunked arrays. zlane.h has the rules.
#ifndef ZLANE_C_ARRAYS_H
#define ZLANE_C_ARRAYS_H

#include "zlane/c/loading.h"

// chunks.hpp

enum {
    ZLANE_FILTER_SHUFFLE,
    ZLANE_FILTER_BITSHUFFLE,
    ZLANE_FILTER_ZSTD,
    ZLANE_FILTER_BLOSC,
    ZLANE_FILTER_BITSHUFFLE_ZSTD,
    ZLANE_FILTER_CRC32C,
    ZLANE_FILTER_FLETCHER32
};

typedef struct zlane_filter {
    uint32_t kind;
    uint32_t element_bytes;
    uint32_t block_elements;
} zlane_filter;

typedef struct zlane_chunk_format {
    uint64_t struct_size;
    const zlane_filter* filters;
    size_t filter_count;
    uint64_t content_bytes;
} zlane_chunk_format;
#define ZLANE_CHUNK_FORMAT_INIT \
    { .struct_size = sizeof(zlane_chunk_format) }

ZLANE_C_API zlane_code zlane_chunk_format_check(const zlane_chunk_format* format);

typedef struct zlane_chunk_item {
    const void* stored;
    size_t stored_size;
    zlane_address input;
    zlane_address output;
    uint32_t skipped_filters;
    uint32_t unused;
} zlane_chunk_item;

typedef struct zlane_chunk_batch zlane_chunk_batch;

ZLANE_C_API zlane_code zlane_chunk_batch_create(const zlane_device* device, const zlane_chunk_format* format,
                                                const zlane_chunk_item* chunks, size_t count,
                                                zlane_chunk_batch** batch);
ZLANE_C_API zlane_code zlane_chunk_batch_record(const zlane_chunk_batch* batch, zlane_commands* commands);
ZLANE_C_API zlane_code zlane_chunk_batch_failures(const zlane_chunk_batch* batch, zlane_failures** failures);
ZLANE_C_API void zlane_chunk_batch_destroy(zlane_chunk_batch* batch);

// array.hpp

typedef struct zlane_axis_slice {
    uint64_t start;
    uint64_t count;
    uint64_t step;
} zlane_axis_slice;

ZLANE_C_API zlane_code zlane_selected_chunks(const zlane_axis_slice* slice, uint64_t chunk_length,
                                             uint64_t* chunks, size_t capacity, size_t* count);

/// A file, or if `path` is null, host memory.
typedef struct zlane_chunk_source {
    const char* path;
    const void* data;
    size_t size;
} zlane_chunk_source;

typedef struct zlane_stored_chunk {
    uint64_t place;
    uint64_t source;  ///< ZLANE_ABSENT for a chunk that has the fill value.
    zlane_byte_range range;
    uint64_t skipped_filters;
} zlane_stored_chunk;

typedef struct zlane_array_read {
    uint64_t struct_size;
    size_t dimensions;  ///< The length of the next three.
    const uint64_t* chunk_shape;
    const uint32_t* order;  ///< Null for C order.
    const zlane_axis_slice* selection;
    uint32_t element_bytes;
    uint32_t swap_bytes;
    const void* fill;  ///< One element, or null for zeros.
    const zlane_filter* filters;
    size_t filter_count;
    zlane_span destination;
    const zlane_chunk_source* sources;
    size_t source_count;
    const zlane_stored_chunk* chunks;
    size_t chunk_count;
    uint64_t memory_budget;
} zlane_array_read;
#define ZLANE_ARRAY_READ_INIT \
    { .struct_size = sizeof(zlane_array_read), .element_bytes = 1, .swap_bytes = 1 }

ZLANE_C_API zlane_code zlane_read_array(const zlane_device* device, const zlane_array_read* read,
                                        zlane_should_stop should_stop, void* user, zlane_failures** failures);

#endif
