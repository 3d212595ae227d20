// One long checksum on several threads.
//
// XXH64 is a serial chain, but one core cannot even keep that chain fed: it waits for memory, and half of its
// multiplications are outside the chain. So threads run a relay. Each loads a leg of the content and scales
// it into its own cache, waits for the leg before, and then runs the bare chain over its own.
#pragma once

#include "runtime/workers.hpp"
#include "zstd/cpu/checksum.hpp"

namespace zlane::loading {

/// The same as `checksum.add`. Waiting runners spin, so with few threads it is just that.
void add_by_relay(detail::Workers& workers, zstd::Checksum& checksum, Address content, std::uint64_t size);

}  // namespace zlane::loading
