#include "backends/tuning.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace zlane::detail {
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

void guess_size(Traits& traits, bool software) {
    traits.size_is_guessed = true;
    traits.resident_threads = software ? 256 * std::max(std::thread::hardware_concurrency(), 1U) : 1 << 18;
}

std::vector<Constant> constants_for(const Backend& backend, bool whole_waves) {
    // Lavapipe takes the prelude's general forms, and with NVIDIA's row those of GPUs, so that tests run
    // both.
    const DeviceInfo& device = backend.info;
    const bool nvidia = backend.traits.tuning.nvidia_forms && device.wave_size <= 32;
    const bool as_gpu = nvidia || !device.software;
    return {
        {0, device.wave_size},
        {1, backend.traits.shared_bytes},
        {2, whole_waves},
        {3, device.software},
        {16, nvidia},
        {17, as_gpu && device.wave_size <= 32},  // ONE_WORD_BALLOTS
        {18, as_gpu},                            // WRITTEN_OUT_REPEATS, which lavapipe is slow to compile.
        {19,
         as_gpu && !(device.software && device.wave_size >= 16)},  // WIDE_SHIFTS, on which it then crashes.
        {20, backend.traits.forward_progress},
        {21, device.kind == DeviceKind::vulkan},  // BYTE_STORES
#define COLUMN(id, column, placeholder) {id, backend.traits.tuning.column},
#include "dialect/tuning_columns.h"
#undef COLUMN
    };
}

}  // namespace zlane::detail
