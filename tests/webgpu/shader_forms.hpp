// Every kernel's WGSL, as some kinds of device would get it.
#pragma once

#include <map>

#include "backends/webgpu/shaders.hpp"
#include "kernel_list.hpp"

namespace zlane::test {

/// By the names of the device and the kernel.
inline std::map<std::string, std::string> shader_forms(const detail::webgpu::Description& api) {
    struct Imagined final : detail::Backend {
        Result<std::unique_ptr<detail::Allocation>> allocate(std::uint64_t, Memory) override {
            return Status();
        }
        Status prepare(const detail::Kernel&) override { return {}; }
        Result<std::unique_ptr<detail::CommandList>> create_list() override { return Status(); }
    };
    std::map<std::string, std::string> forms;
    for (const detail::VendorTuning& row : detail::vendor_tunings) {
        const bool is_other = row.vendor_id == 0;
        Imagined device;
        device.info.wave_size = is_other ? 4 : row.wave_size;
        device.info.software = is_other;
        device.traits.tuning = row;
        device.traits.shared_bytes =
            ((row.nvidia_forms ? 48U : 32U) << 10) - detail::webgpu::spare_shared_bytes;
        device.traits.slots = 8;
        for (const detail::Kernel* kernel : kernels::all) {
            // One row has exact pipelines, with a slot of each kind, and provenances that lie in none.
            const detail::webgpu::Shape exact{
                3, 1, {{0x1FF00, true, false}, {0xF0, true, false}, {0x1000E, false, true}}};
            const auto shape =
                row.wave_size == 8 ? exact : detail::webgpu::usual_shape(*kernel, device.traits);
            forms[std::string(row.name) + "-" + kernel->name] =
                detail::webgpu::shader_text(*kernel, shape, device, api, row.nvidia_forms || is_other);
        }
    }
    return forms;
}

}  // namespace zlane::test
