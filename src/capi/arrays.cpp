// zlane/c/arrays.h.
#include "capi/boundary.hpp"

using namespace zlane;
using namespace zlane::capi;

struct zlane_chunk_batch {
    ChunkBatch value;
};

namespace {

Filter filter_of(const zlane_filter& filter) {
    return {ZLANE_CHOICE(filter.kind, Filter::Kind::fletcher32), filter.element_bytes, filter.block_elements};
}

ChunkFormat format_of(const zlane_chunk_format& format) {
    return {converted(ZLANE_ELEMENTS(format.filters, format.filter_count), filter_of), format.content_bytes};
}

ChunkItem chunk_item_of(const zlane_chunk_item& chunk) {
    return {ZLANE_BYTES(chunk.stored, chunk.stored_size), chunk.input, chunk.output, chunk.skipped_filters};
}

Slice axis_slice_of(const zlane_axis_slice& slice) { return {slice.start, slice.count, slice.step}; }

ChunkSource chunk_source_of(const zlane_chunk_source& source) {
    if (source.path) return path_of(*source.path);
    return ZLANE_BYTES(source.data, source.size);
}

StoredChunk stored_chunk_of(const zlane_stored_chunk& chunk) {
    return {chunk.place, chunk.source, from_c(chunk.range), chunk.skipped_filters};
}

ArrayRead read_of(const zlane_array_read& read) {
    const auto* fill = static_cast<const std::uint8_t*>(read.fill);
    return {converted(ZLANE_ELEMENTS(read.chunk_shape, read.dimensions),
                      [](std::uint64_t length) { return length; }),
            {read.order, read.order + (read.order ? read.dimensions : 0)},
            read.element_bytes,
            read.swap_bytes,
            {fill, fill + (fill ? read.element_bytes : 0)},
            converted(ZLANE_ELEMENTS(read.filters, read.filter_count), filter_of),
            converted(ZLANE_ELEMENTS(read.selection, read.dimensions), axis_slice_of),
            from_c(read.destination),
            converted(ZLANE_ELEMENTS(read.sources, read.source_count), chunk_source_of),
            converted(ZLANE_ELEMENTS(read.chunks, read.chunk_count), stored_chunk_of),
            read.memory_budget};
}

}  // namespace

zlane_code zlane_chunk_format_check(const zlane_chunk_format* format) {
    return guarded([&] { must(check(format_of(ZLANE_GIVEN(format)))); });
}

zlane_code zlane_chunk_batch_create(const zlane_device* device, const zlane_chunk_format* format,
                                    const zlane_chunk_item* chunks, size_t count, zlane_chunk_batch** batch) {
    return guarded([&] {
        auto& batch_out = ZLANE_CLEARED(batch);
        batch_out = new zlane_chunk_batch{
            must(ChunkBatch::create(ZLANE_VALUE(device), format_of(ZLANE_GIVEN(format)),
                                    converted(ZLANE_ELEMENTS(chunks, count), chunk_item_of)))};
    });
}

zlane_code zlane_chunk_batch_record(const zlane_chunk_batch* batch, zlane_commands* commands) {
    return guarded([&] { must(ZLANE_VALUE(batch).record(ZLANE_VALUE(commands))); });
}

zlane_code zlane_chunk_batch_failures(const zlane_chunk_batch* batch, zlane_failures** failures) {
    return guarded([&] {
        auto& failures_out = ZLANE_CLEARED(failures);
        failures_out = new zlane_failures(must(ZLANE_VALUE(batch).failures()));
    });
}

void zlane_chunk_batch_destroy(zlane_chunk_batch* batch) { delete batch; }

zlane_code zlane_selected_chunks(const zlane_axis_slice* slice, uint64_t chunk_length, uint64_t* chunks,
                                 size_t capacity, size_t* count) {
    return guarded([&] {
        ZLANE_GIVEN(count) =
            give_list(ZLANE_ELEMENTS(chunks, capacity),
                      must(selected_chunks(axis_slice_of(ZLANE_GIVEN(slice)), chunk_length)));
    });
}

zlane_code zlane_read_array(const zlane_device* device, const zlane_array_read* read,
                            zlane_should_stop should_stop, void* user, zlane_failures** failures) {
    return guarded([&] {
        auto& failures_out = ZLANE_CLEARED(failures);
        failures_out = new zlane_failures(
            must(read_array(ZLANE_VALUE(device), read_of(ZLANE_GIVEN(read)), stopper_of(should_stop, user))));
    });
}
