// A batch on the `cpu` device: threads take items, and share the large ones. Each thread has a fixed amount
// of scratch, so every item is admitted.
#pragma once

#include "runtime/recording.hpp"
#include "zstd/request.hpp"

namespace zlane::zstd {

Result<std::uint64_t> cpu_scratch_bytes(const detail::Backend& backend, const Capacity& capacity);

Status record_on_cpu(detail::Recording& recording, const Request& request);

}  // namespace zlane::zstd
