// zlane/c/decoding.h.
#include "capi/boundary.hpp"

using namespace zlane;
using namespace zlane::capi;

struct zlane_content {
    std::vector<std::uint8_t> value;
};

namespace {

static_assert(sizeof(zlane_item) == sizeof(Item) && sizeof(zlane_item_result) == sizeof(ItemResult));
static_assert(ZLANE_SLICE_STATE_BYTES == slice_state_bytes && ZLANE_MAX_SLICE_BLOCKS == max_slice_blocks);

DictionarySource dictionary_of(const zlane_dictionary_source& source) {
    return {ZLANE_BYTES(source.data, source.size), ZLANE_CHOICE(source.format, DictionaryFormat::raw)};
}

DecompressOptions options_of(const zlane_decompress_options& options) {
    return {options.verify_checksums != 0, options.max_output_bytes, from_c(options.dictionaries),
            ZLANE_CHOICE(options.trailing, Trailing::ignore)};
}

DecodeOptions options_of(const zlane_decode_options& options) {
    return {options.verify_checksums != 0, from_c(options.dictionaries)};
}

ItemResult result_of(const zlane_item_result& result) {
    return {Code(result.status), result.detail, result.size, result.position};
}

Limits limits_of(const zlane_limits& limits) {
    return {limits.items,
            limits.input_bytes,
            limits.output_bytes,
            optional_of(limits.blocks),
            optional_of(limits.sequences),
            optional_of(limits.literals),
            optional_of(limits.largest_output),
            optional_of(limits.scratch_budget)};
}

zlane_limits describe_limits(const Limits& limits) {
    return {sizeof(zlane_limits),
            limits.items,
            limits.input_bytes,
            limits.output_bytes,
            limits.blocks.value_or(ZLANE_ABSENT),
            limits.sequences.value_or(ZLANE_ABSENT),
            limits.literals.value_or(ZLANE_ABSENT),
            limits.largest_output.value_or(ZLANE_ABSENT),
            limits.scratch_budget.value_or(ZLANE_ABSENT)};
}

DecodeSlice slice_of(const zlane_decode_slice& slice, const Extents* extents) {
    return {slice.item,       slice.result, slice.state,
            slice.first != 0, slice.blocks, optional_of(slice.scratch_budget),
            extents};
}

}  // namespace

zlane_code zlane_dictionaries_create(const zlane_device* device, const zlane_dictionary_source* sources,
                                     size_t count, zlane_dictionaries** dictionaries) {
    return guarded([&] {
        auto& dictionaries_out = ZLANE_CLEARED(dictionaries);
        dictionaries_out = new zlane_dictionaries{must(Dictionaries::create(
            ZLANE_VALUE(device), converted(ZLANE_ELEMENTS(sources, count), dictionary_of)))};
    });
}

zlane_code zlane_dictionaries_ids(const zlane_dictionaries* dictionaries, uint32_t* ids, size_t capacity,
                                  size_t* count) {
    return guarded([&] {
        ZLANE_GIVEN(count) = give_list(ZLANE_ELEMENTS(ids, capacity), ZLANE_VALUE(dictionaries).ids());
    });
}

void zlane_dictionaries_destroy(zlane_dictionaries* dictionaries) { delete dictionaries; }

zlane_code zlane_content_get(const zlane_content* content, const void** data, size_t* size) {
    return guarded([&] {
        ZLANE_GIVEN(data) = ZLANE_VALUE(content).data();
        ZLANE_GIVEN(size) = content->value.size();
    });
}

void zlane_content_destroy(zlane_content* content) { delete content; }

zlane_code zlane_decompress(const zlane_device* device, const void* input, size_t input_size,
                            const zlane_decompress_options* options, zlane_content** content) {
    return guarded([&] {
        auto& content_out = ZLANE_CLEARED(content);
        content_out = new zlane_content{must(decompress(ZLANE_VALUE(device), ZLANE_BYTES(input, input_size),
                                                        options_of(ZLANE_GIVEN(options))))};
    });
}

zlane_code zlane_decompress_to_buffer(const zlane_device* device, const void* input, size_t input_size,
                                      const zlane_decompress_options* options, zlane_buffer** content) {
    return guarded([&] {
        auto& content_out = ZLANE_CLEARED(content);
        content_out = new zlane_buffer{must(decompress_to_buffer(
            ZLANE_VALUE(device), ZLANE_BYTES(input, input_size), options_of(ZLANE_GIVEN(options))))};
    });
}

zlane_code zlane_decompress_into(const zlane_device* device, void* output, size_t capacity, const void* input,
                                 size_t input_size, const zlane_decompress_options* options, uint64_t* size) {
    return guarded([&] {
        auto& size_out = ZLANE_GIVEN(size);
        size_out = must(decompress_into(ZLANE_VALUE(device), ZLANE_BYTES(output, capacity),
                                        ZLANE_BYTES(input, input_size), options_of(ZLANE_GIVEN(options))));
    });
}

zlane_code zlane_item_result_status(const zlane_item_result* result) {
    return guarded([&] { must(to_status(result_of(ZLANE_GIVEN(result)))); });
}

zlane_code zlane_measure(const void* item, size_t size, zlane_limits* limits) {
    return guarded([&] { ZLANE_GIVEN(limits) = describe_limits(measure(ZLANE_BYTES(item, size))); });
}

zlane_code zlane_limits_add(zlane_limits* limits, const zlane_limits* more) {
    return guarded(
        [&] { *limits = describe_limits(limits_of(ZLANE_GIVEN(limits)) + limits_of(ZLANE_GIVEN(more))); });
}

zlane_code zlane_limits_enlarge(zlane_limits* limits, const zlane_item_result* refused) {
    return guarded([&] {
        *limits = describe_limits(enlarge(limits_of(ZLANE_GIVEN(limits)), result_of(ZLANE_GIVEN(refused))));
    });
}

zlane_code zlane_decode_prepare(const zlane_device* device, const zlane_decode_options* options) {
    return guarded([&] { must(prepare_decode(ZLANE_VALUE(device), options_of(ZLANE_GIVEN(options)))); });
}

zlane_code zlane_decode_scratch_bytes(const zlane_device* device, const zlane_limits* limits,
                                      uint64_t* bytes) {
    return guarded([&] {
        ZLANE_GIVEN(bytes) = must(decode_scratch_bytes(ZLANE_VALUE(device), limits_of(ZLANE_GIVEN(limits))));
    });
}

zlane_code zlane_decode_record(zlane_commands* commands, const zlane_batch* batch, const zlane_limits* limits,
                               zlane_span scratch, const zlane_decode_options* options) {
    return guarded([&] {
        const HeldExtents extents(ZLANE_GIVEN(batch).extents);
        must(decode(ZLANE_VALUE(commands),
                    {batch->items, batch->results, from_c(batch->count), extents.get()},
                    limits_of(ZLANE_GIVEN(limits)), from_c(scratch), options_of(ZLANE_GIVEN(options))));
    });
}

zlane_code zlane_slice_prepare(const zlane_device* device) {
    return guarded([&] { must(prepare_slices(ZLANE_VALUE(device))); });
}

zlane_code zlane_slice_scratch_bytes(const zlane_device* device, const zlane_decode_slice* slice,
                                     uint64_t* bytes) {
    return guarded([&] {
        ZLANE_GIVEN(bytes) =
            must(slice_scratch_bytes(ZLANE_VALUE(device), slice_of(ZLANE_GIVEN(slice), nullptr)));
    });
}

zlane_code zlane_slice_record(zlane_commands* commands, const zlane_decode_slice* slice, zlane_span scratch,
                              const zlane_decode_options* options) {
    return guarded([&] {
        const HeldExtents extents(ZLANE_GIVEN(slice).extents);
        must(decode_slice(ZLANE_VALUE(commands), slice_of(*slice, extents.get()), from_c(scratch),
                          options_of(ZLANE_GIVEN(options))));
    });
}
