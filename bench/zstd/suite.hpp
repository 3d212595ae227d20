// The Zstandard rows.
#pragma once

#include "bench.hpp"

namespace zlane::bench {

void run_zstd_suite(const Options& options, const std::vector<Device>& devices, Report& report);

}  // namespace zlane::bench
