#include "zstd/stream/verifier.hpp"

#include <algorithm>

namespace zlane::zstd {

bool Verifier::needs_content(const Piece& piece) {
    return std::ranges::any_of(piece.parts, [](const Part& part) { return part.frame.has_checksum; });
}

void Verifier::verify(Piece& piece) {
    std::uint64_t done = 0;
    for (const Part& part : piece.parts) {
        const Address content = dialect::address_of(piece.output.data()) + done;
        done += part.size;
        if (!part.frame.has_checksum) continue;
        if (part.opens) open_frame_ = {};
        open_frame_.add(content, part.size);
        if (!part.closes || open_frame_.value() == part.checksum) continue;
        piece.status = to_status({Code::checksum_mismatch, 0, 0, part.position_of(part.end)});
        piece.content_bytes = done;
        return;
    }
}

}  // namespace zlane::zstd
