// A content checksum on the host, fed in pieces of any size.
#pragma once

#include <array>

#include "zstd/layout.hpp"

namespace zlane::zstd {

class Checksum {
public:
    void add(Address content, std::uint64_t size);
    [[nodiscard]] std::uint32_t value() const;

private:
    void add_stripes(Address content, std::uint64_t stripes);

    std::array<std::uint64_t, 4> accumulators_{dialect::first_accumulator(0), dialect::first_accumulator(1),
                                               dialect::first_accumulator(2), dialect::first_accumulator(3)};
    std::uint64_t size_ = 0;
    std::array<std::uint8_t, dialect::STRIPE_BYTES> part_stripe_{};
};

}  // namespace zlane::zstd
