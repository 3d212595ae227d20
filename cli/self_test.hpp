// --self-test: whether a device gives right results, in a form to paste into a bug report.
#pragma once

#include "options.hpp"

namespace zlane::cli {

/// Tests the device that was named, or else each one that opens. Returns whether no check failed.
bool self_test(const Options& options);

}  // namespace zlane::cli
