// Keeping the flagged items of an array, in order.
#pragma once

#include "zlane/commands.hpp"
#include "zlane/elements.hpp"

namespace zlane {

/// Addresses are aligned to their elements.
struct Compact {
    Address flags = 0;             ///< One for each item, which is kept unless its flag is zero.
    std::uint32_t flag_bytes = 1;  ///< 1 or 4.
    Address items = 0;             ///< Unused with `indices`.
    std::uint32_t item_bytes = 4;  ///< 4 or 8, also for indices.
    bool indices = false;          ///< Write the indices of the flagged items instead of the items.
    Address output = 0;            ///< Apart from the flags and the items. Only what is kept is written.
    Count count{};
    Address kept = 0;  ///< If given, receives how many were kept: 32 bits, as `Count::on_device` reads them.
};

/// Builds the pipelines now, so that the first `compact` does not.
ZLANE_API Status prepare(const Device& device, const Compact& compact);

/// Depends on `count.maximum` alone, and never falls as that grows.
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
