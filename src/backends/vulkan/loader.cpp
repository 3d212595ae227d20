#include "backends/vulkan/loader.hpp"

#include <algorithm>
#include <cstdlib>

#include "backends/shared_library.hpp"
#include "backends/vulkan/loader_places.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::vulkan {
namespace {

// The first headers of Vulkan 1.3 lack these two.
constexpr const char* portability_enumeration = "VK_KHR_portability_enumeration";
constexpr VkInstanceCreateFlags enumerate_portability_bit = 1;

template <class Function>
Status set_function(Function& function, PFN_vkVoidFunction found, const char* name) {
    function = reinterpret_cast<Function>(found);
    if (found) return {};
    return {Code::device_unavailable,
            std::string(name) + " is missing: zlane needs an instance and a driver of Vulkan 1.2"};
}

/// If none loads, the error is that of the first place, which is the usual one.
Result<PFN_vkGetInstanceProcAddr> open_loader() {
    std::string cause;
    for (const std::string& place : loader_places(this_system, std::getenv("VULKAN_SDK"))) {
        const auto library = SharedLibrary::open(place.c_str());
        PFN_vkGetInstanceProcAddr find = nullptr;
        if (library && library->find("vkGetInstanceProcAddr", find)) return find;
        if (cause.empty())
            cause = library ? place + " has no vkGetInstanceProcAddr" : library.status().message();
    }
    return Status(Code::device_unavailable, "no Vulkan loader (" + cause + ")");
}

/// The loader hides drivers that are layered over another API, such as MoltenVK, unless it is asked for them.
/// It is an error to ask a loader that is too old to hide them.
bool hides_portability_drivers(PFN_vkGetInstanceProcAddr find) {
    const auto enumerate = reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(
        find(nullptr, "vkEnumerateInstanceExtensionProperties"));
    return enumerate && Extensions([&](std::uint32_t* count, VkExtensionProperties* listed) {
                            return enumerate(nullptr, count, listed);
                        }).has(portability_enumeration);
}

Result<std::shared_ptr<const Instance>> wrap(PFN_vkGetInstanceProcAddr find, VkInstance handle,
                                             std::uint32_t api_version, bool owned) {
    auto instance = std::make_shared<Instance>();
    instance->api_version = api_version;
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
        case VK_ERROR_TOO_MANY_OBJECTS:
            return failure(Code::out_of_memory, "the driver allows no more of them");
        case VK_ERROR_DEVICE_LOST: return failure(Code::device_lost, "the device was lost");
        case VK_ERROR_INCOMPATIBLE_DRIVER: return failure(Code::device_unavailable, "no driver is installed");
        case VK_ERROR_INITIALIZATION_FAILED:
            return failure(Code::device_unavailable, "no driver would start");
        default: return failure(Code::device_error, "VkResult " + std::to_string(result));
    }
}

bool Extensions::has(std::string_view name) const {
    return std::any_of(listed_.begin(), listed_.end(), [&](const VkExtensionProperties& extension) {
        return name == extension.extensionName;
    });
}

Result<std::shared_ptr<const Instance>> Instance::create() {
    const auto loader = open_loader();
    ZLANE_TRY(loader);
    const PFN_vkGetInstanceProcAddr find = *loader;

    auto application = blank<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.pEngineName = "zlane";
    application.apiVersion = VK_API_VERSION_1_3;
    auto description = blank<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    description.pApplicationInfo = &application;
    if (hides_portability_drivers(find)) {
        description.flags = enumerate_portability_bit;
        description.enabledExtensionCount = 1;
        description.ppEnabledExtensionNames = &portability_enumeration;
    }
    PFN_vkCreateInstance create_instance = nullptr;
    ZLANE_TRY(set_function(create_instance, find(nullptr, "vkCreateInstance"), "vkCreateInstance"));
    VkInstance handle = VK_NULL_HANDLE;
    ZLANE_TRY(check(create_instance(&description, nullptr, &handle), "starting Vulkan"));

    return wrap(find, handle, application.apiVersion, true);
}

Result<std::shared_ptr<const Instance>> Instance::borrow(PFN_vkGetInstanceProcAddr find, VkInstance handle,
                                                         std::uint32_t api_version) {
    return wrap(find, handle, api_version, false);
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
