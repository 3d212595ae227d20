#include "devices.hpp"

#include <cstdio>

#include "zlane/device.hpp"

namespace zlane::cli {

void print_devices() {
    for (const DeviceInfo& device : list_devices()) {
        std::printf("%-9s %s", device.id.c_str(), device.name.c_str());
        if (!device.problem.empty()) {
            std::printf("%sunavailable: %s", device.name.empty() ? "" : ", ", device.problem.c_str());
        } else if (device.kind != DeviceKind::cpu) {
            std::printf(", wave size %u, %.1f GiB%s", device.wave_size,
                        static_cast<double>(device.memory_bytes) / (1 << 30),
                        device.software ? ", software" : "");
        }
        std::printf("\n");
    }
}

}  // namespace zlane::cli
