// How long the device will take over some blocks: a model, and a factor that is learnt from the engine's
// timings.
#pragma once

#include <array>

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
    [[nodiscard]] double factor() const { return factor_; }

    void learn(double modelled, double measured);

private:
    std::array<double, 32> recent_{};
    std::size_t count_ = 0;
    double factor_ = 2;
};

}  // namespace zlane::loading
