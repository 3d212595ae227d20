// Zstandard: dictionaries and streams.
#include "bindings.hpp"

namespace zlane::python {
namespace {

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
                                   std::uint64_t max_output_bytes, bool verify, Trailing trailing,
                                   OptionalDictionaries dictionaries) {
    return Owned(must(StreamDecoder::create(*device, {.output = to_host ? Memory::host : Memory::device,
                                                      .memory_budget = memory_budget,
                                                      .max_output_bytes = max_output_bytes,
                                                      .verify_checksums = verify,
                                                      .dictionaries = or_none(dictionaries),
                                                      .trailing = trailing})));
}

void bind_stream(nb::module_& module) {
    using Self = Owned<StreamDecoder>;
    nb::class_<Self>(module, "StreamDecoder")
        .def_static("create", create_stream, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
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
            "flush", [](const Self& self) { self->flush(); }, WithoutGil())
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
    nb::class_<Owned<Dictionaries>>(module, "Dictionaries")
        .def_static("create", create_dictionaries, WithoutGil());
    nb::enum_<Trailing>(module, "Trailing").value("error", Trailing::error).value("ignore", Trailing::ignore);
    bind_stream(module);
}

}  // namespace zlane::python
