// Scan, reduce, sort, runs and compact.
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
                 std::uint64_t count, Address input, Address output, bool exclusive, Operator op) {
    append_primitive(*recorder, take_scratch,
                     Scan{type, input, output, count, 0, {.exclusive = exclusive, .op = op}}, scan);
}

void append_reduce(const Owned<Recorder>& recorder, const nb::callable& take_scratch, Type type,
                   std::uint64_t count, Address input, Address result, Operator op) {
    append_primitive(*recorder, take_scratch, Reduce{type, input, result, count, op}, reduce);
}

/// Sorted values without values are indices.
void append_sort(const Owned<Recorder>& recorder, const nb::callable& take_scratch, Type type,
                 std::uint64_t count, Address keys, Address sorted_keys, std::uint32_t value_bytes,
                 Address values, Address sorted_values, bool descending, FloatOrder float_order,
                 std::uint64_t row_length) {
    const SortOptions options{.descending = descending, .float_order = float_order, .row_length = row_length};
    append_primitive(*recorder, take_scratch,
                     Sort{type, keys, sorted_keys, count, value_bytes, values, sorted_values, options,
                          value_bytes != 0 && values == 0},
                     sort);
}

/// As NumPy finds them: by its order of floats, and with lengths of 64 bits.
void append_runs(const Owned<Recorder>& recorder, const nb::callable& take_scratch, Type type,
                 std::uint64_t count, Address keys, Address run_keys, Address lengths, Address found) {
    append_primitive(
        *recorder, take_scratch,
        Runs{type, keys, count, run_keys, 0, lengths, found, 8, {.float_order = FloatOrder::numpy}}, runs);
}

/// Without items, it keeps indices.
void append_compact(const Owned<Recorder>& recorder, const nb::callable& take_scratch, std::uint64_t count,
                    Address flags, std::uint32_t flag_bytes, Address items, std::uint32_t item_bytes,
                    Address output, Address kept) {
    append_primitive(*recorder, take_scratch,
                     Compact{flags, flag_bytes, items, item_bytes, items == 0, output, count, kept}, compact);
}

}  // namespace

void bind_primitives(nb::module_& module) {
    nb::enum_<Type>(module, "Type")
        .value("u32", Type::u32)
        .value("i32", Type::i32)
        .value("f32", Type::f32)
        .value("u64", Type::u64)
        .value("i64", Type::i64)
        .value("f64", Type::f64)
        .value("u16", Type::u16)
        .value("i16", Type::i16)
        .value("f16", Type::f16)
        .value("bf16", Type::bf16);
    nb::enum_<FloatOrder>(module, "FloatOrder")
        .value("total", FloatOrder::total)
        .value("numpy", FloatOrder::numpy);
    nb::enum_<Operator>(module, "Operator")
        .value("sum", Operator::sum)
        .value("min", Operator::min)
        .value("max", Operator::max);
    module.def("reduce", append_reduce);
    module.def("runs", append_runs);
    module.def("scan", append_scan);
    module.def("sort", append_sort);
    module.def("compact", append_compact);
}

}  // namespace zlane::python
