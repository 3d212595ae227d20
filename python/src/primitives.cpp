// Scan, sort and compact.
#include "bindings.hpp"

namespace zlane::python {
namespace {

/// Prepares an operation, asks Python for its scratch, and records it. The GIL is free but for the asking.
template <class Operation>
void append_primitive(Recorder& recorder, const nb::callable& take_scratch, const Operation& operation,
                      Status (*record)(Commands&, const Operation&, Span)) {
    std::uint64_t bytes = 0;
    {
        const GilReleased released;
        must(prepare(recorder.device, operation));
        bytes = must(scratch_bytes(recorder.device, operation));
    }
    const auto scratch = nb::cast<Span>(call_python(take_scratch, nb::int_(bytes)));
    const GilReleased released;
    must(record(recorder.commands, operation, scratch));
}

void append_scan(const Owned<Recorder>& recorder, const nb::callable& take_scratch, Type type,
                 std::uint64_t count, Address input, Address output, bool exclusive) {
    append_primitive(*recorder, take_scratch, Scan{type, input, output, count, 0, {.exclusive = exclusive}},
                     scan);
}

void append_sort(const Owned<Recorder>& recorder, const nb::callable& take_scratch, Type type,
                 std::uint64_t count, Address keys, Address sorted_keys, std::uint32_t value_bytes,
                 Address values, Address sorted_values, bool descending) {
    append_primitive(
        *recorder, take_scratch,
        Sort{type, keys, sorted_keys, count, value_bytes, values, sorted_values, {.descending = descending}},
        sort);
}

void append_compact(const Owned<Recorder>& recorder, const nb::callable& take_scratch, std::uint64_t count,
                    Address flags, std::uint32_t flag_bytes, Address items, std::uint32_t item_bytes,
                    Address output, Address kept) {
    append_primitive(*recorder, take_scratch,
                     Compact{flags, flag_bytes, items, item_bytes, false, output, count, kept}, compact);
}

}  // namespace

void bind_primitives(nb::module_& module) {
    nb::enum_<Type>(module, "Type")
        .value("u32", Type::u32)
        .value("i32", Type::i32)
        .value("f32", Type::f32)
        .value("u64", Type::u64)
        .value("i64", Type::i64)
        .value("f64", Type::f64);
    module.def("scan", append_scan);
    module.def("sort", append_sort);
    module.def("compact", append_compact);
}

}  // namespace zlane::python
