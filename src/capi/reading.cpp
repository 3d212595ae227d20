// zlane/c/reading.h.
#include "capi/boundary.hpp"

using namespace zlane;
using namespace zlane::capi;

struct zlane_readable {
    Readable value;
};
struct zlane_frame_list {
    FrameList value;
};
struct zlane_range_reader {
    RangeReader value;
};
struct zlane_stream {
    StreamDecoder value;
};

namespace {

Readable::ReadAt reader_of(zlane_read_at read, void* user) {
    return [=](std::uint64_t position, WritableBytes to) -> Result<std::size_t> {
        std::size_t count = 0;
        const zlane_code code = read(user, position, to.data, to.size, &count);
        if (code != ZLANE_OK) return status_from(code, "read");
        return count;
    };
}

zlane_frame_info describe_frame(const FrameInfo& frame) {
    return {sizeof(zlane_frame_info),
            frame.position,
            frame.size,
            frame.skippable,
            frame.dictionary_id,
            frame.window_bytes,
            frame.content_size.value_or(0),
            frame.content_size.has_value(),
            frame.checksum.has_value(),
            frame.checksum.value_or(0),
            0};
}

zlane_block_info describe_block(const BlockInfo& block) {
    return {block.position, static_cast<std::uint32_t>(block.type), block.size};
}

RangeOptions options_of(const zlane_range_options& options) {
    return {options.memory_budget,
            options.max_window_bytes,
            options.max_output_bytes,
            options.verify_checksums != 0,
            from_c(options.dictionaries),
            ZLANE_CHOICE(options.trailing, Trailing::ignore),
            ZLANE_CHOICE(options.seek_table, SeekTableUse::ignore)};
}

StreamOptions options_of(const zlane_stream_options& options) {
    return {ZLANE_CHOICE(options.output, Memory::host),
            options.memory_budget,
            options.max_window_bytes,
            options.max_output_bytes,
            options.verify_checksums != 0,
            from_c(options.dictionaries),
            ZLANE_CHOICE(options.trailing, Trailing::ignore)};
}

}  // namespace

zlane_code zlane_readable_host(const void* data, size_t size, zlane_readable** readable) {
    return guarded([&] {
        auto& readable_out = ZLANE_CLEARED(readable);
        readable_out = new zlane_readable{Readable::host(ZLANE_BYTES(data, size))};
    });
}

zlane_code zlane_readable_device(const zlane_device* device, zlane_span span, zlane_readable** readable) {
    return guarded([&] {
        auto& readable_out = ZLANE_CLEARED(readable);
        readable_out = new zlane_readable{must(Readable::device(ZLANE_VALUE(device), from_c(span)))};
    });
}

zlane_code zlane_readable_file(const char* path, zlane_readable** readable) {
    return guarded([&] {
        auto& readable_out = ZLANE_CLEARED(readable);
        readable_out = new zlane_readable{must(Readable::file(path_of(ZLANE_GIVEN(path))))};
    });
}

zlane_code zlane_readable_function(zlane_read_at read, void* user, uint64_t size, zlane_readable** readable) {
    return guarded([&] {
        auto& readable_out = ZLANE_CLEARED(readable);
        readable_out =
            new zlane_readable{Readable::function(reader_of(ZLANE_GIVEN(read), user), optional_of(size))};
    });
}

zlane_code zlane_readable_size(const zlane_readable* readable, uint64_t* size) {
    return guarded([&] { ZLANE_GIVEN(size) = ZLANE_VALUE(readable).size().value_or(ZLANE_ABSENT); });
}

zlane_code zlane_readable_read(const zlane_readable* readable, uint64_t position, void* to, size_t capacity,
                               size_t* count) {
    return guarded([&] {
        auto& count_out = ZLANE_GIVEN(count);
        count_out = must(ZLANE_VALUE(readable).read(position, ZLANE_BYTES(to, capacity)));
    });
}

void zlane_readable_destroy(zlane_readable* readable) { delete readable; }

zlane_code zlane_list_frames(const void* item, size_t size, zlane_frame_list** list, size_t* count) {
    return guarded([&] {
        auto& list_out = ZLANE_CLEARED(list);
        auto& count_out = ZLANE_GIVEN(count);
        list_out = new zlane_frame_list{list_frames(ZLANE_BYTES(item, size))};
        count_out = list_out->value.frames.size();
    });
}

zlane_code zlane_read_frames(const zlane_readable* input, uint32_t trailing, zlane_frame_list** list,
                             size_t* count) {
    return guarded([&] {
        auto& list_out = ZLANE_CLEARED(list);
        auto& count_out = ZLANE_GIVEN(count);
        list_out =
            new zlane_frame_list{read_frames(ZLANE_VALUE(input), ZLANE_CHOICE(trailing, Trailing::ignore))};
        count_out = list_out->value.frames.size();
    });
}

zlane_code zlane_frame_list_status(const zlane_frame_list* list) {
    return guarded([&] { must(ZLANE_VALUE(list).status); });
}

zlane_code zlane_frame_list_get(const zlane_frame_list* list, size_t index, zlane_frame_info* info) {
    return guarded([&] { ZLANE_GIVEN(info) = describe_frame(element_at(ZLANE_VALUE(list).frames, index)); });
}

zlane_code zlane_frame_list_blocks(const zlane_frame_list* list, size_t index, zlane_block_info* blocks,
                                   size_t capacity, size_t* count) {
    return guarded([&] {
        ZLANE_GIVEN(count) = give_list(ZLANE_ELEMENTS(blocks, capacity),
                                       element_at(ZLANE_VALUE(list).frames, index).blocks, describe_block);
    });
}

void zlane_frame_list_destroy(zlane_frame_list* list) { delete list; }

zlane_code zlane_read_frame(uint64_t position, uint64_t item_bytes, zlane_fetch_bytes fetch, void* user,
                            zlane_frame_info* info) {
    return guarded([&] {
        auto& info_out = ZLANE_GIVEN(info);
        info_out = describe_frame(
            must(read_frame(position, item_bytes, std::bind_front(&ZLANE_GIVEN(fetch), user))));
    });
}

zlane_code zlane_end_of_frames(const zlane_readable* input, uint64_t* end) {
    return guarded([&] {
        auto& end_out = ZLANE_GIVEN(end);
        end_out = must(end_of_frames(ZLANE_VALUE(input)));
    });
}

zlane_code zlane_range_reader_open(const zlane_device* device, const zlane_readable* input,
                                   const zlane_range_options* options, zlane_range_reader** reader) {
    return guarded([&] {
        auto& reader_out = ZLANE_CLEARED(reader);
        reader_out = new zlane_range_reader{must(
            RangeReader::open(ZLANE_VALUE(device), ZLANE_VALUE(input), options_of(ZLANE_GIVEN(options))))};
    });
}

zlane_code zlane_range_reader_read(zlane_range_reader* reader, uint64_t position, void* to, size_t capacity,
                                   size_t* count) {
    return guarded([&] {
        auto& count_out = ZLANE_GIVEN(count);
        count_out = must(ZLANE_VALUE(reader).read(position, ZLANE_BYTES(to, capacity)));
    });
}

zlane_code zlane_range_reader_read_some(zlane_range_reader* reader, uint64_t position, void* to,
                                        size_t capacity, size_t needed, size_t* count) {
    return guarded([&] {
        auto& count_out = ZLANE_GIVEN(count);
        count_out = must(ZLANE_VALUE(reader).read_some(position, ZLANE_BYTES(to, capacity), needed));
    });
}

zlane_code zlane_range_reader_reach(zlane_range_reader* reader, uint64_t position, uint64_t* reached) {
    return guarded([&] {
        auto& reached_out = ZLANE_GIVEN(reached);
        reached_out = must(ZLANE_VALUE(reader).reach(position));
    });
}

zlane_code zlane_range_reader_has_seek_table(const zlane_range_reader* reader, uint32_t* has) {
    return guarded([&] { ZLANE_GIVEN(has) = ZLANE_VALUE(reader).has_seek_table(); });
}

zlane_code zlane_range_reader_decoded_bytes(const zlane_range_reader* reader, uint64_t* bytes) {
    return guarded([&] { ZLANE_GIVEN(bytes) = ZLANE_VALUE(reader).decoded_bytes(); });
}

void zlane_range_reader_destroy(zlane_range_reader* reader) { delete reader; }

zlane_code zlane_stream_create(const zlane_device* device, const zlane_stream_options* options,
                               zlane_stream** stream) {
    return guarded([&] {
        auto& stream_out = ZLANE_CLEARED(stream);
        stream_out = new zlane_stream{
            must(StreamDecoder::create(ZLANE_VALUE(device), options_of(ZLANE_GIVEN(options))))};
    });
}

zlane_code zlane_stream_write(zlane_stream* stream, const void* input, size_t size, size_t* taken) {
    return guarded([&] {
        auto& taken_out = ZLANE_GIVEN(taken);
        Bytes rest = ZLANE_BYTES(input, size);
        ZLANE_VALUE(stream).write(rest);
        taken_out = size - rest.size;
    });
}

zlane_code zlane_stream_flush(zlane_stream* stream) {
    return guarded([&] { ZLANE_VALUE(stream).flush(); });
}

zlane_code zlane_stream_finish(zlane_stream* stream) {
    return guarded([&] { ZLANE_VALUE(stream).finish(); });
}

zlane_code zlane_stream_read(zlane_stream* stream, zlane_chunk* chunk) {
    return guarded([&] {
        auto& chunk_out = ZLANE_GIVEN(chunk);
        const Chunk next = must(ZLANE_VALUE(stream).read());
        chunk_out = {to_c(next.span), next.data};
    });
}

zlane_code zlane_stream_framed_bytes(const zlane_stream* stream, uint64_t* bytes) {
    return guarded([&] { ZLANE_GIVEN(bytes) = ZLANE_VALUE(stream).framed_bytes(); });
}

zlane_code zlane_stream_done(const zlane_stream* stream, uint32_t* done) {
    return guarded([&] { ZLANE_GIVEN(done) = ZLANE_VALUE(stream).done(); });
}

void zlane_stream_destroy(zlane_stream* stream) { delete stream; }
