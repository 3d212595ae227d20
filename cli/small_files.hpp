// Decoding many small files in one batch.
#pragma once

#include <span>

#include "devices.hpp"
#include "inputs.hpp"
#include "zlane/zlane.hpp"

namespace zlane::cli {

/// A run of the inputs, of which the small and sound ones are decoded. The others are left to be streamed,
/// which also finds the words for what is wrong with them.
class SmallFiles {
public:
    /// Takes as many as fit, and one at least.
    SmallFiles(std::span<const Input> inputs, const Engine& engine, const StreamOptions& options);

    [[nodiscard]] std::size_t count() const { return item_of_.size(); }
    [[nodiscard]] std::optional<Bytes> content(std::size_t input) const;

private:
    bool add(const Input& input, const StreamOptions& options);
    void decode(const Engine& engine, const StreamOptions& options);

    std::vector<std::optional<std::size_t>> item_of_;
    std::vector<Item> items_;  ///< With offsets for addresses.
    Limits limits_;
    std::string input_;
    std::vector<ItemResult> results_;
    Buffer output_;
};

}  // namespace zlane::cli
