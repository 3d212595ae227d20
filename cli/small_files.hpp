// Decoding many small files in one load.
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
    static constexpr std::size_t most_files = 1024;

    /// Chooses from the first of the inputs.
    SmallFiles(std::span<const Input> inputs, const Engine& engine, const StreamOptions& options);

    /// Has them decoded meanwhile, and not only in `wait`.
    void start();

    /// Returns how many of the inputs it has dealt with: as many as fit, and one at least.
    std::size_t wait();

    [[nodiscard]] std::optional<Bytes> content(std::size_t input) const;

private:
    std::vector<std::optional<std::size_t>> item_of_;  ///< For each input, unless it is left to be streamed.
    std::vector<std::size_t> input_of_;
    std::unique_ptr<char[]> room_;
    Load load_;
    Loaded loaded_;
    std::optional<Loader> loader_;  ///< These two come last, as their work writes to the room.
    std::optional<Ticket> ticket_;
};

}  // namespace zlane::cli
