// Checks a stream's checksums on the host, which hashes a frame ten times as fast as a wave does.
#pragma once

#include "loader/stream/piece.hpp"
#include "zstd/cpu/checksum.hpp"

namespace zlane::loading {

class Verifier {
public:
    /// Takes the pieces in order, once they are decoded. Content that the host cannot reach is downloaded as
    /// it is hashed. A wrong checksum fails the piece, and not the call, and ends its content with that
    /// frame.
    Status verify(const Device& device, Piece& piece);

private:
    zstd::Checksum open_frame_;  ///< The hash so far of the frame that the last piece ended in.
};

}  // namespace zlane::loading
