// Zstandard: batches, dictionaries and streams.
#include <nanobind/ndarray.h>
#include <nanobind/stl/variant.h>

#include "bindings.hpp"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace zlane::python {
namespace {

using Column = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using WritableColumn = nb::ndarray<std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Sizes = std::variant<std::uint64_t, Column>;
using Measures = nb::ndarray<std::uint64_t, nb::shape<4, -1>, nb::c_contig, nb::device::cpu>;
using OptionalDictionaries = const Owned<Dictionaries>*;

Dictionaries or_none(OptionalDictionaries dictionaries) {
    return dictionaries ? **dictionaries : Dictionaries();
}

/// Whether no number is negative, or less than the one before it. With no branch, the loop is vectorized.
bool ascends(const Column& column) {
    const auto* at = reinterpret_cast<const std::uint64_t*>(column.data());
    std::uint64_t signs = column.size() == 0 ? 0 : at[0];
    for (std::size_t i = 1, count = column.size(); i < count; ++i) signs |= at[i] | (at[i] - at[i - 1]);
    return static_cast<std::int64_t>(signs) >= 0;
}

/// Item `i` is the bytes from `base + starts[i]` to `base + ends[i]`.
class Ranges {
public:
    Ranges(Address base, const Column& starts, const Column& ends)
        : base_(base), starts_(starts.data()), ends_(ends.data()) {}

    Span operator[](std::size_t i) const {
        return {base_ + static_cast<Address>(starts_[i]), static_cast<std::uint64_t>(ends_[i] - starts_[i])};
    }

private:
    Address base_;
    const std::int64_t* starts_;
    const std::int64_t* ends_;
};

void measure_each(Address base, const Column& starts, const Column& ends, const Measures& measures) {
    const Ranges inputs(base, starts, ends);
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const Limits limits = measure(bytes_of(inputs[i]));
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

/// Gives each item its size of `output`, end to end for as long as that lasts, and notes where in `offsets`.
void write_items(Address host, Address base, const Column& starts, const Column& ends, Span output,
                 const Sizes& sizes, const WritableColumn& offsets) {
    const auto write = [&](auto size_of) {
        auto* items = reinterpret_cast<Item*>(host);
        const Ranges inputs(base, starts, ends);
        std::int64_t* at = offsets.data();
        *at = 0;
        std::uint64_t used = 0;
        for (std::size_t i = 0, count = starts.size(); i < count; ++i) {
            const Span input = inputs[i];
            const std::uint64_t room = std::min(size_of(i), output.size - used);
            store_uncached(items + i, {input.address, input.size, output.address + used, room});
            used += room;
            at[i + 1] = static_cast<std::int64_t>(used);
        }
        finish_uncached_stores();
    };
    if (const auto* column = std::get_if<Column>(&sizes)) {
        write([each = column->data()](std::size_t i) { return static_cast<std::uint64_t>(each[i]); });
    } else {
        write([all = std::get<std::uint64_t>(sizes)](std::size_t) { return all; });
    }
}

/// The size of all the content, if every item decoded and each starts where the one before it ends.
std::optional<std::int64_t> size_without_gaps(Address host, const Column& offsets) {
    const auto* results = reinterpret_cast<const ItemResult*>(host);
    const std::int64_t* at = offsets.data();
    std::int64_t end = 0;
    for (std::size_t i = 0, count = offsets.size() - 1; i < count; ++i) {
        if (results[i].status != Code::ok || at[i] != end) return std::nullopt;
        end += static_cast<std::int64_t>(results[i].size);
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
        .def(nb::init<std::uint64_t, std::uint64_t, std::uint64_t, Total, Total, Total>(), nb::arg("items"),
             nb::arg("input_bytes"), nb::arg("output_bytes"), nb::arg("blocks").none(), nb::arg("sequences"),
             nb::arg("literals"))
        .def("scratch_bytes", [](const Limits& self, const Owned<Device>& device) {
            return must(decode_scratch_bytes(*device, self));
        });
    nb::class_<Owned<Dictionaries>>(module, "Dictionaries", nb::is_weak_referenceable())
        .def_static("create", create_dictionaries, WithoutGil());
    module.attr("ITEM_BYTES") = sizeof(Item);
    module.def("ascends", ascends);
    module.def("measure", measure_each, WithoutGil());
    module.def("write_items", write_items);
    module.def("size_without_gaps", size_without_gaps);
    module.def("output_bound", [](Span host) { return measure(bytes_of(host)).output_bytes; });
    module.def("decode", append_decode, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
               nb::arg().none(), WithoutGil());
    module.def("describe", describe);
    bind_stream(module);
}

}  // namespace zlane::python
