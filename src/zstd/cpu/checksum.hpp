// Content checksums on the host.
#pragma once

#include "zlane/decode.hpp"

namespace zlane::zstd {

std::uint32_t checksum_of(Address content, std::uint64_t size);

/// Checks the content of an item that has decoded. Each of its frames but the last must state its size.
ItemResult verify_checksums(Bytes item, Bytes content);

}  // namespace zlane::zstd
