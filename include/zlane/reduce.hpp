// The sum, minimum or maximum of an array.
#pragma once

#include "zlane/commands.hpp"
#include "zlane/elements.hpp"

namespace zlane {

/// Addresses are aligned to an element, and the input is fastest at a multiple of 16. On one device, a sum of
/// floats has the same bits on every run.
struct Reduce {
    Type type = Type::u32;  ///< Of 32 or 64 bits. There are no sums of `f64`.
    Address input = 0;
    Address result = 0;  ///< Receives one element.
    Count count{};
    Operator op = Operator::sum;
};

/// Builds the pipelines for this type and operator now, so that the first `reduce` does not.
ZLANE_API Status prepare(const Device& device, const Reduce& reduce);

/// Depends on the type and `count.maximum` alone, and never falls as the maximum grows.
ZLANE_API Result<std::uint64_t> scratch_bytes(const Device& device, const Reduce& reduce);

/// Appends a reduction. `scratch` is 16-byte aligned and may be dirty.
ZLANE_API Status reduce(Commands& commands, const Reduce& reduce, Span scratch);

/// Reduces device memory now, with scratch of its own.
ZLANE_API Status reduce(const Device& device, const Reduce& reduce);

/// Reduces host values into `result`, which is one element.
ZLANE_API Status reduce(const Device& device, Type type, Bytes values, WritableBytes result, Operator op);

template <class Range, class Element = std::remove_const_t<detail::ElementOf<Range>>>
Result<Element> reduce(const Device& device, Range&& values, Operator op = Operator::sum) {
    Element result{};
    Status status = reduce(device, type_of<Element>(), values, {&result, sizeof result}, op);
    if (!status) return status;
    return result;
}

}  // namespace zlane
