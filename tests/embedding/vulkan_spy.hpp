// A vkGetInstanceProcAddr that logs what zlane calls, and can make the GPU look different.
#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <string>
#include <vector>

namespace zlane::test::spy {

struct State {
    VkDevice device = VK_NULL_HANDLE;  ///< Only calls on this device are logged.
    std::vector<std::string> calls;    ///< A label is logged as "{" and its name, and its end as "}".
    std::vector<VkPipelineCache> caches;
    std::string hidden_function;

    // The disguise.
    std::vector<std::string> hidden_extensions;
    std::vector<std::string> added_extensions;
    std::vector<std::function<void(VkBaseOutStructure&)>> edits;  ///< See `disguise`.
    /// Called on the memory that zlane mapped last, after each wait on a VkDevice of its own.
    std::function<void(void*)> after_probe;
    bool refuses_devices = false;

    std::vector<std::string> extensions;  ///< Of the last VkDevice that zlane created.
    int devices_created = 0;
    std::vector<std::uint32_t> module;  ///< The last that was given to `device`.
};

inline State state;

/// From now on, `edit` changes each such structure of features or properties once the driver has filled it
/// in.
template <class Structure>
void disguise(VkStructureType type, void (*edit)(Structure&)) {
    state.edits.emplace_back([=](VkBaseOutStructure& link) {
        if (link.sType == type) edit(reinterpret_cast<Structure&>(link));
    });
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* name);

}  // namespace zlane::test::spy
