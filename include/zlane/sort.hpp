// Stable radix sort.
#pragma once

#include <optional>

#include "zlane/commands.hpp"
#include "zlane/elements.hpp"

namespace zlane {

enum class SortAlgorithm {
    automatic,  ///< `one_sweep`.
    /// One scatter a digit, in which groups wait for earlier ones. Unless the device is known to give forward
    /// progress, a group that has waited long enough counts the other's keys itself.
    one_sweep,
    /// Counts, scans and scatters each digit, and never waits.
    count_then_scatter,
};

struct SortOptions {
    bool descending = false;  ///< Equal keys keep their order in either direction.
    /// Only these bits of a key count. They are taken from its unsigned form of the same order: a signed key
    /// has its sign bit flipped, and a negative float all its bits.
    std::uint32_t begin_bit = 0;
    std::optional<std::uint32_t> end_bit{};  ///< The key's width, if absent.
    SortAlgorithm algorithm =
        SortAlgorithm::automatic;                ///< Rows and segments never wait, whatever this says.
    FloatOrder float_order = FloatOrder::total;  ///< With `numpy`, all of a float's bits count.
    /// Unless it is 0, each row of this many keys is sorted by itself. The last may be shorter.
    std::uint64_t row_length = 0;
};

/// Ranges of the keys, each of which is sorted by itself. Keys outside them are not written.
struct Segments {
    /// 32-bit words on the device, one more than the count: segment `i` is from key `offsets[i]` up to key
    /// `offsets[i + 1]`. One past the keys' count is taken as that count. If any is below the one before it,
    /// nothing is written but `count.clamped`, which is set.
    Address offsets = 0;
    Count count{};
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
    /// An argsort: each key's value is its index, in its row or segment if it has one. `values` stays 0.
    bool indices = false;
    std::optional<Segments> segments{};  ///< Instead of `options.row_length`.
};

/// Builds the pipelines now, so that the first `sort` does not. They depend on the sizes of keys and values,
/// and on whether there are indices, rows or segments, and floats in NumPy's order.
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

/// The indices that put host keys in order.
ZLANE_API Result<std::vector<std::uint32_t>> argsort(const Device& device, Type key_type, Bytes keys,
                                                     const SortOptions& options = {});

template <class Keys, class Key = std::remove_const_t<detail::ElementOf<Keys>>>
Result<std::vector<std::uint32_t>> argsort(const Device& device, Keys&& keys,
                                           const SortOptions& options = {}) {
    return argsort(device, type_of<Key>(), keys, options);
}

}  // namespace zlane
