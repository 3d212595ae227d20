// --list-devices.
#pragma once

namespace zlane::cli {

void print_devices();

}  // namespace zlane::cli
