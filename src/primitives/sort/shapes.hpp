// The sizes of the sort's tiles on a device. The kernels work them out from the same macros.
#pragma once

#include "primitives/sort/passes.hpp"
#include "runtime/backend.hpp"

namespace zlane::detail {

/// Whether it takes the general variants of scatter_tiles.
inline bool is_general(const Sort& sort) {
    return size_of(sort.key_type) == 2 || merges_keys(sort.key_type, sort.options.float_order) ||
           has_parts(sort);
}

struct SortShape {
    std::uint32_t tile_size;    ///< The keys in a tile of scatter_tiles.
    std::uint32_t group_limit;  ///< The most keys that one group of sort_bundles takes.
};

inline SortShape shape_of(const Backend& backend, const Sort& sort) {
    using namespace dialect;
#define TUNING(column) backend.traits.tuning.column
    const uint shared_bytes = backend.traits.shared_bytes;
    const uint key_words = size_of(sort.key_type) == 8 ? 2 : 1;
    const uint waves = SORT_WAVES(shared_bytes, backend.info.wave_size);
    const uint rows = SORT_ROWS(shared_bytes, waves, key_words, carried_value_bytes(sort) / 4);
    const uint bundle_rows = BUNDLE_ROWS(shared_bytes, waves, key_words);
#undef TUNING
    return {rows * waves * backend.info.wave_size, bundle_rows * waves * backend.info.wave_size};
}

}  // namespace zlane::detail
