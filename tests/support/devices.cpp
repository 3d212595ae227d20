#include "support/devices.hpp"

#include <map>

#include "simulator/simulator.hpp"
#include "support/required.hpp"

namespace zlane::test {
namespace {

Result<Device> open_named(const std::string& name) {
    if (!name.starts_with("sim")) return Device::open(name);
    simulator::Config config;
    config.wave_size = static_cast<std::uint32_t>(std::stoul(name.substr(3)));
    return simulator::open(config);
}

/// Keeps devices open from test to test, and closes them before the drivers' own exit handlers run.
struct OpenDevices : testing::Environment {
    void TearDown() override { devices.clear(); }
    std::map<std::string, Result<Device>> devices;
};

auto* const open_devices = static_cast<OpenDevices*>(testing::AddGlobalTestEnvironment(new OpenDevices));

}  // namespace

std::vector<std::string> device_names() {
    return {"cpu", "cuda", "vulkan", "sim4", "sim32", "sim64", "sim128"};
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
