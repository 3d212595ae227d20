// A vkGetInstanceProcAddr that logs what zlane calls, and can make the GPU look different.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string>
#include <vector>

namespace zlane::test::spy {

struct State {
    VkDevice device = VK_NULL_HANDLE;  ///< Only calls on this device are logged.
    std::vector<std::string> calls;    ///< A label is logged as "{" and its name, and its end as "}".
    std::vector<VkPipelineCache> caches;
    std::string hidden_function;
    bool hide_int64 = false;
};

inline State state;

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* name);

}  // namespace zlane::test::spy
