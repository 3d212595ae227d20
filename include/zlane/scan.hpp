// Prefix sums, minima and maxima.
#pragma once

#include "zlane/commands.hpp"
#include "zlane/elements.hpp"

namespace zlane {

/// None of them needs one group to wait for another, on a device that might not allow it.
enum class ScanAlgorithm {
    automatic,
    /// Reads the input once. An `f32` result can differ from run to run in its last bits. In place, it
    /// becomes `reduce_then_scan` unless the device is known to give forward progress.
    single_pass,
    /// Reads the input twice. On one device, `f32` gives the same bits on every run.
    reduce_then_scan,
    /// The same, more slowly, with no wave operations: for drivers whose subgroups are missing or faulty.
    multi_level,
};

struct ScanOptions {
    bool exclusive = false;  ///< Each result leaves out its own element, so the first is that of none.
    ScanAlgorithm algorithm = ScanAlgorithm::automatic;
    Operator op = Operator::sum;
};

/// Addresses are aligned to an element, and fastest at multiples of 16.
///
/// Floats are added in a tree, so each sum is rounded in its own way. The sums of positive values can
/// therefore step down by a rounding error, most of all between tiles. A scan by maximum mends that.
struct Scan {
    Type type = Type::u32;  ///< Of 32 or 64 bits. There are no sums of `f64`.
    Address input = 0;
    Address output = 0;  ///< The input itself, or apart from it.
    Count count{};
    Address total = 0;  ///< If given, receives the result for all the elements.
    ScanOptions options{};
};

/// Builds the pipelines for scans of this type and operator now, so that the first `scan` does not.
ZLANE_API Status prepare(const Device& device, const Scan& scan);

/// Depends on the type, `count.maximum` and the options alone, and never falls as the maximum grows.
ZLANE_API Result<std::uint64_t> scratch_bytes(const Device& device, const Scan& scan);

/// Appends a scan. `scratch` is 16-byte aligned and may be dirty.
ZLANE_API Status scan(Commands& commands, const Scan& scan, Span scratch);

/// Scans device memory now, with scratch of its own.
ZLANE_API Status scan(const Device& device, const Scan& scan);

/// Replaces host values with their scan.
ZLANE_API Status scan(const Device& device, Type type, WritableBytes values, const ScanOptions& options = {});

template <class Range, class Element = detail::ElementOf<Range>>
Status scan(const Device& device, Range&& values, const ScanOptions& options = {}) {
    return scan(device, type_of<Element>(), values, options);
}

}  // namespace zlane
