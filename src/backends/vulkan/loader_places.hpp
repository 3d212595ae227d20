// Where each operating system keeps Vulkan's loader.
#pragma once

#include <string>
#include <vector>

namespace zlane::detail::vulkan {

enum class System { windows, apple, android, other };

#if defined(_WIN32)
constexpr System this_system = System::windows;
#elif defined(__APPLE__)
constexpr System this_system = System::apple;
#elif defined(__ANDROID__)
constexpr System this_system = System::android;
#else
constexpr System this_system = System::other;
#endif

/// Names for SharedLibrary::open, best first. `sdk` is the value of VULKAN_SDK, or null.
inline std::vector<std::string> loader_places(System system, const char* sdk) {
    if (system == System::windows) return {"vulkan-1.dll"};
    if (system == System::android) return {"libvulkan.so"};
    if (system == System::other) return {"libvulkan.so.1", "libvulkan.so"};

    // Apple ships no loader, and its search for a bare name covers none of the folders where one is put: the
    // application's bundle, the SDK, and those of the SDK's installer, Homebrew and MacPorts.
    std::vector<std::string> folders{"", "@executable_path/../Frameworks/"};
    if (sdk != nullptr && *sdk == '/') folders.push_back(std::string(sdk) + "/lib/");
    folders.insert(folders.end(), {"/usr/local/lib/", "/opt/homebrew/lib/", "/opt/local/lib/"});
    std::vector<std::string> places;
    for (const char* name :
         {"libvulkan.1.dylib", "libMoltenVK.dylib"}) {  // MoltenVK also works with no loader.
        for (const std::string& folder : folders) places.push_back(folder + name);
    }
    return places;
}

}  // namespace zlane::detail::vulkan
