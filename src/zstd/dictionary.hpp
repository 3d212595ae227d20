// What is behind a `Dictionaries`.
#pragma once

#include <vector>

#include "runtime/backend.hpp"
#include "zstd/layout.hpp"

namespace zlane::zstd {

struct DictionarySet {
    /// Null if there are none.
    static const DictionarySet* of(const Dictionaries& dictionaries) { return dictionaries.set_.get(); }

    /// The device's table, or a failure if they were made for another device.
    static Result<dialect::Presets> presets_on(const detail::Backend& backend,
                                               const Dictionaries& dictionaries);

    static Span contents_of(const Dictionaries& dictionaries) {
        return of(dictionaries) ? of(dictionaries)->contents.span() : Span{};
    }

    Device device;
    std::vector<std::uint32_t> ids{};
    std::vector<dialect::Preset> presets{};  ///< The host's copy of `table`.
    Buffer table{};
    Buffer contents{};
};

}  // namespace zlane::zstd
