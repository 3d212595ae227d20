// Versions, errors, devices, memory and commands. zlane.h has the rules.
#ifndef ZLANE_C_DEVICES_H
#define ZLANE_C_DEVICES_H

#include <stddef.h>
#include <stdint.h>

#include "zlane/c/export.h"

#define ZLANE_VERSION_MAJOR 0
#define ZLANE_VERSION_MINOR 1
#define ZLANE_VERSION_PATCH 0

/// The library's version, as "major.minor.patch". The macros are the header's.
ZLANE_C_API const char* zlane_version(void);

/// For a number that is optional in C++: there is none.
#define ZLANE_ABSENT UINT64_MAX

// status.hpp

typedef uint32_t zlane_code;
enum {
    ZLANE_OK = 0,
    ZLANE_NOT_ZSTANDARD = 1,
    ZLANE_TRUNCATED = 2,
    ZLANE_CORRUPT = 3,
    ZLANE_CHECKSUM_MISMATCH = 4,
    ZLANE_OUTPUT_TOO_SMALL = 5,
    ZLANE_DICTIONARY_NEEDED = 6,
    ZLANE_WINDOW_TOO_LARGE = 7,
    ZLANE_SCRATCH_TOO_SMALL = 8,
    ZLANE_UNREADABLE = 9,
    ZLANE_NOT_LISTED = 10,
    ZLANE_UNFINISHED = 11,
    ZLANE_INVALID_ARGUMENT = 64,
    ZLANE_DEVICE_UNAVAILABLE = 65,
    ZLANE_OUT_OF_MEMORY = 66,
    ZLANE_DEVICE_LOST = 67,
    ZLANE_DEVICE_ERROR = 68,
    ZLANE_CANCELLED = 69
};

ZLANE_C_API const char* zlane_code_name(zlane_code code);

/// The message of this thread's last failure, until its next.
ZLANE_C_API const char* zlane_last_error(void);

// memory.hpp

typedef uint64_t zlane_address;

typedef struct zlane_span {
    zlane_address address;
    uint64_t size;
    uint64_t buffer;
    uint64_t offset;
} zlane_span;

ZLANE_C_API zlane_span zlane_subspan(zlane_span span, uint64_t skip, uint64_t bytes);

typedef struct zlane_extents {
    const zlane_span* inputs;
    size_t input_count;
    const zlane_span* outputs;
    size_t output_count;
} zlane_extents;

typedef struct zlane_count {
    uint64_t maximum;
    zlane_address address;
    zlane_address clamped;
} zlane_count;

enum { ZLANE_MEMORY_DEVICE, ZLANE_MEMORY_HOST };

typedef struct zlane_buffer zlane_buffer;

ZLANE_C_API zlane_code zlane_buffer_span(const zlane_buffer* buffer, zlane_span* span);
ZLANE_C_API zlane_code zlane_buffer_data(const zlane_buffer* buffer, void** data);
ZLANE_C_API zlane_code zlane_buffer_truncate(zlane_buffer* buffer, uint64_t bytes);
ZLANE_C_API zlane_code zlane_buffer_mark_shared(zlane_buffer* buffer);
ZLANE_C_API void zlane_buffer_destroy(zlane_buffer* buffer);

// device.hpp

enum { ZLANE_DEVICE_CPU, ZLANE_DEVICE_CUDA, ZLANE_DEVICE_VULKAN, ZLANE_DEVICE_WEBGPU, ZLANE_DEVICE_D3D12 };

enum {
    ZLANE_OPERATION_DECODE = 1,
    ZLANE_OPERATION_SCAN = 2,
    ZLANE_OPERATION_SORT = 4,
    ZLANE_OPERATION_COMPACT = 8,
    ZLANE_OPERATION_FILL = 16,
    ZLANE_OPERATION_ALL = 31
};

/// Its text lasts as long as the handle that it came from.
typedef struct zlane_device_info {
    uint64_t struct_size;
    uint32_t kind;
    uint32_t wave_size;
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    uint32_t software;
    uint32_t operations;  ///< The sum of their ZLANE_OPERATION_ bits.
    const char* id;
    const char* name;
    const char* problem;
    const char* limitation;
    const char* driver;
} zlane_device_info;

typedef struct zlane_device_list zlane_device_list;

ZLANE_C_API zlane_code zlane_list_devices(zlane_device_list** list, size_t* count);
ZLANE_C_API zlane_code zlane_device_list_get(const zlane_device_list* list, size_t index,
                                             zlane_device_info* info);
ZLANE_C_API void zlane_device_list_destroy(zlane_device_list* list);

typedef struct zlane_device_options {
    uint64_t struct_size;
    uint32_t threads;
    uint32_t unused;
} zlane_device_options;
#define ZLANE_DEVICE_OPTIONS_INIT \
    { .struct_size = sizeof(zlane_device_options) }

/// What is made from a device keeps it open, so handles can be destroyed in any order.
typedef struct zlane_device zlane_device;

ZLANE_C_API zlane_code zlane_device_open(const char* id, const zlane_device_options* options,
                                         zlane_device** device);
ZLANE_C_API zlane_code zlane_device_get_info(const zlane_device* device, zlane_device_info* info);
ZLANE_C_API zlane_code zlane_device_allocate(const zlane_device* device, uint64_t bytes, uint32_t memory,
                                             zlane_buffer** buffer);
ZLANE_C_API zlane_code zlane_device_allocate_pooled(const zlane_device* device, uint64_t bytes,
                                                    uint32_t memory, zlane_buffer** buffer);
ZLANE_C_API zlane_code zlane_device_trim_pool(const zlane_device* device, uint64_t* bytes);
ZLANE_C_API zlane_code zlane_device_upload(const zlane_device* device, zlane_span to, const void* from,
                                           size_t bytes);
ZLANE_C_API zlane_code zlane_device_download(const zlane_device* device, void* to, size_t bytes,
                                             zlane_span from);
ZLANE_C_API void zlane_device_destroy(zlane_device* device);

typedef struct zlane_allocated_memory {
    zlane_span span;
    void* data;
    void* handle;
} zlane_allocated_memory;

typedef struct zlane_allocator {
    uint64_t struct_size;
    zlane_code (*allocate)(void* user, uint64_t bytes, uint32_t memory, zlane_allocated_memory* allocated);
    void (*free)(void* user, const zlane_allocated_memory* allocated, uint32_t memory);
    void* user;
} zlane_allocator;
#define ZLANE_ALLOCATOR_INIT \
    { .struct_size = sizeof(zlane_allocator) }

ZLANE_C_API zlane_code zlane_device_set_allocator(const zlane_device* device,
                                                  const zlane_allocator* allocator);

// commands.hpp

enum { ZLANE_TIMING_NONE, ZLANE_TIMING_TOTAL, ZLANE_TIMING_STAGES };

typedef struct zlane_stage_time {
    const char* name;  ///< It lasts until the next call for these commands' stage times.
    double seconds;
} zlane_stage_time;

typedef struct zlane_commands zlane_commands;

ZLANE_C_API zlane_code zlane_commands_create(const zlane_device* device, uint32_t timing,
                                             zlane_commands** commands);
ZLANE_C_API zlane_code zlane_commands_copy(zlane_commands* commands, zlane_span to, zlane_span from);
ZLANE_C_API zlane_code zlane_commands_submit(zlane_commands* commands);
ZLANE_C_API zlane_code zlane_commands_wait(zlane_commands* commands);
ZLANE_C_API zlane_code zlane_commands_run(zlane_commands* commands);
ZLANE_C_API zlane_code zlane_commands_seconds(zlane_commands* commands, double* seconds);
ZLANE_C_API zlane_code zlane_commands_stage_times(zlane_commands* commands, zlane_stage_time* times,
                                                  size_t capacity, size_t* count);
ZLANE_C_API void zlane_commands_destroy(zlane_commands* commands);

#endif
