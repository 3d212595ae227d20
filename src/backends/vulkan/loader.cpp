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

Result<std::unique_ptr<Instance>> Instance::create() {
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

    auto instance = std::make_unique<Instance>();
    instance->handle = handle;
#define ZLANE_FIND(name) instance->name = reinterpret_cast<PFN_##name>(find(handle, #name));
    ZLANE_VULKAN_INSTANCE_FUNCTIONS(ZLANE_FIND)
#undef ZLANE_FIND

    std::uint32_t count = 0;
    auto& devices = instance->physical_devices;
    ZLANE_TRY(check(instance->vkEnumeratePhysicalDevices(handle, &count, nullptr), "listing Vulkan devices"));
    if (count == 0) return Status(Code::device_unavailable, "the Vulkan drivers show no device");
    devices.resize(count);
    ZLANE_TRY(check(instance->vkEnumeratePhysicalDevices(handle, &count, devices.data()),
                    "listing Vulkan devices"));
    std::stable_partition(devices.begin(), devices.end(), [&](VkPhysicalDevice device) {
        VkPhysicalDeviceProperties properties;
        instance->vkGetPhysicalDeviceProperties(device, &properties);
        return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    });
    return instance;
}

Instance::~Instance() {
    if (handle) vkDestroyInstance(handle, nullptr);
}

void DeviceFunctions::load(const Instance& instance, VkDevice device) {
#define ZLANE_FIND(name) name = reinterpret_cast<PFN_##name>(instance.vkGetDeviceProcAddr(device, #name));
    ZLANE_VULKAN_DEVICE_FUNCTIONS(ZLANE_FIND)
#undef ZLANE_FIND
}

}  // namespace zlane::detail::vulkan
