// Zstandard dictionaries, prepared once for a device and reused.
#pragma once

#include <memory>
#include <vector>

#include "zlane/device.hpp"

namespace zlane {

namespace zstd {
struct DictionarySet;
}

enum class DictionaryFormat {
    automatic,  ///< Trained if it starts with the dictionary magic number, and otherwise raw.
    raw,        ///< Plain content, whatever it starts with: the old file of `zstd --patch-from`.
};

struct DictionarySource {
    Bytes bytes;
    DictionaryFormat format = DictionaryFormat::automatic;
};

/// A shared handle to dictionaries in one device's memory. Copies are cheap, and any thread may use one.
///
/// A frame that names an ID gets the dictionary with that ID, or fails with `dictionary_needed`. A frame that
/// names none gets the dictionary that has no ID, as raw ones do; failing that, the only one, if there is
/// just one.
class ZLANE_API Dictionaries {
public:
    /// No dictionaries, for any device.
    Dictionaries() = default;

    /// Checks and copies the sources. Fails if one is damaged, or if two have the same ID.
    static Result<Dictionaries> create(const Device& device, const std::vector<DictionarySource>& sources);

    /// The same for one.
    static Result<Dictionaries> create_one(const Device& device, Bytes bytes,
                                           DictionaryFormat format = DictionaryFormat::automatic);

    /// Their IDs, in ascending order; 0 for one that has none. Empty if the host is out of memory.
    [[nodiscard]] std::vector<std::uint32_t> ids() const;

private:
    friend struct zstd::DictionarySet;
    std::shared_ptr<const zstd::DictionarySet> set_;
};

}  // namespace zlane
