// Comparing the runs that a device finds with those of a plain loop.
#pragma once

#include "primitives/sort_checks.hpp"

namespace zlane::test {

/// Random keys, each of which repeats until a chance of one in `mean` comes up.
template <class Key>
std::vector<Key> in_runs(Random& random, std::vector<Key> keys, std::size_t mean) {
    for (std::size_t i = 1; i < keys.size(); ++i) keys[i] = below(random, mean) == 0 ? keys[i] : keys[i - 1];
    return keys;
}

template <class Index, class Key>
void check_runs(const Device& device, const std::vector<Key>& keys, const RunOptions& options = {},
                const Layout& layout = {}) {
    const auto shifted = [&](std::size_t i) {
        return BitsOf<Key>(std::bit_cast<BitsOf<Key>>(keys[i]) >> options.shift);
    };
    const auto differs = [&](std::size_t i) {
        if (options.float_order == FloatOrder::total) return shifted(i - 1) != shifted(i);
        const SortOptions order{.float_order = FloatOrder::numpy};
        return sorts_before(keys[i - 1], keys[i], order) || sorts_before(keys[i], keys[i - 1], order);
    };
    std::vector<BitsOf<Key>> run_keys;
    std::vector<Index> starts, lengths;
    for (std::size_t i = 0; i < layout.real_count(keys.size()); ++i) {
        if (i == 0 || differs(i)) {
            run_keys.push_back(shifted(i));
            starts.push_back(Index(i));
            lengths.push_back(0);
        }
        ++lengths.back();
    }

    Case memory(device, layout, keys.size());
    const std::size_t from = memory.add_array(keys);
    const std::size_t keys_to = memory.add(sizeof(Key) * starts.size(), layout.unaligned ? sizeof(Key) : 0);
    const std::size_t starts_to = memory.add(sizeof(Index) * starts.size());
    const std::size_t lengths_to = memory.add(sizeof(Index) * starts.size());
    const std::size_t found = memory.add(4);
    const auto describe = [&](Count count) {
        return Runs{key_type_of<Key>(), memory.at(from),      count,
                    memory.at(keys_to), memory.at(starts_to), memory.at(lengths_to),
                    memory.at(found),   sizeof(Index),        options};
    };
    memory.run(describe, runs);
    memory.expect(keys_to, run_keys);
    memory.expect(starts_to, starts);
    memory.expect(lengths_to, lengths);
    memory.expect(found, std::vector{std::uint32_t(starts.size())});
}

}  // namespace zlane::test
