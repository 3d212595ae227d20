// The texture shuffles on the host, in both directions.
#include <cstring>

#include "primitives/unshuffle/cpu.hpp"
#include "primitives/unshuffle/layout.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace {

using namespace dialect;

/// With its size a constant, a field's copy is a move or two.
template <std::size_t bytes>
void copy_fields(Address to, u64 to_stride, Address from, u64 from_stride, u64 count) {
    for (u64 i = 0; i < count; ++i)
        std::memcpy(&object_at<char>(to + i * to_stride), &object_at<char>(from + i * from_stride), bytes);
}

/// Shuffles one of `shares` equal parts of the item if `forward`, and otherwise unshuffles it.
void rearrange_texture(const ShuffledItem& item, Shuffle shuffle, bool forward, u64 share, u64 shares) {
    constexpr u64 tile_blocks = 1024;  // They stay in the first cache from one field to the next.
    const TextureLayout layout = texture_layout_of(shuffle);
    const u64 block_bytes = SUBBLOCK_BYTES * layout.subblocks;
    const u64 blocks = shuffled_blocks(layout, item.size);
    for (u64 first = share * tile_blocks; first < blocks; first += shares * tile_blocks) {
        const u64 count = min(blocks - first, tile_blocks);
        for (uint index = 0; index < 3 * layout.subblocks; ++index) {
            const TextureField field = texture_field(layout, index / 3, index % 3);
            const u64 in_plane = shuffled_position(field, blocks, first);
            const u64 in_block = first * block_bytes + field.start;
            const auto copy = field.bytes == 1   ? copy_fields<1>
                              : field.bytes == 2 ? copy_fields<2>
                              : field.bytes == 4 ? copy_fields<4>
                                                 : copy_fields<6>;
            if (forward) {
                copy(item.output + in_plane, field.bytes, item.input + in_block, block_bytes, count);
            } else {
                copy(item.output + in_block, block_bytes, item.input + in_plane, field.bytes, count);
            }
        }
    }
    const u64 shuffled = blocks * block_bytes;
    if (share == 0) copy_fields<1>(item.output + shuffled, 1, item.input + shuffled, 1, item.size - shuffled);
}

}  // namespace

void detail::unshuffle_texture_on_cpu(const ShuffledItem& item, Shuffle shuffle, std::uint32_t share,
                                      std::uint32_t shares) {
    rearrange_texture(item, shuffle, false, share, shares);
}

Status shuffle_texture(Shuffle shuffle, WritableBytes to, Bytes from) try {
    if (!is_for_textures(shuffle)) return {Code::invalid_argument, "the shuffle is not bc1, bc3, bc4 or bc5"};
    if (to.size != from.size) {
        return {Code::invalid_argument,
                "cannot shuffle " + std::to_string(from.size) + " bytes into " + std::to_string(to.size)};
    }
    const ShuffledItem item{address_of(from.data), address_of(to.data), from.size};
    if (item.input < item.output + item.size && item.output < item.input + item.size)
        return {Code::invalid_argument, "a texture cannot be shuffled in place"};
    rearrange_texture(item, shuffle, true, 0, 1);
    return {};
}
ZLANE_CATCH

}  // namespace zlane
