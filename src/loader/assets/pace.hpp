// How long the device will take over some blocks: a model, and a factor that is learnt from the engine's
// timings.
#pragma once

#include <array>
#include <optional>

#include "zstd/layout.hpp"

namespace zlane::loading {

/// The content that an item has on average, which is all that its headers tell of a compressed block's.
struct Density {
    double per_input_byte = 0;
    std::uint64_t per_block = 0;
};

/// What one batch or slice asks of the device.
struct Demand {
    // These add up.
    std::uint64_t items = 0;
    std::uint64_t blocks = 0;
    std::uint64_t input = 0;
    std::uint64_t pool = 0;
    std::uint64_t content = 0;  ///< At most.
    std::uint64_t likely_content = 0;
    std::uint64_t unshuffled = 0;  ///< An asset is unshuffled whole, in the step that has its last block.

    // These are serial, and the longest of each sets its stage's time.
    std::uint64_t longest_walk = 0;      ///< The blocks of an item.
    std::uint64_t longest_stream = 0;    ///< The sequences of a block. Two literals of a stream count as one.
    std::uint64_t longest_checksum = 0;  ///< The bytes under one checksum.
    std::uint64_t largest_content = 0;

    /// For a demand of one item: adds the block that the walk has just read.
    void add_block(const dialect::Walk& walk, const Density& density, bool verify_checksums);

    void add_item(const Demand& item);
};

/// On the device that the model was made for.
double modelled_seconds(const Demand& demand);

/// The factor from the model to this device. It follows the slow end of recent work, since a budget is a cap.
class Pace {
public:
    [[nodiscard]] double factor() const;

    /// Some work has ended. `measured` is its time, if the engine has told it.
    void learn(double modelled, std::optional<double> measured);

private:
    /// A frame is slower than all of the N before it once in N + 1, if they vary at random. So for a budget
    /// to hold in 99 frames of 100, this needs at least 99 of them.
    std::array<double, 128> recent_{};
    std::size_t count_ = 0;

    /// The least factor, which fades as work ends, since the first few frames say little about the next. It
    /// starts above 5 because a GPU that has been idle takes up to that many times as long.
    double caution_ = 6;
};

}  // namespace zlane::loading
