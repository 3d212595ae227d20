// zlane/c/primitives.h.
#include "capi/boundary.hpp"

using namespace zlane;
using namespace zlane::capi;

namespace {

static_assert(sizeof(zlane_shuffled_item) == sizeof(ShuffledItem) && sizeof(zlane_box) == sizeof(Box) &&
              sizeof(zlane_box_axis) == sizeof(BoxAxis));

Fill operation_of(const zlane_fill& fill) {
    return {from_c(fill.target), fill.pattern, fill.pattern_bytes, from_c(fill.start), from_c(fill.length)};
}

Scan operation_of(const zlane_scan& scan) {
    return {ZLANE_CHOICE(scan.type, Type::bf16),
            scan.input,
            scan.output,
            from_c(scan.count),
            scan.total,
            {scan.exclusive != 0, ZLANE_CHOICE(scan.algorithm, ScanAlgorithm::multi_level),
             ZLANE_CHOICE(scan.op, Operator::max)}};
}

Reduce operation_of(const zlane_reduce& reduce) {
    return {ZLANE_CHOICE(reduce.type, Type::bf16), reduce.input, reduce.result, from_c(reduce.count),
            ZLANE_CHOICE(reduce.op, Operator::max)};
}

Sort operation_of(const zlane_sort& sort) {
    const SortOptions options{sort.descending != 0,
                              sort.begin_bit,
                              sort.end_bit == UINT32_MAX ? std::nullopt : std::optional(sort.end_bit),
                              ZLANE_CHOICE(sort.algorithm, SortAlgorithm::count_then_scatter),
                              ZLANE_CHOICE(sort.float_order, FloatOrder::numpy),
                              sort.row_length};
    Sort made{ZLANE_CHOICE(sort.key_type, Type::bf16),
              sort.keys,
              sort.sorted_keys,
              from_c(sort.count),
              sort.value_bytes,
              sort.values,
              sort.sorted_values,
              options,
              sort.indices != 0};
    if (sort.has_segments != 0) made.segments = Segments{sort.segment_offsets, from_c(sort.segment_count)};
    return made;
}

std::vector<CompactArray> more_of(const zlane_compact& compact) {
    return converted(ZLANE_ELEMENTS(compact.more, compact.more_count), [](const zlane_compact_array& array) {
        return CompactArray{array.items, array.item_bytes, array.indices != 0, array.output};
    });
}

/// The result points into `more`.
Compact operation_of(const zlane_compact& compact, const std::vector<CompactArray>& more) {
    return {compact.flags,         compact.flag_bytes,   compact.items,
            compact.item_bytes,    compact.indices != 0, compact.output,
            from_c(compact.count), compact.kept,         compact.bit_flags != 0,
            more.data(),           more.size()};
}

Runs operation_of(const zlane_runs& runs) {
    return {ZLANE_CHOICE(runs.key_type, Type::bf16),
            runs.keys,
            from_c(runs.count),
            runs.run_keys,
            runs.starts,
            runs.lengths,
            runs.found,
            runs.index_bytes,
            {runs.shift, ZLANE_CHOICE(runs.float_order, FloatOrder::numpy)}};
}

DispatchArguments operation_of(const zlane_dispatch_arguments& given) {
    return {given.output, from_c(given.count), given.per_group, given.y, given.z};
}

DrawArguments operation_of(const zlane_draw_arguments& given) {
    return {given.output,       from_c(given.count), given.vertices,    given.instanced != 0,
            given.indexed != 0, given.first_vertex,  given.base_vertex, given.first_instance};
}

Unshuffle operation_of(const zlane_unshuffle& given, const Extents* extents) {
    return {given.items,         from_c(given.count), Shuffle(given.shuffle),
            given.element_bytes, given.largest_bytes, extents};
}

CopyBoxes operation_of(const zlane_copy_boxes& copy, const Extents* extents) {
    return {copy.boxes,      copy.axes, from_c(copy.count), copy.dimensions, copy.element_bytes,
            copy.swap_bytes, copy.fill, copy.largest_bytes, extents};
}

}  // namespace

zlane_code zlane_fill_prepare(const zlane_device* device, const zlane_fill* fill) {
    return guarded([&] { must(prepare(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(fill)))); });
}

zlane_code zlane_fill_scratch_bytes(const zlane_device* device, const zlane_fill* fill, uint64_t* bytes) {
    return guarded([&] {
        ZLANE_GIVEN(bytes) = must(scratch_bytes(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(fill))));
    });
}

zlane_code zlane_fill_record(zlane_commands* commands, const zlane_fill* fill, zlane_span scratch) {
    return guarded(
        [&] { must(zlane::fill(ZLANE_VALUE(commands), operation_of(ZLANE_GIVEN(fill)), from_c(scratch))); });
}

zlane_code zlane_fill_run(const zlane_device* device, const zlane_fill* fill) {
    return guarded([&] { must(zlane::fill(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(fill)))); });
}

zlane_code zlane_scan_prepare(const zlane_device* device, const zlane_scan* scan) {
    return guarded([&] { must(prepare(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(scan)))); });
}

zlane_code zlane_scan_scratch_bytes(const zlane_device* device, const zlane_scan* scan, uint64_t* bytes) {
    return guarded([&] {
        ZLANE_GIVEN(bytes) = must(scratch_bytes(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(scan))));
    });
}

zlane_code zlane_scan_record(zlane_commands* commands, const zlane_scan* scan, zlane_span scratch) {
    return guarded(
        [&] { must(zlane::scan(ZLANE_VALUE(commands), operation_of(ZLANE_GIVEN(scan)), from_c(scratch))); });
}

zlane_code zlane_scan_run(const zlane_device* device, const zlane_scan* scan) {
    return guarded([&] { must(zlane::scan(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(scan)))); });
}

zlane_code zlane_scan_host(const zlane_device* device, const zlane_scan* scan, void* values, size_t size) {
    return guarded([&] {
        const Scan given = operation_of(ZLANE_GIVEN(scan));
        must(zlane::scan(ZLANE_VALUE(device), given.type, ZLANE_BYTES(values, size), given.options));
    });
}

zlane_code zlane_reduce_prepare(const zlane_device* device, const zlane_reduce* reduce) {
    return guarded([&] { must(prepare(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(reduce)))); });
}

zlane_code zlane_reduce_scratch_bytes(const zlane_device* device, const zlane_reduce* reduce,
                                      uint64_t* bytes) {
    return guarded([&] {
        ZLANE_GIVEN(bytes) = must(scratch_bytes(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(reduce))));
    });
}

zlane_code zlane_reduce_record(zlane_commands* commands, const zlane_reduce* reduce, zlane_span scratch) {
    return guarded([&] {
        must(zlane::reduce(ZLANE_VALUE(commands), operation_of(ZLANE_GIVEN(reduce)), from_c(scratch)));
    });
}

zlane_code zlane_reduce_run(const zlane_device* device, const zlane_reduce* reduce) {
    return guarded([&] { must(zlane::reduce(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(reduce)))); });
}

zlane_code zlane_reduce_host(const zlane_device* device, const zlane_reduce* reduce, const void* values,
                             size_t size, void* result, size_t result_size) {
    return guarded([&] {
        const Reduce given = operation_of(ZLANE_GIVEN(reduce));
        must(zlane::reduce(ZLANE_VALUE(device), given.type, ZLANE_BYTES(values, size),
                           ZLANE_BYTES(result, result_size), given.op));
    });
}

zlane_code zlane_sort_prepare(const zlane_device* device, const zlane_sort* sort) {
    return guarded([&] { must(prepare(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(sort)))); });
}

zlane_code zlane_sort_scratch_bytes(const zlane_device* device, const zlane_sort* sort, uint64_t* bytes) {
    return guarded([&] {
        ZLANE_GIVEN(bytes) = must(scratch_bytes(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(sort))));
    });
}

zlane_code zlane_sort_record(zlane_commands* commands, const zlane_sort* sort, zlane_span scratch) {
    return guarded(
        [&] { must(zlane::sort(ZLANE_VALUE(commands), operation_of(ZLANE_GIVEN(sort)), from_c(scratch))); });
}

zlane_code zlane_sort_run(const zlane_device* device, const zlane_sort* sort) {
    return guarded([&] { must(zlane::sort(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(sort)))); });
}

zlane_code zlane_sort_host(const zlane_device* device, const zlane_sort* sort, void* keys, size_t keys_size,
                           void* values, size_t values_size) {
    return guarded([&] {
        const Sort given = operation_of(ZLANE_GIVEN(sort));
        must(zlane::sort(ZLANE_VALUE(device), given.key_type, ZLANE_BYTES(keys, keys_size), given.value_bytes,
                         ZLANE_BYTES(values, values_size), given.options));
    });
}

zlane_code zlane_argsort_host(const zlane_device* device, const zlane_sort* sort, const void* keys,
                              size_t keys_size, uint32_t* indices, size_t capacity, size_t* count) {
    return guarded([&] {
        const Sort given = operation_of(ZLANE_GIVEN(sort));
        ZLANE_GIVEN(count) = give_list(
            ZLANE_ELEMENTS(indices, capacity),
            must(argsort(ZLANE_VALUE(device), given.key_type, ZLANE_BYTES(keys, keys_size), given.options)));
    });
}

zlane_code zlane_compact_prepare(const zlane_device* device, const zlane_compact* compact) {
    return guarded([&] {
        const auto more = more_of(ZLANE_GIVEN(compact));
        must(prepare(ZLANE_VALUE(device), operation_of(*compact, more)));
    });
}

zlane_code zlane_compact_scratch_bytes(const zlane_device* device, const zlane_compact* compact,
                                       uint64_t* bytes) {
    return guarded([&] {
        const auto more = more_of(ZLANE_GIVEN(compact));
        ZLANE_GIVEN(bytes) = must(scratch_bytes(ZLANE_VALUE(device), operation_of(*compact, more)));
    });
}

zlane_code zlane_compact_record(zlane_commands* commands, const zlane_compact* compact, zlane_span scratch) {
    return guarded([&] {
        const auto more = more_of(ZLANE_GIVEN(compact));
        must(zlane::compact(ZLANE_VALUE(commands), operation_of(*compact, more), from_c(scratch)));
    });
}

zlane_code zlane_compact_run(const zlane_device* device, const zlane_compact* compact) {
    return guarded([&] {
        const auto more = more_of(ZLANE_GIVEN(compact));
        must(zlane::compact(ZLANE_VALUE(device), operation_of(*compact, more)));
    });
}

zlane_code zlane_compact_host(const zlane_device* device, const zlane_compact* compact, void* items,
                              size_t items_size, const void* flags, size_t flags_size, size_t* kept) {
    return guarded([&] {
        auto& kept_out = ZLANE_GIVEN(kept);
        const zlane_compact& given = ZLANE_GIVEN(compact);
        kept_out = must(zlane::compact(ZLANE_VALUE(device), given.item_bytes, ZLANE_BYTES(items, items_size),
                                       given.flag_bytes, ZLANE_BYTES(flags, flags_size)));
    });
}

zlane_code zlane_runs_prepare(const zlane_device* device, const zlane_runs* runs) {
    return guarded([&] { must(prepare(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(runs)))); });
}

zlane_code zlane_runs_scratch_bytes(const zlane_device* device, const zlane_runs* runs, uint64_t* bytes) {
    return guarded([&] {
        ZLANE_GIVEN(bytes) = must(scratch_bytes(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(runs))));
    });
}

zlane_code zlane_runs_record(zlane_commands* commands, const zlane_runs* runs, zlane_span scratch) {
    return guarded(
        [&] { must(zlane::runs(ZLANE_VALUE(commands), operation_of(ZLANE_GIVEN(runs)), from_c(scratch))); });
}

zlane_code zlane_runs_run(const zlane_device* device, const zlane_runs* runs) {
    return guarded([&] { must(zlane::runs(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(runs)))); });
}

zlane_code zlane_runs_host(const zlane_device* device, const zlane_runs* runs, const void* keys,
                           size_t keys_size, zlane_run* found, size_t capacity, size_t* count) {
    return guarded([&] {
        const Runs given = operation_of(ZLANE_GIVEN(runs));
        ZLANE_GIVEN(count) = give_list(ZLANE_ELEMENTS(found, capacity),
                                       must(zlane::runs(ZLANE_VALUE(device), given.key_type,
                                                        ZLANE_BYTES(keys, keys_size), given.options)),
                                       [](Run run) {
                                           return zlane_run{run.start, run.length};
                                       });
    });
}

zlane_code zlane_dispatch_arguments_prepare(const zlane_device* device,
                                            const zlane_dispatch_arguments* arguments) {
    return guarded([&] { must(prepare(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(arguments)))); });
}

zlane_code zlane_dispatch_arguments_record(zlane_commands* commands,
                                           const zlane_dispatch_arguments* arguments) {
    return guarded(
        [&] { must(write_arguments(ZLANE_VALUE(commands), operation_of(ZLANE_GIVEN(arguments)))); });
}

zlane_code zlane_dispatch_arguments_run(const zlane_device* device,
                                        const zlane_dispatch_arguments* arguments) {
    return guarded([&] { must(write_arguments(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(arguments)))); });
}

zlane_code zlane_draw_arguments_prepare(const zlane_device* device, const zlane_draw_arguments* arguments) {
    return guarded([&] { must(prepare(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(arguments)))); });
}

zlane_code zlane_draw_arguments_record(zlane_commands* commands, const zlane_draw_arguments* arguments) {
    return guarded(
        [&] { must(write_arguments(ZLANE_VALUE(commands), operation_of(ZLANE_GIVEN(arguments)))); });
}

zlane_code zlane_draw_arguments_run(const zlane_device* device, const zlane_draw_arguments* arguments) {
    return guarded([&] { must(write_arguments(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(arguments)))); });
}

zlane_code zlane_unshuffle_prepare(const zlane_device* device, const zlane_unshuffle* unshuffle) {
    return guarded(
        [&] { must(prepare(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(unshuffle), nullptr))); });
}

zlane_code zlane_unshuffle_record(zlane_commands* commands, const zlane_unshuffle* unshuffle) {
    return guarded([&] {
        const HeldExtents extents(ZLANE_GIVEN(unshuffle).extents);
        must(zlane::unshuffle(ZLANE_VALUE(commands), operation_of(*unshuffle, extents.get())));
    });
}

zlane_code zlane_shuffle_texture(uint32_t shuffle, void* to, const void* from, size_t size) {
    return guarded(
        [&] { must(shuffle_texture(Shuffle(shuffle), ZLANE_BYTES(to, size), ZLANE_BYTES(from, size))); });
}

zlane_code zlane_copy_boxes_prepare(const zlane_device* device, const zlane_copy_boxes* copy) {
    return guarded([&] { must(prepare(ZLANE_VALUE(device), operation_of(ZLANE_GIVEN(copy), nullptr))); });
}

zlane_code zlane_copy_boxes_record(zlane_commands* commands, const zlane_copy_boxes* copy) {
    return guarded([&] {
        const HeldExtents extents(ZLANE_GIVEN(copy).extents);
        must(copy_boxes(ZLANE_VALUE(commands), operation_of(*copy, extents.get())));
    });
}
