// Checks a stream's checksums on the host, where one core hashes a frame several times faster than a wave.
#pragma once

#include "zstd/cpu/checksum.hpp"
#include "zstd/stream/piece.hpp"

namespace zlane::zstd {

class Verifier {
public:
    static bool needs_content(const Piece& piece);

    /// Takes the pieces in order, once downloaded. A wrong checksum ends the piece's content with its frame.
    void verify(Piece& piece);

private:
    Checksum open_frame_;
};

}  // namespace zlane::zstd
