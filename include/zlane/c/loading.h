// The loader, and the asset loader for an engine's frames. zlane.h has the rules.
#ifndef ZLANE_C_LOADING_H
#define ZLANE_C_LOADING_H

#include "zlane/c/decoding.h"
#include "zlane/c/primitives.h"

// loader.hpp

typedef struct zlane_byte_range {
    uint64_t start;
    uint64_t stop;
} zlane_byte_range;

enum { ZLANE_SOURCE_HOST, ZLANE_SOURCE_DEVICE, ZLANE_SOURCE_FILE };

/// Only the fields of its kind count.
typedef struct zlane_source {
    uint32_t kind;
    uint32_t unused;
    const void* data;  ///< Host memory, with `size`.
    size_t size;
    zlane_span span;   ///< Device memory.
    const char* path;  ///< A file, with `range`.
    zlane_byte_range range;
} zlane_source;

/// These two only fill in the struct. The file's range is all of it.
ZLANE_C_API zlane_source zlane_source_host(const void* data, size_t size);
ZLANE_C_API zlane_source zlane_source_file(const char* path);

enum {
    ZLANE_DESTINATION_POOLED,
    ZLANE_DESTINATION_DEVICE,
    ZLANE_DESTINATION_HOST,
    ZLANE_DESTINATION_NOWHERE
};

typedef struct zlane_destination {
    uint32_t kind;
    uint32_t memory;  ///< Of a pooled one.
    zlane_span span;  ///< Device memory.
    void* data;       ///< Host memory, with `size`.
    size_t size;
} zlane_destination;

typedef struct zlane_load {
    uint64_t struct_size;
    const zlane_source* sources;
    size_t source_count;
    const zlane_byte_range* ranges;  ///< Null if each source is an item.
    size_t range_count;
    zlane_destination destination;
    uint64_t alignment;
    const zlane_destination* destinations;
    size_t destination_count;
    uint64_t max_output_bytes;
    uint64_t max_window_bytes;
    const zlane_dictionaries* dictionaries;
    uint64_t expected_bytes;
    zlane_code (*wait_for)(void* user);  ///< It may be null.
    void* user;
    uint32_t verify_checksums;
    uint32_t shuffle;
    uint32_t element_bytes;
    uint32_t unused;
} zlane_load;
#define ZLANE_LOAD_INIT                                                                    \
    {                                                                                      \
        .struct_size = sizeof(zlane_load), .alignment = 1, .max_output_bytes = UINT64_MAX, \
        .max_window_bytes = UINT64_C(1) << 31, .verify_checksums = 1, .element_bytes = 1   \
    }

/// Its text lasts as long as its list.
typedef struct zlane_failure {
    uint64_t struct_size;
    uint64_t item;
    zlane_code code;
    int32_t system_error;
    uint64_t least_content;
    const char* message;
    const char* file;
} zlane_failure;

typedef struct zlane_failures zlane_failures;

ZLANE_C_API zlane_code zlane_failures_count(const zlane_failures* failures, size_t* count);
ZLANE_C_API zlane_code zlane_failures_get(const zlane_failures* failures, size_t index,
                                          zlane_failure* failure);
ZLANE_C_API void zlane_failures_destroy(zlane_failures* failures);

/// All that it points to belongs to the `zlane_loaded`.
typedef struct zlane_loaded_info {
    uint64_t struct_size;
    size_t item_count;
    const uint64_t* offsets;  ///< One more than the items.
    const uint64_t* sizes;
    const zlane_failures* failures;
} zlane_loaded_info;

typedef struct zlane_loaded zlane_loaded;

ZLANE_C_API zlane_code zlane_loaded_get_info(const zlane_loaded* loaded, zlane_loaded_info* info);
ZLANE_C_API zlane_code zlane_loaded_status(const zlane_loaded* loaded);
/// Gives up the pooled content. After the first call the buffer is empty.
ZLANE_C_API zlane_code zlane_loaded_take_content(zlane_loaded* loaded, zlane_buffer** content);
ZLANE_C_API void zlane_loaded_destroy(zlane_loaded* loaded);

typedef struct zlane_ticket zlane_ticket;

/// 0 milliseconds only asks, and UINT64_MAX waits for as long as it takes.
ZLANE_C_API zlane_code zlane_ticket_wait(const zlane_ticket* ticket, uint64_t milliseconds, uint32_t* done);
ZLANE_C_API zlane_code zlane_ticket_progress(const zlane_ticket* ticket, uint64_t* input_bytes,
                                             uint64_t* content_bytes);
ZLANE_C_API zlane_code zlane_ticket_cancel(zlane_ticket* ticket);
ZLANE_C_API zlane_code zlane_ticket_take(zlane_ticket* ticket, zlane_loaded** loaded);
ZLANE_C_API void zlane_ticket_destroy(zlane_ticket* ticket);

typedef struct zlane_loader_options {
    uint64_t struct_size;
    uint64_t memory_budget;
} zlane_loader_options;
#define ZLANE_LOADER_OPTIONS_INIT \
    { .struct_size = sizeof(zlane_loader_options) }

/// As a parameter it may be null, and so may its `user`.
typedef uint32_t (*zlane_should_stop)(void* user);

typedef struct zlane_loader zlane_loader;

ZLANE_C_API zlane_code zlane_loader_create(const zlane_device* device, const zlane_loader_options* options,
                                           zlane_loader** loader);
/// The load's arrays and paths are copied.
ZLANE_C_API zlane_code zlane_loader_submit(zlane_loader* loader, const zlane_load* load,
                                           zlane_ticket** ticket);
ZLANE_C_API zlane_code zlane_loader_run(const zlane_loader* loader, const zlane_load* load,
                                        zlane_should_stop should_stop, void* user, zlane_loaded** loaded);
ZLANE_C_API void zlane_loader_destroy(zlane_loader* loader);

// asset_loader.hpp

typedef struct zlane_asset {
    uint64_t struct_size;
    zlane_source source;
    zlane_span destination;
    int32_t priority;
    uint32_t shuffle;
    uint32_t element_bytes;
    uint32_t unused;
} zlane_asset;
#define ZLANE_ASSET_INIT \
    { .struct_size = sizeof(zlane_asset), .element_bytes = 1 }

typedef struct zlane_asset_loader_options {
    uint64_t struct_size;
    uint64_t scratch_bytes;
    uint64_t staging_bytes;
    uint32_t verify_checksums;
    uint32_t unused;
    const zlane_dictionaries* dictionaries;
} zlane_asset_loader_options;
#define ZLANE_ASSET_LOADER_OPTIONS_INIT                                               \
    {                                                                                 \
        .struct_size = sizeof(zlane_asset_loader_options), .scratch_bytes = 32 << 20, \
        .staging_bytes = 128 << 20, .verify_checksums = 1                             \
    }

typedef struct zlane_frame_budget {
    uint64_t struct_size;
    double seconds;
    uint64_t content_bytes;
} zlane_frame_budget;
#define ZLANE_FRAME_BUDGET_INIT \
    { .struct_size = sizeof(zlane_frame_budget), .seconds = 0.002, .content_bytes = UINT64_MAX }

typedef struct zlane_asset_work {
    uint64_t number;
    uint64_t content_bytes;
    double expected_seconds;
} zlane_asset_work;

typedef struct zlane_finished_asset {
    uint64_t id;
    uint64_t size;
    zlane_code code;
    uint32_t unused;
    const char* message;
} zlane_finished_asset;

typedef struct zlane_asset_loader zlane_asset_loader;

ZLANE_C_API zlane_code zlane_asset_loader_create(const zlane_device* device,
                                                 const zlane_asset_loader_options* options,
                                                 zlane_asset_loader** loader);
ZLANE_C_API zlane_code zlane_asset_loader_submit(zlane_asset_loader* loader, const zlane_asset* asset,
                                                 uint64_t* id);
ZLANE_C_API zlane_code zlane_asset_loader_cancel(zlane_asset_loader* loader, uint64_t id,
                                                 uint32_t* cancelled);
ZLANE_C_API zlane_code zlane_asset_loader_record(zlane_asset_loader* loader, zlane_commands* commands,
                                                 const zlane_frame_budget* budget, zlane_asset_work* work);
/// The array and its text belong to the loader, and last until the next call of this.
ZLANE_C_API zlane_code zlane_asset_loader_finish(zlane_asset_loader* loader, const zlane_asset_work* work,
                                                 double seconds, const zlane_finished_asset** assets,
                                                 size_t* count);
ZLANE_C_API zlane_code zlane_asset_loader_wait_for_reading(const zlane_asset_loader* loader);
ZLANE_C_API zlane_code zlane_asset_loader_pending(const zlane_asset_loader* loader, uint64_t* count);
ZLANE_C_API void zlane_asset_loader_destroy(zlane_asset_loader* loader);

#endif
