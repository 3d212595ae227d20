// One long checksum on several threads.
//
// XXH64 is a serial chain, but one core cannot even keep that chain fed: it waits for memory, and half of its
// multiplications are outside the chain. So threads run a relay. Each *runner* takes a *leg* of the content
// and scales it, which is to do those multiplications, into its own cache. It waits for the leg before, and
// then runs the bare chain over its own:
//
//     one runner    | chain 0 | scale 3, and wait | chain 3 |
//     another       | scale 1 | chain 1 | scale 4, and wait | chain 4 |
//     a third       | scale 2, and wait | chain 2 | scale 5, and wait | chain 5 |
#pragma once

#include "runtime/workers.hpp"
#include "zstd/cpu/checksum.hpp"

namespace zlane::loading {

/// Has the effect of `checksum.add`. Waiting runners spin, so with few threads or little content it simply
/// calls that.
void add_by_relay(detail::Workers& workers, zstd::Checksum& checksum, Address content, std::uint64_t size);

}  // namespace zlane::loading
