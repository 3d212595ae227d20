// Opening a driver at run time, so that one binary starts on any machine.
#pragma once

#include <string>

#include "zlane/status.hpp"

#if defined(_WIN32)
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace zlane::detail {

/// Stays loaded for the life of the process: drivers keep threads and exit handlers that unloading breaks.
class SharedLibrary {
public:
    static Result<SharedLibrary> open(const char* name) {
        SharedLibrary library;
#if defined(_WIN32)
        // The usual search would take a file of that name from the current folder. A full path is not
        // searched for.
        library.handle_ = LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
        if (!library.handle_)
            return Status(Code::device_unavailable, std::string(name) + " cannot be loaded");
#else
        library.handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
        if (!library.handle_) return Status(Code::device_unavailable, dlerror());
#endif
        return library;
    }

    /// Sets `function`, and says whether the library has it.
    template <class Function>
    bool find(const char* name, Function& function) const {
#if defined(_WIN32)
        void* symbol = reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
#else
        void* symbol = dlsym(handle_, name);
#endif
        function = reinterpret_cast<Function>(symbol);
        return symbol != nullptr;
    }

private:
    void* handle_ = nullptr;
};

}  // namespace zlane::detail
