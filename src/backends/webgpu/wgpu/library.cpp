#include "backends/webgpu/wgpu/library.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "backends/shared_library.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::webgpu {
namespace {

/// Each major version changes structures of the C interface.
constexpr std::uint32_t wgpu_version = 29;

#if defined(_WIN32)
constexpr const char* system_wgpu = "wgpu_native.dll";
#elif defined(__APPLE__)
constexpr const char* system_wgpu = "libwgpu_native.dylib";
#else
constexpr const char* system_wgpu = "libwgpu_native.so";
#endif

struct Candidates {
    std::mutex mutex;
    std::vector<std::string> names{system_wgpu};
};

Candidates& candidates() {
    static Candidates all;
    return all;
}

Result<Library> open_file(const std::string& name) {
    const auto file = SharedLibrary::open(name.c_str());
    ZLANE_TRY(file);
    return Library::load(name, [&](const char* function) {
        void* address = nullptr;
        file->find(function, address);
        return address;
    });
}

}  // namespace

void Library::add(const std::string& path) {
    const std::lock_guard lock(candidates().mutex);
    if (std::ranges::count(candidates().names, path) == 0) candidates().names.push_back(path);
}

Result<Library> Library::open() {
    if (const char* named = std::getenv("ZLANE_WEBGPU_LIBRARY"); named != nullptr && *named != '\0') {
        auto library = open_file(named);
        if (library) return library;
        return Status(Code::device_unavailable, "ZLANE_WEBGPU_LIBRARY: " + library.status().message());
    }
    const std::lock_guard lock(candidates().mutex);
    std::string failures;
    for (const std::string& name : candidates().names) {
        auto library = open_file(name);
        if (library) return library;
        failures += library.status().message() + "; ";
    }
    return Status(
        Code::device_unavailable,
        failures + "ZLANE_WEBGPU_LIBRARY can name a copy of wgpu-native " + std::to_string(wgpu_version));
}

Result<Library> Library::load(const std::string& name, const std::function<void*(const char*)>& find) {
    const auto get_version = reinterpret_cast<decltype(&wgpuGetVersion)>(find("wgpuGetVersion"));
    if (!get_version) return Status(Code::device_unavailable, name + " is not wgpu-native");
    if (const std::uint32_t found = get_version() >> 24; found != wgpu_version) {
        return Status(Code::device_unavailable, name + " is wgpu-native " + std::to_string(found) +
                                                    ", and zlane needs " + std::to_string(wgpu_version));
    }
    Library library;
    const char* missing = nullptr;
    const auto load_one = [&](const char* function, auto& pointer) {
        pointer = reinterpret_cast<std::remove_reference_t<decltype(pointer)>>(find(function));
        if (!pointer) missing = function;
    };
#define ZLANE_LOAD(function) load_one(#function, library.function);
    ZLANE_WGPU_FUNCTIONS(ZLANE_LOAD)
#undef ZLANE_LOAD
    if (missing) return Status(Code::device_unavailable, name + " lacks " + missing);
    return library;
}

}  // namespace zlane::detail::webgpu
