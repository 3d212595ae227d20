// One suite for every device: a test that derives from DeviceTest runs on each.
#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "dialect/tuning.hpp"
#include "support/must.hpp"
#include "zlane/zlane.hpp"

namespace zlane::test {

using Data = std::vector<std::uint8_t>;

/// Throws on failure, which fails the test with the message.
using support::must;

/// "cpu", "cuda", "vulkan", "webgpu", and "sim4" to "sim128", each of which has another vendor's row of
/// tuning.
std::vector<std::string> device_names();

/// Skips if the device is missing, unless ZLANE_TEST_REQUIRE names it.
class DeviceTest : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override;

    [[nodiscard]] const Device& device() const { return *device_; }
    [[nodiscard]] const detail::VendorTuning& tuning() const;
    [[nodiscard]] static bool simulated() { return GetParam().starts_with("sim"); }
    [[nodiscard]] static bool runs_kernels() { return GetParam() != "cpu"; }

    /// Scales a test's work to the device: the simulator is a thousand times slower than the rest.
    [[nodiscard]] static std::size_t effort(std::size_t on_simulator, std::size_t elsewhere) {
        return simulated() ? on_simulator : elsewhere;
    }

private:
    std::optional<Device> device_;
};

#define ZLANE_ON_EVERY_DEVICE(Suite)                                                  \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(zlane::test::device_names()), \
                             [](const auto& instance) { return instance.param; })

}  // namespace zlane::test

namespace zlane {
inline std::ostream& operator<<(std::ostream& stream, Code code) { return stream << name_of(code); }
}  // namespace zlane
