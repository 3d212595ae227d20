#include "zstd/presets.hpp"

#include <algorithm>
#include <cstring>

namespace zlane::zstd {

using namespace dialect;

Preset blank_preset() {
    Preset preset{};
    std::ranges::fill(preset.modes, MODE_REPEAT);
    preset.repeats = frame_start_offsets();
    return preset;
}

void set_table(Preset& preset, uint table, const TableSource& source) {
    preset.modes[table] = source.mode;
    std::memmove(&preset.descriptions[table * DESCRIPTION_BYTES / sizeof(uint)],
                 &object_at<const char>(source.address), min(source.size, DESCRIPTION_BYTES));
}

TableSources tables_of(Address preset) {
    TableSources tables{};
    for (uint table = 0; table < ENTROPY_TABLES; ++table) tables[table] = preset_table(preset, table);
    return tables;
}

bool update_tables(TableSources& tables, const BlockHeader& block, const Sections& sections) {
    for (uint table = 0; table < ENTROPY_TABLES; ++table) {
        if (defines_table(sections, table))
            tables[table] = block_table(block.content, block.size, sections, table);
        if (uses_table(sections, table) && tables[table].mode == MODE_REPEAT) return false;
    }
    return true;
}

}  // namespace zlane::zstd
