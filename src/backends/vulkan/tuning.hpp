// How a row of dialect/tuning.hpp reaches a Vulkan device and its kernels.
#pragma once

#include <span>
#include <vector>

#include "backends/vulkan/loader.hpp"
#include "runtime/backend.hpp"

namespace zlane::detail::vulkan {

/// The vendor's row, or the one that the variable ZLANE_TUNING names.
Result<VendorTuning> choose_tuning(std::uint32_t vendor_id);

/// A pipeline's specialisation constants.
class Specialisation {
public:
    /// `prelude` has the values of glsl.glsl's own constants, by constant_id. Those of tuning.glsl are added.
    Specialisation(std::span<const std::uint32_t> prelude, const Backend& backend);

    /// Points into this object.
    [[nodiscard]] VkSpecializationInfo info() const;

private:
    void add(std::uint32_t id, std::uint32_t value);

    std::vector<VkSpecializationMapEntry> entries_;
    std::vector<std::uint32_t> values_;
};

}  // namespace zlane::detail::vulkan
