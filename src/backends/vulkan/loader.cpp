#include "backends/vulkan/loader.hpp"

#include <algorithm>

#include "backends/shared_library.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::vulkan {
namespace {

#if defined(_WIN32)
constexpr const char* library_name = "vulkan-1.dll";
#elif defined(__APPLE__)
constexpr const char* library_name = "libvulkan.1.dylib";
#else
constexpr const char* library_name = "libvulkan.so.1";
#endif

template <class Function>
Status set_function(Function& function, PFN_vkVoidFunction found, const char* name) {
    function = reinterpret_cast<Function>(found);
    if (found) return {};
    return {Code::device_unavailable,
            std::string(name) + " is missing: zlane needs an instance and a driver of Vulkan 1.3"};
}

Result<std::shared_ptr<const Instance>> wrap(PFN_vkGetInstanceProcAddr find, VkInstance handle, bool owned) {
    auto instance = std::make_shared<Instance>();
    instance->find = find;
    instance->handle = handle;
    instance->owned = owned;
#define ZLANE_FIND(name) ZLANE_TRY(set_function(instance->name, find(handle, #name), #name));
    ZLANE_VULKAN_INSTANCE_FUNCTIONS(ZLANE_FIND)
#undef ZLANE_FIND
    return {instance};
}

}  // namespace

Status check(VkResult result, const char* doing) {
    const auto failure = [&](Code code, const std::string& cause) {
        return Status(code, std::string(doing) + " failed: " + cause);
    };
    switch (result) {
        case VK_SUCCESS: return {};
        case VK_ERROR_OUT_OF_HOST_MEMORY: return failure(Code::out_of_memory, "out of host memory");
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: return failure(Code::out_of_memory, "out of device memory");
        case VK_ERROR_DEVICE_LOST: return failure(Code::device_lost, "the device was lost");
        case VK_ERROR_INCOMPATIBLE_DRIVER: return failure(Code::device_unavailable, "no driver is installed");
        case VK_ERROR_INITIALIZATION_FAILED:
            return failure(Code::device_unavailable, "no driver would start");
        default: return failure(Code::device_error, "VkResult " + std::to_string(result));
    }
}

Result<std::shared_ptr<const Instance>> Instance::create() {
    const auto library = SharedLibrary::open(library_name);
    PFN_vkGetInstanceProcAddr find = nullptr;
    if (!library || !library->find("vkGetInstanceProcAddr", find)) {
        return Status(Code::device_unavailable, "no Vulkan loader (" + library.status().message() + ")");
    }

    auto application = blank<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.pEngineName = "zlane";
    application.apiVersion = VK_API_VERSION_1_3;
    auto description = blank<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    description.pApplicationInfo = &application;
    const auto create_instance = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"));
    VkInstance handle = VK_NULL_HANDLE;
    ZLANE_TRY(check(create_instance(&description, nullptr, &handle), "starting Vulkan"));

    return wrap(find, handle, true);
}

Result<std::shared_ptr<const Instance>> Instance::borrow(PFN_vkGetInstanceProcAddr find, VkInstance handle) {
    return wrap(find, handle, false);
}

Instance::~Instance() {
    if (owned && vkDestroyInstance) vkDestroyInstance(handle, nullptr);
}

Result<std::vector<VkPhysicalDevice>> Instance::physical_devices() const {
    std::uint32_t count = 0;
    ZLANE_TRY(check(vkEnumeratePhysicalDevices(handle, &count, nullptr), "listing Vulkan devices"));
    if (count == 0) return Status(Code::device_unavailable, "the Vulkan drivers show no device");
    std::vector<VkPhysicalDevice> devices(count);
    ZLANE_TRY(check(vkEnumeratePhysicalDevices(handle, &count, devices.data()), "listing Vulkan devices"));
    std::stable_partition(devices.begin(), devices.end(), [&](VkPhysicalDevice device) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(device, &properties);
        return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    });
    return devices;
}

Status DeviceFunctions::load(const Instance& instance, VkDevice device) {
#define ZLANE_FIND(name) ZLANE_TRY(set_function(name, instance.vkGetDeviceProcAddr(device, #name), #name));
    ZLANE_VULKAN_DEVICE_FUNCTIONS(ZLANE_FIND)
#undef ZLANE_FIND
    return {};
}

Status DeviceFunctions::load_labels(const Instance& instance) {
    const auto load_one = [&](auto& function, const char* name) {
        return set_function(function, instance.find(instance.handle, name), name);
    };
    if (load_one(vkCmdBeginDebugUtilsLabelEXT, "vkCmdBeginDebugUtilsLabelEXT") &&
        load_one(vkCmdEndDebugUtilsLabelEXT, "vkCmdEndDebugUtilsLabelEXT")) {
        return {};
    }
    return {Code::device_unavailable, "debug labels need an instance with VK_EXT_debug_utils"};
}

}  // namespace zlane::detail::vulkan
