#include "support/devices.hpp"

#include <map>

#include "runtime/access.hpp"
#include "simulator/simulator.hpp"
#include "support/required.hpp"

namespace zlane::test {
namespace {

/// Each has a vendor's row, and AMD's and Intel's have those vendors' shared memory and no forward progress.
simulator::Config simulated_device(std::uint32_t wave_size) {
    const auto like = [&](const detail::VendorTuning& row, std::uint32_t shared_kib) {
        return simulator::Config{.wave_size = wave_size,
                                 .forward_progress = row.uses_forward_progress,
                                 .shared_bytes = shared_kib << 10,
                                 .tuning = row};
    };
    switch (wave_size) {
        case 4: return like(detail::intel_tuning, 64);
        case 32: return like(detail::nvidia_tuning, 32);
        case 64: return like(detail::amd_tuning, 64);
        default: return like(detail::other_tuning, 32);
    }
}

Result<Device> open_named(const std::string& name) {
    if (!name.starts_with("sim")) return Device::open(name);
    return simulator::open(simulated_device(static_cast<std::uint32_t>(std::stoul(name.substr(3)))));
}

/// Keeps devices open from test to test, and closes them before the drivers' own exit handlers run.
struct OpenDevices : testing::Environment {
    void TearDown() override { devices.clear(); }
    std::map<std::string, Result<Device>> devices;
};

auto* const open_devices = static_cast<OpenDevices*>(testing::AddGlobalTestEnvironment(new OpenDevices));

}  // namespace

std::vector<std::string> device_names() {
    return {"cpu", "cuda", "vulkan", "webgpu", "d3d12", "sim4", "sim32", "sim64", "sim128"};
}

const detail::VendorTuning& DeviceTest::tuning() const {
    return detail::Access::backend(device()).traits.tuning;
}

void DeviceTest::SetUp() {
    auto& devices = open_devices->devices;
    if (!devices.contains(GetParam())) devices.emplace(GetParam(), open_named(GetParam()));
    const Result<Device>& opened = devices.at(GetParam());
    if (opened) {
        device_ = *opened;
        return;
    }
    if (is_required(GetParam())) FAIL() << opened.status().message();
    GTEST_SKIP() << opened.status().message();
}

}  // namespace zlane::test
