// Runs of equal keys. In sorted keys those are the distinct values, and the range that each one has.
#pragma once

#include "zlane/commands.hpp"
#include "zlane/elements.hpp"

namespace zlane {

struct RunOptions {
    /// Drops this many of each key's lowest bits, as if it were unsigned. It is below the key's width.
    std::uint32_t shift = 0;
    FloatOrder float_order = FloatOrder::total;  ///< Which floats are equal. `numpy` takes no shift.
};

/// Addresses are aligned to their elements. Each output may be left out, is apart from the keys, and needs
/// room only for the runs that there are.
struct Runs {
    Type key_type = Type::u32;
    Address keys = 0;
    Count count{};
    Address run_keys = 0;           ///< Each run's first key, shifted.
    Address starts = 0;             ///< The index of that key.
    Address lengths = 0;            ///< How many keys the run has.
    Address found = 0;              ///< The number of runs: 32 bits, as `Count::on_device` reads them.
    std::uint32_t index_bytes = 4;  ///< Of a start or a length: 4 or 8.
    RunOptions options{};
};

/// Builds the pipelines for keys of this size now, so that the first `runs` does not.
ZLANE_API Status prepare(const Device& device, const Runs& runs);

/// Depends on `count.maximum` alone, and never falls as that grows.
ZLANE_API Result<std::uint64_t> scratch_bytes(const Device& device, const Runs& runs);

/// Appends the search for runs. `scratch` is 16-byte aligned and may be dirty.
ZLANE_API Status runs(Commands& commands, const Runs& runs, Span scratch);

/// Finds the runs in device memory now, with scratch of its own.
ZLANE_API Status runs(const Device& device, const Runs& runs);

struct Run {
    std::uint32_t start = 0;
    std::uint32_t length = 0;
};

/// Finds the runs in host keys.
ZLANE_API Result<std::vector<Run>> runs(const Device& device, Type key_type, Bytes keys,
                                        const RunOptions& options = {});

template <class Keys, class Key = std::remove_const_t<detail::ElementOf<Keys>>>
Result<std::vector<Run>> runs(const Device& device, Keys&& keys, const RunOptions& options = {}) {
    return runs(device, type_of<Key>(), keys, options);
}

}  // namespace zlane
