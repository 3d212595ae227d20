// Stable radix sort.
#pragma once

#include <optional>

#include "zlane/commands.hpp"
#include "zlane/elements.hpp"

namespace zlane {

enum class SortAlgorithm {
    /// `one_sweep` where the device is known to give forward progress, and `count_then_scatter` elsewhere.
    automatic,
    /// One scatter a digit, in which groups wait for earlier ones. Unless the device is known to give forward
    /// progress, a group that has waited long enough counts the other's keys itself.
    one_sweep,
    /// Counts, scans and scatters each digit, and never waits.
    count_then_scatter,
};

/// Floats sort in IEEE 754's total order: NaN with the sign bit, -inf, ..., -0.0, +0.0, ..., +inf, other NaN.
struct SortOptions {
    bool descending = false;  ///< Equal keys keep their order in either direction.
    /// Only these bits of a key count. They are taken from its unsigned form of the same order: a signed key
    /// has its sign bit flipped, and a negative float all its bits.
    std::uint32_t begin_bit = 0;
    std::optional<std::uint32_t> end_bit{};  ///< The key's width, if absent.
    SortAlgorithm algorithm = SortAlgorithm::automatic;
};

/// Addresses are aligned to an element. Each output is its input, or apart from all the other arrays; an
/// input that is not an output is left unchanged.
struct Sort {
    Type key_type = Type::u32;
    Address keys = 0;
    Address sorted_keys = 0;
    Count count{};
    std::uint32_t value_bytes = 0;  ///< 0 for keys alone, 4 or 8.
    Address values = 0;
    Address sorted_values = 0;
    SortOptions options{};
};

/// Builds the pipelines for keys and values of these sizes now, so that the first `sort` does not.
ZLANE_API Status prepare(const Device& device, const Sort& sort);

/// About one more copy of the keys and values.
/// It depends on no address, and never falls as the maximum grows.
ZLANE_API Result<std::uint64_t> scratch_bytes(const Device& device, const Sort& sort);

/// Appends a sort. `scratch` is 16-byte aligned and may be dirty.
ZLANE_API Status sort(Commands& commands, const Sort& sort, Span scratch);

/// Sorts device memory now, with scratch of its own.
ZLANE_API Status sort(const Device& device, const Sort& sort);

/// Sorts host keys in place, with one value of `value_bytes` for each.
ZLANE_API Status sort(const Device& device, Type key_type, WritableBytes keys, std::uint32_t value_bytes,
                      WritableBytes values, const SortOptions& options = {});

template <class Keys, class Key = detail::ElementOf<Keys>>
Status sort(const Device& device, Keys&& keys, const SortOptions& options = {}) {
    return sort(device, type_of<Key>(), keys, 0, {}, options);
}

template <class Keys, class Values, class Key = detail::ElementOf<Keys>,
          class Value = detail::ElementOf<Values>>
Status sort(const Device& device, Keys&& keys, Values&& values, const SortOptions& options = {}) {
    return sort(device, type_of<Key>(), keys, sizeof(Value), values, options);
}

}  // namespace zlane
