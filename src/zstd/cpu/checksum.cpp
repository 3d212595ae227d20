#include "zstd/cpu/checksum.hpp"

#include "zstd/cpu/bit_reader.hpp"
#include "zstd/cpu/instructions.hpp"

namespace zlane::zstd {

using namespace dialect;

// What a GPU has just written is in no cache, and the hardware's own prefetch stops at each page.
constexpr u64 prefetch_distance = 2048;

void Checksum::scale(std::span<std::uint64_t> lanes, Address content) {
    for (std::size_t lane = 0; lane < lanes.size(); lane += 4, content += STRIPE_BYTES) {
        prefetch_line(content + prefetch_distance);
        for (std::size_t i = 0; i < 4; ++i) lanes[lane + i] = scale_input(load64_unaligned(content + 8 * i));
    }
}

void Checksum::add_scaled(std::span<const std::uint64_t> lanes) {
    auto [a, b, c, d] = accumulators_;
    for (std::size_t lane = 0; lane < lanes.size(); lane += 4) {
        a = accumulate(a, lanes[lane]);
        b = accumulate(b, lanes[lane + 1]);
        c = accumulate(c, lanes[lane + 2]);
        d = accumulate(d, lanes[lane + 3]);
    }
    accumulators_ = {a, b, c, d};
    size_ += lanes.size_bytes();
}

void Checksum::add_stripes(Address content, std::uint64_t stripes) {
    auto [a, b, c, d] = accumulators_;
    for (Address at = content; stripes != 0; --stripes, at += STRIPE_BYTES) {
        prefetch_line(at + prefetch_distance);
        a = accumulate(a, scale_input(load64_unaligned(at)));
        b = accumulate(b, scale_input(load64_unaligned(at + 8)));
        c = accumulate(c, scale_input(load64_unaligned(at + 16)));
        d = accumulate(d, scale_input(load64_unaligned(at + 24)));
    }
    accumulators_ = {a, b, c, d};
}

void Checksum::add(Address content, std::uint64_t size) {
    while (size != 0) {
        const u64 held = size_ % STRIPE_BYTES;
        const bool whole_stripes = held == 0 && size >= STRIPE_BYTES;
        const u64 taken = whole_stripes ? size - size % STRIPE_BYTES : min(size, STRIPE_BYTES - held);
        if (whole_stripes) {
            add_stripes(content, taken / STRIPE_BYTES);
        } else {
            std::memcpy(&part_stripe_[held], &object_at<const char>(content), taken);
            if (held + taken == STRIPE_BYTES) add_stripes(address_of(part_stripe_.data()), 1);
        }
        content += taken;
        size -= taken;
        size_ += taken;
    }
}

std::uint32_t Checksum::value() const {
    const auto [a, b, c, d] = accumulators_;
    return finish_checksum(a, b, c, d, address_of(part_stripe_.data()) + size_ % STRIPE_BYTES, size_);
}

}  // namespace zlane::zstd
