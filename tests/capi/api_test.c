// zlane-c-test DEVICE: each part of the C API passes its arguments on, and its results back.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlane/zlane.h>
#include <zstd.h>

static void check(int holds, int line, const char* what) {
    if (holds) return;
    fprintf(stderr, "line %d: %s\nThe last error: %s\n", line, what, zlane_last_error());
    exit(1);
}
#define CHECK(condition) check(condition, __LINE__, #condition)
#define MUST(call) check((call) == ZLANE_OK, __LINE__, #call)
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__})

enum { CONTENT_BYTES = 300000, MEMORY_BYTES = 8 << 20 };
static char content[CONTENT_BYTES], frame[CONTENT_BYTES], found[CONTENT_BYTES];
static size_t frame_bytes;
static zlane_device* device;
static zlane_span unused_memory, scratch;

/// Device memory, with these bytes if there are any.
static zlane_span place(const void* bytes, size_t size) {
    const zlane_span span = zlane_subspan(unused_memory, 0, size);
    unused_memory = zlane_subspan(unused_memory, (size + 15) / 16 * 16, UINT64_MAX);
    CHECK(span.size == size);
    if (bytes) MUST(zlane_device_upload(device, span, bytes, size));
    return span;
}

static int holds(zlane_span span, const void* bytes, size_t size) {
    MUST(zlane_device_download(device, found, size, span));
    return memcmp(found, bytes, size) == 0;
}

static zlane_commands* start(void) {
    zlane_commands* commands = NULL;
    MUST(zlane_commands_create(device, ZLANE_TIMING_STAGES, &commands));
    return commands;
}

static void run(zlane_commands* commands, const char* first_stage) {
    zlane_stage_time stage = {0};
    size_t stages = 0;
    double seconds = -1;
    MUST(zlane_commands_submit(commands));
    MUST(zlane_commands_wait(commands));
    MUST(zlane_commands_seconds(commands, &seconds));
    MUST(zlane_commands_stage_times(commands, &stage, 1, &stages));
    CHECK(stages != 0 && seconds >= stage.seconds && (!first_stage || strcmp(stage.name, first_stage) == 0));
    zlane_commands_destroy(commands);
}

static void test_one_call(void) {
    zlane_decompress_options options = ZLANE_DECOMPRESS_OPTIONS_INIT;
    const zlane_dictionary_source source = {"words", 5, ZLANE_DICTIONARY_RAW, 0};
    zlane_dictionaries* dictionaries = NULL;
    uint32_t id = 9;
    size_t size = 0;
    MUST(zlane_dictionaries_create(device, &source, 1, &dictionaries));
    MUST(zlane_dictionaries_ids(dictionaries, &id, 1, &size));
    CHECK(size == 1 && id == 0);
    options.dictionaries = dictionaries;
    options.trailing = ZLANE_TRAILING_IGNORE;

    zlane_content* decoded = NULL;
    const void* data = NULL;
    MUST(zlane_decompress(device, frame, frame_bytes + 9, &options, &decoded));
    MUST(zlane_content_get(decoded, &data, &size));
    CHECK(size == CONTENT_BYTES && memcmp(data, content, size) == 0);
    zlane_content_destroy(decoded);

    uint64_t written = 0;
    MUST(zlane_decompress_into(device, found, sizeof found, frame, frame_bytes, &options, &written));
    CHECK(written == CONTENT_BYTES);
    zlane_buffer* buffer = NULL;
    options.max_output_bytes = 0;
    CHECK(zlane_decompress_to_buffer(device, frame, frame_bytes, &options, &buffer) ==
          ZLANE_OUTPUT_TOO_SMALL);
    CHECK(!buffer && strstr(zlane_last_error(), "bytes"));
    zlane_dictionaries_destroy(dictionaries);
}

static void test_recorded(void) {
    const zlane_span input = place(frame, frame_bytes), output = place(NULL, CONTENT_BYTES);
    const zlane_span result = place(NULL, sizeof(zlane_item_result));
    const zlane_item item = {input.address, input.size, output.address, output.size};
    const zlane_decode_options options = ZLANE_DECODE_OPTIONS_INIT;
    zlane_decode_slice slice = ZLANE_DECODE_SLICE_INIT;
    slice.item = place(&item, sizeof item).address;
    slice.result = result.address;
    slice.state = place(NULL, ZLANE_SLICE_STATE_BYTES).address;
    slice.first = slice.blocks = 1;
    uint64_t bytes = 0;
    MUST(zlane_slice_prepare(device));
    MUST(zlane_slice_scratch_bytes(device, &slice, &bytes));
    zlane_commands* commands = start();
    MUST(zlane_slice_record(commands, &slice, zlane_subspan(scratch, 0, bytes), &options));
    run(commands, NULL);
    zlane_item_result outcome = {0};
    MUST(zlane_device_download(device, &outcome, sizeof outcome, result));
    CHECK(zlane_item_result_status(&outcome) == ZLANE_UNFINISHED && outcome.size == 128 << 10);

    zlane_limits limits = ZLANE_LIMITS_INIT, own = ZLANE_LIMITS_INIT;
    limits.scratch_budget = 2 << 20;
    MUST(zlane_measure(frame, frame_bytes, &own));
    MUST(zlane_limits_add(&limits, &own));
    MUST(zlane_limits_enlarge(&limits, &(zlane_item_result){ZLANE_SCRATCH_TOO_SMALL, 7, 0, 0}));
    CHECK(own.blocks == 3 && limits.blocks == 7 && limits.output_bytes == CONTENT_BYTES);
    MUST(zlane_decode_prepare(device, &options));
    MUST(zlane_decode_scratch_bytes(device, &limits, &bytes));
    CHECK(bytes <= 2 << 20);
    const zlane_extents extents = {&input, 1, &output, 1};
    const zlane_batch batch = {sizeof batch, slice.item, result.address, {1, 0, 0}, &extents};
    commands = start();
    MUST(zlane_decode_record(commands, &batch, &limits, zlane_subspan(scratch, 0, bytes), &options));
    run(commands, NULL);
    CHECK(holds(output, content, CONTENT_BYTES));
}

static zlane_code read_frame_at(void* user, uint64_t position, void* to, size_t capacity, size_t* count) {
    *count = capacity < frame_bytes - position ? capacity : (size_t)(frame_bytes - position);
    memcpy(to, frame + position, *count);
    return *(const zlane_code*)user;
}

static const void* fetch_from(void* user, uint64_t position, size_t bytes) {
    return position + bytes <= frame_bytes ? (const char*)user + position : NULL;
}

static void test_reading(void) {
    zlane_frame_list* list = NULL;
    zlane_frame_info info = {.struct_size = sizeof info};
    zlane_block_info block = {0};
    size_t count = 0;
    MUST(zlane_list_frames(frame, frame_bytes + 9, &list, &count));
    CHECK(count == 1 && zlane_frame_list_status(list) == ZLANE_NOT_ZSTANDARD);
    CHECK(zlane_frame_list_get(list, 1, &info) == ZLANE_INVALID_ARGUMENT);
    MUST(zlane_frame_list_blocks(list, 0, &block, 1, &count));
    CHECK(count == 3 && block.type == ZLANE_BLOCK_COMPRESSED);
    zlane_frame_list_destroy(list);
    MUST(zlane_read_frame(0, frame_bytes, fetch_from, frame, &info));
    CHECK(info.size == frame_bytes && info.has_content_size && info.content_size == CONTENT_BYTES &&
          !info.has_checksum);

    zlane_code answer = ZLANE_OK;
    zlane_readable* input = NULL;
    zlane_range_reader* reader = NULL;
    uint64_t end = 0;
    MUST(zlane_readable_function(read_frame_at, &answer, frame_bytes, &input));
    MUST(zlane_end_of_frames(input, &end));
    CHECK(end == frame_bytes);
    MUST(zlane_range_reader_open(device, input, &(zlane_range_options)ZLANE_RANGE_OPTIONS_INIT, &reader));
    MUST(zlane_range_reader_read(reader, CONTENT_BYTES - 50, found, 99, &count));
    CHECK(count == 50 && memcmp(found, content + CONTENT_BYTES - 50, 50) == 0);
    MUST(zlane_range_reader_reach(reader, UINT64_MAX, &end));
    CHECK(end == CONTENT_BYTES);
    zlane_range_reader_destroy(reader);
    answer = ZLANE_UNREADABLE;
    CHECK(zlane_readable_read(input, 0, found, 9, &count) == ZLANE_UNREADABLE);
    zlane_readable_destroy(input);

    zlane_stream* stream = NULL;
    size_t decoded = 0, used = 0;
    MUST(zlane_stream_create(device, &(zlane_stream_options)ZLANE_STREAM_OPTIONS_INIT, &stream));
    for (uint32_t done = 0; !done;) {
        zlane_chunk chunk;
        MUST(zlane_stream_write(stream, frame + used, frame_bytes - used, &count));
        used += count;
        if (used == frame_bytes) MUST(zlane_stream_finish(stream));
        MUST(zlane_stream_read(stream, &chunk));
        CHECK(chunk.span.size == 0 || memcmp(chunk.data, content + decoded, chunk.span.size) == 0);
        decoded += chunk.span.size;
        MUST(zlane_stream_done(stream, &done));
    }
    CHECK(decoded == CONTENT_BYTES);
    zlane_stream_destroy(stream);
}

static zlane_code count_call(void* calls) {
    ++*(int*)calls;
    return ZLANE_OK;
}

static void test_loader(void) {
    const zlane_source sources[] = {zlane_source_file("/absent/\xc3\xa9"),
                                    zlane_source_host(frame, frame_bytes)};
    int calls = 0;
    zlane_load load = ZLANE_LOAD_INIT;
    load.sources = sources;
    load.source_count = 2;
    load.destination =
        (zlane_destination){.kind = ZLANE_DESTINATION_DEVICE, .span = place(NULL, CONTENT_BYTES)};
    load.wait_for = count_call;
    load.user = &calls;
    zlane_loader* loader = NULL;
    zlane_ticket* ticket = NULL;
    zlane_loaded* loaded = NULL;
    uint32_t done = 0;
    MUST(zlane_loader_create(device, &(zlane_loader_options)ZLANE_LOADER_OPTIONS_INIT, &loader));
    MUST(zlane_loader_submit(loader, &load, &ticket));
    MUST(zlane_ticket_wait(ticket, UINT64_MAX, &done));
    MUST(zlane_ticket_take(ticket, &loaded));
    CHECK(done && calls == 1 && zlane_loaded_status(loaded) == ZLANE_UNREADABLE);
    zlane_loaded_info info = {.struct_size = sizeof info};
    zlane_failure failure = {.struct_size = sizeof failure};
    MUST(zlane_loaded_get_info(loaded, &info));
    MUST(zlane_failures_get(info.failures, 0, &failure));
    CHECK(failure.item == 0 && failure.system_error != 0 && strcmp(failure.file, sources[0].path) == 0);
    CHECK(info.item_count == 2 && info.sizes[1] == CONTENT_BYTES &&
          holds(load.destination.span, content, CONTENT_BYTES));
    zlane_loaded_destroy(loaded);
    zlane_ticket_destroy(ticket);
    zlane_loader_destroy(loader);
}

static void test_assets(void) {
    zlane_asset_loader* loader = NULL;
    zlane_asset asset = ZLANE_ASSET_INIT;
    asset.source = zlane_source_host(frame, frame_bytes);
    asset.destination = place(NULL, CONTENT_BYTES);
    asset.shuffle = ZLANE_SHUFFLE_BC3;
    const zlane_frame_budget budget = {sizeof budget, 1, 1};
    uint64_t id = 0;
    MUST(zlane_asset_loader_create(device, &(zlane_asset_loader_options)ZLANE_ASSET_LOADER_OPTIONS_INIT,
                                   &loader));
    MUST(zlane_asset_loader_submit(loader, &asset, &id));
    MUST(zlane_asset_loader_wait_for_reading(loader));
    const zlane_finished_asset* finished = NULL;
    zlane_asset_work work = {0};
    for (size_t count = 0; count == 0;) {
        zlane_commands* commands = start();
        MUST(zlane_asset_loader_record(loader, commands, &budget, &work));
        run(commands, NULL);
        MUST(zlane_asset_loader_finish(loader, &work, 0, &finished, &count));
    }
    CHECK(work.number == 3 && finished->id == id && finished->code == ZLANE_OK &&
          finished->size == CONTENT_BYTES);
    zlane_asset_loader_destroy(loader);

    static char shuffled[CONTENT_BYTES];
    MUST(zlane_device_download(device, found, CONTENT_BYTES, asset.destination));
    MUST(zlane_shuffle_texture(ZLANE_SHUFFLE_BC3, shuffled, found, CONTENT_BYTES));
    CHECK(memcmp(shuffled, content, CONTENT_BYTES) == 0);
}

static void test_arrays(void) {
    const zlane_filter filter = {ZLANE_FILTER_ZSTD, 1, 0};
    const zlane_chunk_format format = {sizeof format, &filter, 1, CONTENT_BYTES};
    const zlane_span output = place(NULL, CONTENT_BYTES);
    const zlane_chunk_item chunk = {frame,          frame_bytes, place(frame, frame_bytes).address,
                                    output.address, 0,           0};
    zlane_chunk_batch* batch = NULL;
    zlane_failures* failures = NULL;
    size_t count = 9;
    MUST(zlane_chunk_format_check(&format));
    MUST(zlane_chunk_batch_create(device, &format, &chunk, 1, &batch));
    zlane_commands* commands = start();
    MUST(zlane_chunk_batch_record(batch, commands));
    run(commands, NULL);
    MUST(zlane_chunk_batch_failures(batch, &failures));
    MUST(zlane_failures_count(failures, &count));
    CHECK(count == 0 && holds(output, content, CONTENT_BYTES));
    zlane_failures_destroy(failures);
    zlane_chunk_batch_destroy(batch);

    const uint64_t length = CONTENT_BYTES;
    const zlane_axis_slice selection = {CONTENT_BYTES - 3, 3, 2};
    const zlane_chunk_source source = {NULL, frame, frame_bytes};
    const zlane_stored_chunk stored[] = {{0, 0, {0, UINT64_MAX}, 0}, {1, ZLANE_ABSENT, {0, 0}, 0}};
    const zlane_array_read read = {sizeof read, 1, &length,        NULL,    &selection, 1,      1, "!",
                                   &filter,     1, place(NULL, 3), &source, 1,          stored, 2, 0};
    MUST(zlane_selected_chunks(&selection, length, NULL, 0, &count));
    MUST(zlane_read_array(device, &read, NULL, NULL, &failures));
    CHECK(count == 2 && holds(read.destination, (char[]){content[length - 3], content[length - 1], '!'}, 3));
    zlane_failures_destroy(failures);
}

/// Compacts, sorts, finds runs, scans, reduces and writes arguments, each from what the last has left.
static void test_chain(void) {
    const zlane_span keys = place(WORDS(5, 9, 2, 7, 5)), kept = place(NULL, 16), word = place(NULL, 4);
    const zlane_span order = place(NULL, 16), lengths = place(NULL, 12), total = place(NULL, 4),
                     draw = place(NULL, 20);
    const zlane_count count = {4, word.address, 0};
    zlane_compact compact = ZLANE_COMPACT_INIT;
    compact.flags = place("\1\0\1\1\1", 5).address;
    compact.items = keys.address;
    compact.output = kept.address;
    compact.count.maximum = 5;
    compact.kept = word.address;
    zlane_sort sort = ZLANE_SORT_INIT;
    sort.keys = sort.sorted_keys = kept.address;
    sort.count = count;
    sort.descending = sort.indices = 1;
    sort.value_bytes = 4;
    sort.sorted_values = order.address;
    zlane_runs runs = ZLANE_RUNS_INIT;
    runs.keys = kept.address;
    runs.count = count;
    runs.lengths = lengths.address;
    const zlane_scan scan = {sizeof scan, lengths.address, lengths.address, {3, 0, 0}, 0, ZLANE_U32, 1,
                             0,           ZLANE_SUM};
    const zlane_reduce reduce = {sizeof reduce, kept.address, total.address, count, ZLANE_U32, ZLANE_MIN};
    const zlane_draw_arguments arguments = {sizeof arguments, draw.address, count, 6, 1, 1, 7, 8, 9};

    zlane_commands* commands = start();
    MUST(zlane_compact_record(commands, &compact, scratch));
    MUST(zlane_sort_record(commands, &sort, scratch));
    MUST(zlane_runs_record(commands, &runs, scratch));
    MUST(zlane_scan_record(commands, &scan, scratch));
    MUST(zlane_reduce_record(commands, &reduce, scratch));
    MUST(zlane_draw_arguments_record(commands, &arguments));
    run(commands, "compact");
    CHECK(holds(kept, WORDS(7, 5, 5, 2)) && holds(order, WORDS(2, 0, 3, 1)) &&
          holds(lengths, WORDS(0, 1, 3)));
    CHECK(holds(total, WORDS(2)) && holds(draw, WORDS(6, 4, 7, 8, 9)));
    MUST(zlane_dispatch_arguments_run(device, &(zlane_dispatch_arguments){sizeof(zlane_dispatch_arguments),
                                                                          draw.address, count, 3, 5, 6, 0}));
    CHECK(holds(draw, WORDS(2, 5, 6)));
}

static void test_moving_bytes(void) {
    const zlane_span planes = place("acbd", 4), woven = place(NULL, 4), spread = place(NULL, 8);
    const zlane_fill fill = {sizeof fill, spread, '.' | '-' << 8, 2, 0, {0, 0, 0}, {8, 0, 0}};
    const zlane_shuffled_item item = {planes.address, woven.address, 4};
    zlane_unshuffle unshuffle = ZLANE_UNSHUFFLE_INIT;
    unshuffle.items = place(&item, sizeof item).address;
    unshuffle.count.maximum = 1;
    unshuffle.element_bytes = 2;
    zlane_copy_boxes boxes = ZLANE_COPY_BOXES_INIT;
    boxes.boxes = place(&(zlane_box){woven.address, spread.address}, sizeof(zlane_box)).address;
    boxes.axes = place(&(zlane_box_axis){2, 2, 4}, sizeof(zlane_box_axis)).address;
    boxes.count.maximum = 1;
    boxes.element_bytes = boxes.swap_bytes = 2;
    MUST(zlane_fill_run(device, &fill));
    zlane_commands* commands = start();
    MUST(zlane_unshuffle_record(commands, &unshuffle));
    MUST(zlane_copy_boxes_record(commands, &boxes));
    run(commands, "unshuffle");
    CHECK(holds(spread, "ba.-dc.-", 8));
}

static void test_on_host(void) {
    uint32_t keys[] = {3, 1, 3}, values[] = {0, 0, 0}, most = 0;
    zlane_run runs[2] = {{0, 0}, {0, 0}};
    zlane_sort sort = ZLANE_SORT_INIT;
    zlane_reduce reduce = ZLANE_REDUCE_INIT;
    size_t count = 0;
    MUST(zlane_argsort_host(device, &sort, keys, sizeof keys, values, 3, &count));
    sort.value_bytes = 4;
    MUST(zlane_sort_host(device, &sort, keys, sizeof keys, values, sizeof values));
    CHECK(count == 3 && memcmp(values, WORDS(0, 1, 2)) == 0);
    MUST(zlane_runs_host(device, &(zlane_runs)ZLANE_RUNS_INIT, keys, sizeof keys, runs, 2, &count));
    CHECK(count == 2 && runs[1].start == 1 && runs[1].length == 2);
    MUST(zlane_scan_host(device, &(zlane_scan)ZLANE_SCAN_INIT, keys, sizeof keys));
    MUST(zlane_compact_host(device, &(zlane_compact)ZLANE_COMPACT_INIT, keys, sizeof keys, "\0\1\1", 3,
                            &count));
    MUST(zlane_reduce_host(device, &reduce, keys, count * 4, &most, sizeof most));
    CHECK(most == 4 + 7);
    reduce.op = 3;
    CHECK(zlane_reduce_prepare(device, &reduce) == ZLANE_INVALID_ARGUMENT &&
          strstr(zlane_last_error(), "op is 3"));
}

static zlane_code refuse_memory(void* user, uint64_t bytes, uint32_t memory,
                                zlane_allocated_memory* allocated) {
    *(uint64_t*)user = bytes + memory + allocated->span.size;
    return ZLANE_OUT_OF_MEMORY;
}

static void never_free(void* user, const zlane_allocated_memory* allocated, uint32_t memory) {
    (void)user, (void)allocated, (void)memory;
    abort();
}

static void test_devices(const char* id) {
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", ZLANE_VERSION_MAJOR, ZLANE_VERSION_MINOR,
             ZLANE_VERSION_PATCH);
    CHECK(strcmp(zlane_version(), version) == 0 &&
          strcmp(zlane_code_name(ZLANE_CANCELLED), "cancelled") == 0);
    zlane_device_info info = {.struct_size = sizeof info};
    MUST(zlane_device_get_info(device, &info));
    CHECK(strncmp(info.id, id, strlen(id)) == 0 && info.operations == ZLANE_OPERATION_ALL);

    uint64_t asked = 0;
    zlane_buffer* buffer = NULL;
    MUST(zlane_device_set_allocator(
        device, &(zlane_allocator){sizeof(zlane_allocator), refuse_memory, never_free, &asked}));
    CHECK(zlane_device_allocate(device, 20, ZLANE_MEMORY_HOST, &buffer) == ZLANE_OUT_OF_MEMORY &&
          asked == 33);
}

int main(int argc, char** argv) {
    CHECK(argc == 2);
    if (zlane_device_open(argv[1], &(zlane_device_options)ZLANE_DEVICE_OPTIONS_INIT, &device) != ZLANE_OK) {
        const char* required = getenv("ZLANE_TEST_REQUIRE");
        printf("Skipped: %s\n", zlane_last_error());
        return required && strstr(required, argv[1]) ? 1 : 77;
    }
    for (size_t i = 0; i < CONTENT_BYTES; ++i) content[i] = (char)('a' + i * i % 1009 % 26 + i / 20000);
    frame_bytes = ZSTD_compress(frame, sizeof frame, content, sizeof content, 1);
    zlane_buffer* memory = NULL;
    MUST(zlane_device_allocate(device, MEMORY_BYTES, ZLANE_MEMORY_DEVICE, &memory));
    MUST(zlane_buffer_span(memory, &unused_memory));
    scratch = place(NULL, MEMORY_BYTES / 2);

    test_one_call();
    test_recorded();
    test_reading();
    test_loader();
    test_assets();
    test_arrays();
    test_chain();
    test_moving_bytes();
    test_on_host();
    test_devices(argv[1]);
    zlane_device_destroy(device);
    zlane_buffer_destroy(memory);
    return 0;
}
