#include "zstd/cpu/checksum.hpp"

#include "zstd/cpu/entropy.hpp"

namespace zlane::zstd {

using namespace dialect;

std::uint32_t checksum_of(Address content, std::uint64_t size) {
    u64 a = first_accumulator(0);
    u64 b = first_accumulator(1);
    u64 c = first_accumulator(2);
    u64 d = first_accumulator(3);
    for (u64 at = content; content + size - at >= STRIPE_BYTES; at += STRIPE_BYTES) {
        a = accumulate(a, scale_lane(load64_unaligned(at)));
        b = accumulate(b, scale_lane(load64_unaligned(at + 8)));
        c = accumulate(c, scale_lane(load64_unaligned(at + 16)));
        d = accumulate(d, scale_lane(load64_unaligned(at + 24)));
    }
    return finish_checksum(a, b, c, d, content, size);
}

ItemResult verify_checksums(Bytes item, Bytes content) {
    u64 done = 0;
    Walk walk = start_walk(address_of(item.data), item.size);
    while (next_block(walk)) {
        if (!walk.block.last) continue;
        const u64 size = walk.frame.has_content_size ? walk.frame.content_size : content.size - done;
        const u64 stored = walk.at - CHECKSUM_BYTES;
        if (walk.frame.has_checksum &&
            read_le(stored, CHECKSUM_BYTES) != checksum_of(address_of(content.data) + done, size)) {
            return {Code::checksum_mismatch, 0, 0, stored - address_of(item.data)};
        }
        done += size;
    }
    return {Code::ok, 0, content.size, 0};
}

}  // namespace zlane::zstd
