// Dictionaries, and decoding in one call, in recorded batches and in slices. zlane.h has the rules.
#ifndef ZLANE_C_DECODING_H
#define ZLANE_C_DECODING_H

#include "zlane/c/devices.h"

// dictionary.hpp

enum { ZLANE_DICTIONARY_AUTOMATIC, ZLANE_DICTIONARY_RAW };

typedef struct zlane_dictionary_source {
    const void* data;
    size_t size;
    uint32_t format;
    uint32_t unused;
} zlane_dictionary_source;

/// A field of this type may be null, for no dictionaries.
typedef struct zlane_dictionaries zlane_dictionaries;

ZLANE_C_API zlane_code zlane_dictionaries_create(const zlane_device* device,
                                                 const zlane_dictionary_source* sources, size_t count,
                                                 zlane_dictionaries** dictionaries);
ZLANE_C_API zlane_code zlane_dictionaries_ids(const zlane_dictionaries* dictionaries, uint32_t* ids,
                                              size_t capacity, size_t* count);
ZLANE_C_API void zlane_dictionaries_destroy(zlane_dictionaries* dictionaries);

// decompress.hpp

enum { ZLANE_TRAILING_ERROR, ZLANE_TRAILING_IGNORE };

typedef struct zlane_decompress_options {
    uint64_t struct_size;
    uint32_t verify_checksums;
    uint32_t trailing;
    uint64_t max_output_bytes;
    const zlane_dictionaries* dictionaries;
} zlane_decompress_options;
#define ZLANE_DECOMPRESS_OPTIONS_INIT \
    { .struct_size = sizeof(zlane_decompress_options), .verify_checksums = 1, .max_output_bytes = UINT64_MAX }

/// Bytes on the host.
typedef struct zlane_content zlane_content;

ZLANE_C_API zlane_code zlane_content_get(const zlane_content* content, const void** data, size_t* size);
ZLANE_C_API void zlane_content_destroy(zlane_content* content);

ZLANE_C_API zlane_code zlane_decompress(const zlane_device* device, const void* input, size_t input_size,
                                        const zlane_decompress_options* options, zlane_content** content);
ZLANE_C_API zlane_code zlane_decompress_to_buffer(const zlane_device* device, const void* input,
                                                  size_t input_size, const zlane_decompress_options* options,
                                                  zlane_buffer** content);
ZLANE_C_API zlane_code zlane_decompress_into(const zlane_device* device, void* output, size_t capacity,
                                             const void* input, size_t input_size,
                                             const zlane_decompress_options* options, uint64_t* size);

// decode.hpp

typedef struct zlane_item {
    zlane_address input;
    uint64_t input_size;
    zlane_address output;
    uint64_t output_capacity;
} zlane_item;

typedef struct zlane_item_result {
    zlane_code status;
    uint32_t detail;
    uint64_t size;
    uint64_t position;
} zlane_item_result;

/// Returns the result's status, with its message in `zlane_last_error`.
ZLANE_C_API zlane_code zlane_item_result_status(const zlane_item_result* result);

typedef struct zlane_limits {
    uint64_t struct_size;
    uint64_t items;
    uint64_t input_bytes;
    uint64_t output_bytes;
    uint64_t blocks;  ///< This and those after it may be ZLANE_ABSENT.
    uint64_t sequences;
    uint64_t literals;
    uint64_t largest_output;
    uint64_t scratch_budget;
} zlane_limits;
#define ZLANE_LIMITS_INIT                                                                        \
    {                                                                                            \
        .struct_size = sizeof(zlane_limits), .blocks = ZLANE_ABSENT, .sequences = ZLANE_ABSENT,  \
        .literals = ZLANE_ABSENT, .largest_output = ZLANE_ABSENT, .scratch_budget = ZLANE_ABSENT \
    }

ZLANE_C_API zlane_code zlane_measure(const void* item, size_t size, zlane_limits* limits);
/// These two change `limits`.
ZLANE_C_API zlane_code zlane_limits_add(zlane_limits* limits, const zlane_limits* more);
ZLANE_C_API zlane_code zlane_limits_enlarge(zlane_limits* limits, const zlane_item_result* refused);

typedef struct zlane_batch {
    uint64_t struct_size;
    zlane_address items;
    zlane_address results;
    zlane_count count;
    const zlane_extents* extents;  ///< It may be null, here and wherever else it is a field.
} zlane_batch;
#define ZLANE_BATCH_INIT \
    { .struct_size = sizeof(zlane_batch) }

typedef struct zlane_decode_options {
    uint64_t struct_size;
    uint32_t verify_checksums;
    uint32_t unused;
    const zlane_dictionaries* dictionaries;
} zlane_decode_options;
#define ZLANE_DECODE_OPTIONS_INIT \
    { .struct_size = sizeof(zlane_decode_options), .verify_checksums = 1 }

ZLANE_C_API zlane_code zlane_decode_prepare(const zlane_device* device, const zlane_decode_options* options);
ZLANE_C_API zlane_code zlane_decode_scratch_bytes(const zlane_device* device, const zlane_limits* limits,
                                                  uint64_t* bytes);
ZLANE_C_API zlane_code zlane_decode_record(zlane_commands* commands, const zlane_batch* batch,
                                           const zlane_limits* limits, zlane_span scratch,
                                           const zlane_decode_options* options);

// slices.hpp

enum { ZLANE_SLICE_STATE_BYTES = 1024, ZLANE_MAX_SLICE_BLOCKS = 65536 };

typedef struct zlane_decode_slice {
    uint64_t struct_size;
    zlane_address item;
    zlane_address result;
    zlane_address state;
    uint32_t first;
    uint32_t blocks;
    uint64_t scratch_budget;
    const zlane_extents* extents;
} zlane_decode_slice;
#define ZLANE_DECODE_SLICE_INIT \
    { .struct_size = sizeof(zlane_decode_slice), .blocks = 16, .scratch_budget = ZLANE_ABSENT }

ZLANE_C_API zlane_code zlane_slice_prepare(const zlane_device* device);
ZLANE_C_API zlane_code zlane_slice_scratch_bytes(const zlane_device* device, const zlane_decode_slice* slice,
                                                 uint64_t* bytes);
ZLANE_C_API zlane_code zlane_slice_record(zlane_commands* commands, const zlane_decode_slice* slice,
                                          zlane_span scratch, const zlane_decode_options* options);

#endif
