// Zstandard: batches, dictionaries and streams.
#include <nanobind/ndarray.h>

#include "bindings.hpp"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace zlane::python {
namespace {

using Measures = nb::ndarray<std::uint64_t, nb::shape<4, -1>, nb::c_contig, nb::device::cpu>;
using OptionalDictionaries = const Owned<Dictionaries>*;

Dictionaries or_none(OptionalDictionaries dictionaries) {
    return dictionaries ? **dictionaries : Dictionaries();
}

/// A contiguous array of 64-bit integers. By the buffer protocol, which costs a fraction of what DLPack does.
class Column {
public:
    explicit Column(nb::handle array) {
        if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_SIMPLE) != 0) throw nb::python_error();
    }
    Column(const Column&) = delete;
    Column& operator=(const Column&) = delete;
    ~Column() { PyBuffer_Release(&view_); }

    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(view_.len) / sizeof(*data()); }
    [[nodiscard]] const std::uint64_t* data() const { return static_cast<const std::uint64_t*>(view_.buf); }

private:
    Py_buffer view_{};
};

/// Item `i` is the bytes of `data` from `starts[i]` to `ends[i]`. Those can be the caller's own array, which
/// another thread can change at any time. Even so no item leaves `data`.
Span range_of(Span data, std::uint64_t start, std::uint64_t end) { return data.subspan(start, end - start); }

void measure_each(Span data, nb::handle start_array, nb::handle end_array, const Measures& measures) {
    const Column starts(start_array);
    const Column ends(end_array);
    const nb::gil_scoped_release released;
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const Limits limits = measure(bytes_of(range_of(data, starts.data()[i], ends.data()[i])));
        measures(0, i) = limits.output_bytes;
        measures(1, i) = limits.blocks.value_or(0);
        measures(2, i) = limits.sequences.value_or(0);
        measures(3, i) = limits.literals.value_or(0);
    }
}

// The GPU waits for the table of items, which left the cache when it last read it. Stores that bypass the
// cache do not fetch it back first, and on a Xeon take a third of the time.
#if defined(__SSE2__)
void store_uncached(Item* to, const Item& item) {
    const auto pair = [](std::uint64_t first, std::uint64_t second) {
        return _mm_set_epi64x(static_cast<std::int64_t>(second), static_cast<std::int64_t>(first));
    };
    auto* halves = reinterpret_cast<__m128i*>(to);
    _mm_stream_si128(halves, pair(item.input, item.input_size));
    _mm_stream_si128(halves + 1, pair(item.output, item.output_capacity));
}
void finish_uncached_stores() { _mm_sfence(); }
#else
void store_uncached(Item* to, const Item& item) { *to = item; }
void finish_uncached_stores() {}
#endif

/// Gives each item its size of `output`, end to end for as long as that lasts. `sizes` is a column, or one
/// number. False if an item ends before it starts.
bool write_items(Address host, Span data, nb::handle start_array, nb::handle end_array, Span output,
                 nb::handle sizes) {
    const Column start_column(start_array);
    const Column end_column(end_array);
    const auto write = [&](auto size_of) {
        auto* items = reinterpret_cast<Item*>(host);
        const std::uint64_t* starts = start_column.data();
        const std::uint64_t* ends = end_column.data();
        const Span inputs = data;  // Copies, which the stores cannot be taken to change.
        const Span outputs = output;
        std::uint64_t used = 0;
        bool in_order = true;
        for (std::size_t i = 0, count = start_column.size(); i < count; ++i) {
            const Span input = range_of(inputs, starts[i], ends[i]);
            const std::uint64_t room = std::min(size_of(i), outputs.size - used);
            store_uncached(items + i, {input.address, input.size, outputs.address + used, room});
            used += room;
            in_order &= starts[i] <= ends[i];
        }
        finish_uncached_stores();
        return in_order;
    };
    if (nb::isinstance<nb::int_>(sizes))
        return write([all = nb::cast<std::uint64_t>(sizes)](std::size_t) { return all; });
    const Column column(sizes);
    return write([each = column.data()](std::size_t i) { return each[i]; });
}

/// The size of all the content, if every item decoded and each starts where the one before it ends.
std::optional<std::uint64_t> size_without_gaps(Address host, nb::handle offset_array) {
    const auto* results = reinterpret_cast<const ItemResult*>(host);
    const Column offsets(offset_array);
    const std::uint64_t* at = offsets.data();
    std::uint64_t end = 0;
    for (std::size_t i = 0, count = offsets.size() - 1; i < count; ++i) {
        if (results[i].status != Code::ok || at[i] != end) return std::nullopt;
        end += results[i].size;
    }
    return end;
}

void append_decode(const Owned<Recorder>& recorder, Address items, Address results, const Limits& limits,
                   Span scratch, bool verify, OptionalDictionaries dictionaries) {
    const DecodeOptions options{.verify_checksums = verify, .dictionaries = or_none(dictionaries)};
    must(prepare_decode(recorder->device, options));
    must(decode(recorder->commands, {items, results, limits.items}, limits, scratch, options));
}

std::string describe(std::uint32_t status, std::uint32_t detail, std::uint64_t size, std::uint64_t position) {
    return to_status({Code{status}, detail, size, position}).message();
}

Owned<Dictionaries> create_dictionaries(const Owned<Device>& device, const std::vector<Span>& contents,
                                        bool raw) {
    std::vector<DictionarySource> sources;
    sources.reserve(contents.size());
    for (const Span content : contents) {
        sources.push_back({bytes_of(content), raw ? DictionaryFormat::raw : DictionaryFormat::automatic});
    }
    return Owned(must(Dictionaries::create(*device, sources)));
}

Owned<StreamDecoder> create_stream(const Owned<Device>& device, bool to_host, std::uint64_t memory_budget,
                                   std::uint64_t max_output_bytes, bool verify,
                                   OptionalDictionaries dictionaries) {
    return Owned(must(StreamDecoder::create(*device, {.output = to_host ? Memory::host : Memory::device,
                                                      .memory_budget = memory_budget,
                                                      .max_output_bytes = max_output_bytes,
                                                      .verify_checksums = verify,
                                                      .dictionaries = or_none(dictionaries)})));
}

void bind_stream(nb::module_& module) {
    using Self = Owned<StreamDecoder>;
    nb::class_<Self>(module, "StreamDecoder")
        .def_static("create", create_stream, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
                    nb::arg().none(), WithoutGil())
        .def(
            "write",
            [](const Self& self, Span host) {
                Bytes rest = bytes_of(host);
                self->write(rest);
                return host.size - rest.size;
            },
            WithoutGil())
        .def(
            "finish", [](const Self& self) { self->finish(); }, WithoutGil())
        .def(
            "read",
            [](const Self& self) {
                const Chunk chunk = must(self->read());
                return std::tuple(chunk.span, reinterpret_cast<Address>(chunk.data));
            },
            WithoutGil())
        .def("done", [](const Self& self) { return self->done(); });
}

}  // namespace

void bind_decoding(nb::module_& module) {
    using Total = std::optional<std::uint64_t>;
    nb::class_<Limits>(module, "Limits")
        .def(nb::init<std::uint64_t, std::uint64_t, std::uint64_t, Total, Total, Total, Total>(),
             nb::arg("items"), nb::arg("input_bytes"), nb::arg("output_bytes"), nb::arg("blocks").none(),
             nb::arg("sequences"), nb::arg("literals"), nb::arg("largest_output"))
        .def("scratch_bytes", [](const Limits& self, const Owned<Device>& device) {
            return must(decode_scratch_bytes(*device, self));
        });
    nb::class_<Owned<Dictionaries>>(module, "Dictionaries", nb::is_weak_referenceable())
        .def_static("create", create_dictionaries, WithoutGil());
    module.attr("ITEM_BYTES") = sizeof(Item);
    module.def("measure", measure_each);
    module.def("write_items", write_items);
    module.def("size_without_gaps", size_without_gaps);
    module.def("output_bound", [](Span host) { return measure(bytes_of(host)).output_bytes; });
    module.def("decode", append_decode, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
               nb::arg().none(), WithoutGil());
    module.def("describe", describe);
    bind_stream(module);
}

}  // namespace zlane::python
