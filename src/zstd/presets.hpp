// Making presets on the host.
#pragma once

#include <array>
#include <utility>

#include "zstd/layout.hpp"

namespace zlane::zstd {

using TableSources = std::array<dialect::TableSource, dialect::ENTROPY_TABLES>;

/// Whether a table built from `built` will not do for `wanted`. It then takes note of the new source.
inline bool must_rebuild(dialect::TableSource& built, const dialect::TableSource& wanted) {
    const dialect::TableSource old = std::exchange(built, wanted);
    return old.address != wanted.address || old.mode != wanted.mode;
}

/// What a frame with no dictionary starts from.
dialect::Preset blank_preset();

/// Copies a description into the preset.
void set_table(dialect::Preset& preset, dialect::uint table, const dialect::TableSource& source);

/// A frame's tables as it starts, from the preset at this address, or from none for 0.
TableSources tables_of(Address preset);

/// Brings a frame's tables up to date with a compressed block. False if it repeats one that there is not.
bool update_tables(TableSources& tables, const dialect::BlockHeader& block,
                   const dialect::Sections& sections);

}  // namespace zlane::zstd
