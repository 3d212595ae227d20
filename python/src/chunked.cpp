// Reading a selection of a chunked array.
#include <nanobind/stl/variant.h>

#include "bindings.hpp"

namespace zlane::python {
namespace {

using SliceFields = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>;
using FilterFields = std::tuple<Filter::Kind, std::uint32_t, std::uint32_t>;

Slice slice_of(const SliceFields& fields) {
    const auto [start, count, step] = fields;
    return {start, count, step};
}

/// A read of no chunks yet.
ArrayRead describe_read(std::vector<std::uint64_t> chunk_shape, std::vector<std::uint32_t> order,
                        std::uint32_t swap_bytes, const nb::bytes& fill,
                        const std::vector<FilterFields>& filters, const std::vector<SliceFields>& selection,
                        Span destination) {
    const auto* element = static_cast<const std::uint8_t*>(fill.data());
    ArrayRead read{.chunk_shape = std::move(chunk_shape),
                   .order = std::move(order),
                   .element_bytes = std::uint32_t(fill.size()),
                   .swap_bytes = swap_bytes,
                   .fill = {element, element + fill.size()},
                   .destination = destination};
    for (const auto& [kind, element_bytes, block_elements] : filters)
        read.filters.push_back({kind, element_bytes, block_elements});
    for (const SliceFields& slice : selection) read.selection.push_back(slice_of(slice));
    return read;
}

/// A source is a path, or a span of host memory. `table` is host memory that holds `StoredChunk`s.
nb::list read_chunks(ArrayRead read, const Owned<Device>& device,
                     const std::vector<std::variant<nb::bytes, Span>>& sources, Span table,
                     bool on_main_thread) {
    for (const auto& source : sources) {
        const Span* memory = std::get_if<Span>(&source);
        read.sources.push_back(memory ? ChunkSource(bytes_of(*memory))
                                      : path_of(std::get<nb::bytes>(source)));
    }
    const auto* chunks = static_cast<const StoredChunk*>(bytes_of(table).data);
    read.chunks.assign(chunks, chunks + table.size / sizeof(StoredChunk));
    const auto work = [&, &opened = *device](const std::function<bool()>& should_stop) {
        return read_array(opened, read, should_stop);
    };
    return failure_fields(run_interruptibly(on_main_thread, work));
}

}  // namespace

void bind_chunked(nb::module_& module) {
    static_assert(sizeof(StoredChunk) == 5 * sizeof(std::uint64_t), "zlane._chunked.CHUNK has this layout");
    nb::enum_<Filter::Kind>(module, "FilterKind")
        .value("shuffle", Filter::Kind::shuffle)
        .value("bitshuffle", Filter::Kind::bitshuffle)
        .value("zstd", Filter::Kind::zstd)
        .value("blosc", Filter::Kind::blosc)
        .value("bitshuffle_zstd", Filter::Kind::bitshuffle_zstd)
        .value("crc32c", Filter::Kind::crc32c)
        .value("fletcher32", Filter::Kind::fletcher32);
    nb::class_<ArrayRead>(module, "ArrayRead").def_static("describe", describe_read).def("run", read_chunks);
    module.def("selected_chunks", [](const SliceFields& slice, std::uint64_t chunk_length) {
        return must(selected_chunks(slice_of(slice), chunk_length));
    });
}

}  // namespace zlane::python
