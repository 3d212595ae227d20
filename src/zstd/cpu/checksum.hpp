// A content checksum on the host, fed in pieces of any size.
#pragma once

#include <array>
#include <span>

#include "zstd/layout.hpp"

namespace zlane::zstd {

class Checksum {
public:
    void add(Address content, std::uint64_t size);
    [[nodiscard]] std::uint32_t value() const;

    /// The bytes that would complete the last stripe.
    [[nodiscard]] std::uint64_t rest_of_stripe() const { return (0 - size_) % dialect::STRIPE_BYTES; }

    /// `add` for whole stripes, in two halves. The first depends on nothing that came before, so any thread
    /// can do it ahead of time. The second needs the last stripe to be complete.
    static void scale(std::span<std::uint64_t> lanes, Address content);
    void add_scaled(std::span<const std::uint64_t> lanes);

private:
    void add_stripes(Address content, std::uint64_t stripes);

    std::array<std::uint64_t, 4> accumulators_{dialect::first_accumulator(0), dialect::first_accumulator(1),
                                               dialect::first_accumulator(2), dialect::first_accumulator(3)};
    std::uint64_t size_ = 0;
    std::array<std::uint8_t, dialect::STRIPE_BYTES> part_stripe_{};
};

}  // namespace zlane::zstd
