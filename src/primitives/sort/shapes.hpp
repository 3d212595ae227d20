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

/// Whether its long tiles take the variant that can join keys and values (sort_args.h).
inline bool may_join(const Sort& sort) { return !is_general(sort) && carried_value_bytes(sort) == 4; }

struct SortShape {
    std::uint32_t long_tile;    ///< The keys in a tile of scatter_tiles.
    std::uint32_t short_tile;   ///< The same in a sort of few keys.
    std::uint32_t few_keys;     ///< The most that count as few.
    std::uint32_t group_limit;  ///< The most keys that one group of sort_bundles takes.
    std::uint32_t short_row;    ///< The longest row that sort_short_rows takes.

    [[nodiscard]] bool has_few_keys(const Sort& sort) const { return sort.count.maximum <= few_keys; }
    [[nodiscard]] std::uint32_t tile_size(const Sort& sort) const {
        return has_few_keys(sort) ? short_tile : long_tile;
    }
};

inline SortShape shape_of(const Backend& backend, const Sort& sort) {
    using namespace dialect;
#define TUNING(column) backend.traits.tuning.column
    const uint shared_bytes = backend.traits.shared_bytes;
    const uint key_words = size_of(sort.key_type) == 8 ? 2 : 1;
    const uint waves = SORT_WAVES(shared_bytes, backend.info.wave_size);
    const uint most_rows = SORT_ROWS(shared_bytes, waves, key_words, carried_value_bytes(sort) / 4);
    const uint rows = may_join(sort) ? min(most_rows, MOST_JOINED_ROWS) : most_rows;
    const uint bundle_rows = BUNDLE_ROWS(shared_bytes, waves, key_words);
#undef TUNING
    const uint threads = waves * backend.info.wave_size;
    // Keys are few while their long tiles would fill only a small part of the device. The general form of a
    // long tile is slower, so short ones stay ahead of it for longer.
    const uint few_tiles =
        tiles_of(backend.traits.resident_threads / PRIMITIVE_THREADS, is_general(sort) ? 12 : 24);
    return {.long_tile = rows * threads,
            .short_tile = min(rows, SHORT_TILE_ROWS) * threads,
            .few_keys = few_tiles * rows * threads,
            .group_limit = bundle_rows * threads,
            .short_row = NETWORK_KEYS * backend.info.wave_size};
}

}  // namespace zlane::detail
