// Decoding one item on the CPU.
#pragma once

#include "zstd/cpu/crew.hpp"
#include "zstd/request.hpp"

namespace zlane::zstd {

/// Gives the status that the kernels give: of several faults, the one that their stages would find first.
/// `ends`, if given, is the place of the item's first block in `Request::frame_ends`.
ItemResult decode_item(Crew& crew, const Item& item, const Request& request, dialect::FrameEnd* ends);

/// The next blocks of an item that is a batch by itself. Once it has ended, the result is left alone.
void decode_item_slice(Crew& crew, const Item& item, const Request& request, ItemResult& result);

}  // namespace zlane::zstd
