// Input that is read a part at a time: its frames, ranges of its content, and streams. zlane.h has the rules.
#ifndef ZLANE_C_READING_H
#define ZLANE_C_READING_H

#include "zlane/c/decoding.h"

// readable.hpp

typedef struct zlane_readable zlane_readable;

typedef zlane_code (*zlane_read_at)(void* user, uint64_t position, void* to, size_t capacity, size_t* count);

ZLANE_C_API zlane_code zlane_readable_host(const void* data, size_t size, zlane_readable** readable);
ZLANE_C_API zlane_code zlane_readable_device(const zlane_device* device, zlane_span span,
                                             zlane_readable** readable);
ZLANE_C_API zlane_code zlane_readable_file(const char* path, zlane_readable** readable);
/// `user` may be null. `size` is ZLANE_ABSENT for a pipe, here and in `zlane_readable_size`.
ZLANE_C_API zlane_code zlane_readable_function(zlane_read_at read, void* user, uint64_t size,
                                               zlane_readable** readable);
ZLANE_C_API zlane_code zlane_readable_size(const zlane_readable* readable, uint64_t* size);
ZLANE_C_API zlane_code zlane_readable_read(const zlane_readable* readable, uint64_t position, void* to,
                                           size_t capacity, size_t* count);
ZLANE_C_API void zlane_readable_destroy(zlane_readable* readable);

// frames.hpp

enum { ZLANE_BLOCK_RAW, ZLANE_BLOCK_RLE, ZLANE_BLOCK_COMPRESSED };

typedef struct zlane_block_info {
    uint64_t position;
    uint32_t type;
    uint32_t size;
} zlane_block_info;

typedef struct zlane_frame_info {
    uint64_t struct_size;
    uint64_t position;
    uint64_t size;
    uint32_t skippable;
    uint32_t dictionary_id;
    uint64_t window_bytes;
    uint64_t content_size;
    uint32_t has_content_size;
    uint32_t has_checksum;
    uint32_t checksum;
    uint32_t unused;
} zlane_frame_info;

typedef struct zlane_frame_list zlane_frame_list;

/// These two succeed on damaged input too: the verdict is `zlane_frame_list_status`.
ZLANE_C_API zlane_code zlane_list_frames(const void* item, size_t size, zlane_frame_list** list,
                                         size_t* count);
ZLANE_C_API zlane_code zlane_read_frames(const zlane_readable* input, uint32_t trailing,
                                         zlane_frame_list** list, size_t* count);
ZLANE_C_API zlane_code zlane_frame_list_status(const zlane_frame_list* list);
ZLANE_C_API zlane_code zlane_frame_list_get(const zlane_frame_list* list, size_t index,
                                            zlane_frame_info* info);
ZLANE_C_API zlane_code zlane_frame_list_blocks(const zlane_frame_list* list, size_t index,
                                               zlane_block_info* blocks, size_t capacity, size_t* count);
ZLANE_C_API void zlane_frame_list_destroy(zlane_frame_list* list);

typedef const void* (*zlane_fetch_bytes)(void* user, uint64_t position, size_t bytes);

/// `user` may be null.
ZLANE_C_API zlane_code zlane_read_frame(uint64_t position, uint64_t item_bytes, zlane_fetch_bytes fetch,
                                        void* user, zlane_frame_info* info);
ZLANE_C_API zlane_code zlane_end_of_frames(const zlane_readable* input, uint64_t* end);

// range_reader.hpp

enum { ZLANE_SEEK_TABLE_CHECK, ZLANE_SEEK_TABLE_TRUST, ZLANE_SEEK_TABLE_IGNORE };

typedef struct zlane_range_options {
    uint64_t struct_size;
    uint64_t memory_budget;
    uint64_t max_window_bytes;
    uint64_t max_output_bytes;
    uint32_t verify_checksums;
    uint32_t trailing;
    uint32_t seek_table;
    uint32_t unused;
    const zlane_dictionaries* dictionaries;
} zlane_range_options;
#define ZLANE_RANGE_OPTIONS_INIT                                                           \
    {                                                                                      \
        .struct_size = sizeof(zlane_range_options), .max_window_bytes = UINT64_C(1) << 31, \
        .max_output_bytes = UINT64_MAX, .verify_checksums = 1                              \
    }

typedef struct zlane_range_reader zlane_range_reader;

ZLANE_C_API zlane_code zlane_range_reader_open(const zlane_device* device, const zlane_readable* input,
                                               const zlane_range_options* options,
                                               zlane_range_reader** reader);
ZLANE_C_API zlane_code zlane_range_reader_read(zlane_range_reader* reader, uint64_t position, void* to,
                                               size_t capacity, size_t* count);
ZLANE_C_API zlane_code zlane_range_reader_read_some(zlane_range_reader* reader, uint64_t position, void* to,
                                                    size_t capacity, size_t needed, size_t* count);
/// With UINT64_MAX it finds the content's size.
ZLANE_C_API zlane_code zlane_range_reader_reach(zlane_range_reader* reader, uint64_t position,
                                                uint64_t* reached);
ZLANE_C_API zlane_code zlane_range_reader_has_seek_table(const zlane_range_reader* reader, uint32_t* has);
ZLANE_C_API zlane_code zlane_range_reader_decoded_bytes(const zlane_range_reader* reader, uint64_t* bytes);
ZLANE_C_API void zlane_range_reader_destroy(zlane_range_reader* reader);

// stream.hpp

typedef struct zlane_stream_options {
    uint64_t struct_size;
    uint64_t memory_budget;
    uint64_t max_window_bytes;
    uint64_t max_output_bytes;
    uint32_t verify_checksums;
    uint32_t trailing;
    uint32_t output;
    uint32_t unused;
    const zlane_dictionaries* dictionaries;
} zlane_stream_options;
#define ZLANE_STREAM_OPTIONS_INIT                                                           \
    {                                                                                       \
        .struct_size = sizeof(zlane_stream_options), .max_window_bytes = UINT64_C(1) << 31, \
        .max_output_bytes = UINT64_MAX, .verify_checksums = 1, .output = ZLANE_MEMORY_HOST  \
    }

typedef struct zlane_chunk {
    zlane_span span;
    const void* data;
} zlane_chunk;

typedef struct zlane_stream zlane_stream;

ZLANE_C_API zlane_code zlane_stream_create(const zlane_device* device, const zlane_stream_options* options,
                                           zlane_stream** stream);
ZLANE_C_API zlane_code zlane_stream_write(zlane_stream* stream, const void* input, size_t size,
                                          size_t* taken);
ZLANE_C_API zlane_code zlane_stream_flush(zlane_stream* stream);
ZLANE_C_API zlane_code zlane_stream_finish(zlane_stream* stream);
ZLANE_C_API zlane_code zlane_stream_read(zlane_stream* stream, zlane_chunk* chunk);
ZLANE_C_API zlane_code zlane_stream_framed_bytes(const zlane_stream* stream, uint64_t* bytes);
ZLANE_C_API zlane_code zlane_stream_done(const zlane_stream* stream, uint32_t* done);
ZLANE_C_API void zlane_stream_destroy(zlane_stream* stream);

#endif
