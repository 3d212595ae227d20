#include "zstd/stream/sizing.hpp"

#include "runtime/access.hpp"

namespace zlane::zstd {

std::uint64_t PieceSize::scratch(const Device& device) const {
    return *decode_scratch_bytes(device, {blocks(), input(), content, blocks(), 0, pool()});
}

std::uint64_t PieceSize::memory(const Device& device, std::size_t pieces) const {
    const std::uint64_t copies = detail::Access::backend(device).traits.host_addresses ? 1 : 2;
    constexpr std::uint64_t bookkeeping_per_block = 256;
    return pieces * (copies * (input() + content) + exchange() + bookkeeping_per_block * blocks()) +
           scratch(device) + largest_input;
}

std::uint64_t preferred_piece_content(const Device& device) {
    // A GPU takes a few milliseconds for a block, however many it decodes beside it.
    const bool gpu = device.info().kind != DeviceKind::cpu && !device.info().software;
    return gpu ? 64 << 20 : 8 << 20;
}

Result<PieceSize> piece_size_for(const Device& device, std::uint64_t budget) {
    PieceSize size{preferred_piece_content(device)};
    while (budget != 0 && size.memory(device) > budget) {
        if (size.content == PieceSize::smallest) {
            return Status(Code::invalid_argument, "a stream on " + device.info().id + " needs a budget of " +
                                                      std::to_string(size.memory(device)) +
                                                      " bytes, and has " + std::to_string(budget));
        }
        size.content = std::max(size.content - size.content / 8, PieceSize::smallest);
    }
    return size;
}

}  // namespace zlane::zstd
