#include "backends/vulkan/tuning.hpp"

#include <cstdlib>
#include <string_view>

namespace zlane::detail::vulkan {
namespace {

Result<VendorTuning> tuning_named(std::string_view name) {
    constexpr std::string_view withheld = ",no-forward-progress";
    const bool withholds = name.ends_with(withheld);
    if (withholds) name.remove_suffix(withheld.size());
    std::string names;
    for (VendorTuning row : vendor_tunings) {
        if (withholds) row.uses_forward_progress = false;
        if (name == row.name) return row;
        names += std::string(names.empty() ? "" : ", ") + row.name;
    }
    return Status(Code::invalid_argument, "ZLANE_TUNING must be one of " + names + ", with or without '" +
                                              std::string(withheld) + "' after it");
}

}  // namespace

Result<VendorTuning> choose_tuning(std::uint32_t vendor_id) {
    const char* forced = std::getenv("ZLANE_TUNING");
    if (forced != nullptr && *forced != '\0') return tuning_named(forced);
    for (const VendorTuning& row : vendor_tunings) {
        if (row.vendor_id == vendor_id) return row;
    }
    return other_tuning;
}

Specialisation::Specialisation(std::span<const std::uint32_t> prelude, const Backend& backend) {
    for (std::uint32_t id = 0; id < prelude.size(); ++id) add(id, prelude[id]);

    // Lavapipe takes the prelude's general forms, and with NVIDIA's row those of GPUs, so that tests run
    // both.
    const DeviceInfo& device = backend.info;
    const bool nvidia = backend.traits.tuning.nvidia_forms && device.wave_size <= 32;
    const bool as_gpu = nvidia || !device.software;
    add(16, nvidia);
    add(17, as_gpu && device.wave_size <= 32);  // ONE_WORD_BALLOTS
    add(18, as_gpu);                            // WRITTEN_OUT_REPEATS, which lavapipe is slow to compile.
    add(19,
        as_gpu && !(device.software && device.wave_size >= 16));  // WIDE_SHIFTS, on which it then crashes.
    add(20, backend.traits.forward_progress);

#define COLUMN(id, column, placeholder) add(id, backend.traits.tuning.column);
#include "dialect/tuning_columns.h"
#undef COLUMN
}

VkSpecializationInfo Specialisation::info() const {
    return {static_cast<std::uint32_t>(entries_.size()), entries_.data(),
            sizeof(std::uint32_t) * values_.size(), values_.data()};
}

void Specialisation::add(std::uint32_t id, std::uint32_t value) {
    entries_.push_back({id, static_cast<std::uint32_t>(sizeof value * values_.size()), sizeof value});
    values_.push_back(value);
}

}  // namespace zlane::detail::vulkan
