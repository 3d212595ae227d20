// Keeping the flagged items of an array, in order.
#pragma once

#include "zlane/commands.hpp"
#include "zlane/elements.hpp"

namespace zlane {

/// One more array for the same flags. Its fields are as those of `Compact`.
struct CompactArray {
    Address items = 0;
    std::uint32_t item_bytes = 4;
    bool indices = false;
    Address output = 0;
};

/// Flags are aligned to their size, and the arrays to 4 bytes.
struct Compact {
    Address flags = 0;             ///< One for each item, which is kept unless its flag is zero.
    std::uint32_t flag_bytes = 1;  ///< 1 or 4.
    Address items = 0;             ///< Unused with `indices`.
    std::uint32_t item_bytes = 4;  ///< Any multiple of 4. Indices have 4 or 8.
    bool indices = false;          ///< Write the indices of the flagged items instead of the items.
    Address output = 0;            ///< Apart from the flags and the items. Only what is kept is written.
    Count count{};
    Address kept = 0;  ///< If given, receives how many were kept: 32 bits, as `Count::on_device` reads them.
    /// The flags are a mask, in which item `i` has bit `i % 8` of byte `i / 8`. `flag_bytes` stays 1.
    bool bit_flags = false;
    /// Further arrays, described in host memory that is read only during the call. One pass takes four
    /// arrays, or on WebGPU two at least.
    const CompactArray* more = nullptr;
    std::size_t more_count = 0;
};

/// Builds the pipelines for these sizes of flags and items now, so that the first `compact` does not.
ZLANE_API Status prepare(const Device& device, const Compact& compact);

/// Depends on `count.maximum`, and on the bytes in an item of all the arrays where those are over 128.
/// It never falls as either grows.
ZLANE_API Result<std::uint64_t> scratch_bytes(const Device& device, const Compact& compact);

/// Appends a compaction. `scratch` is 16-byte aligned and may be dirty.
ZLANE_API Status compact(Commands& commands, const Compact& compact, Span scratch);

/// Compacts device memory now, with scratch of its own.
ZLANE_API Status compact(const Device& device, const Compact& compact);

/// Moves the flagged host items to the front, and returns how many there are.
ZLANE_API Result<std::size_t> compact(const Device& device, std::uint32_t item_bytes, WritableBytes items,
                                      std::uint32_t flag_bytes, Bytes flags);

template <class Items, class Flags, class Element = detail::ElementOf<Items>,
          class Flag = detail::ElementOf<Flags>>
Result<std::size_t> compact(const Device& device, Items&& items, Flags&& flags) {
    return compact(device, sizeof(Element), items, sizeof(Flag), flags);
}

}  // namespace zlane
