// Checks a stream's checksums on the host, which hashes a frame ten times as fast as a wave does.
#pragma once

#include "loader/stream/piece.hpp"
#include "zstd/cpu/checksum.hpp"

namespace zlane::loading {

class Verifier {
public:
    /// Takes the pieces in order, once decoded. Content that the host cannot reach is downloaded as it is
    /// hashed. A wrong checksum ends the piece's content with its frame; what comes back is about the device.
    Status verify(const Device& device, Piece& piece);

private:
    zstd::Checksum open_frame_;
};

}  // namespace zlane::loading
