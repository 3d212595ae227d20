// What the parts of zlane._native share. The module mirrors the C++ API and trusts its addresses; the Python
// package checks arguments, and keeps alive what those addresses point to.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <stdexcept>
#include <string_view>

#include "gil.hpp"
#include "zlane/cuda.hpp"
#include "zlane/zlane.hpp"

namespace zlane::python {

namespace nb = nanobind;

/// Carries a status out to Python, where zlane._errors chooses the exception.
struct Failure {
    Status status;
};

inline void must(const Status& status) {
    if (!status) throw Failure{status};
}

template <class T>
T must(Result<T> result) {
    must(result.status());
    return *std::move(result);
}

/// Calls a Python function. The arguments are Python objects.
template <class... Arguments>
nb::object call_python(nb::handle function, const Arguments&... arguments) {
    PyObject* result = nullptr;
    enter_python([&] { result = PyObject_CallFunctionObjArgs(function.ptr(), arguments.ptr()..., nullptr); });
    if (!result) throw nb::python_error();
    return nb::steal(result);
}

/// Host memory is passed as a span too.
inline Bytes bytes_of(Span host) { return {reinterpret_cast<const void*>(host.address), host.size}; }
inline WritableBytes writable_bytes_of(Span host) {
    return {reinterpret_cast<void*>(host.address), host.size};
}

/// `path` is from os.fsencode, which gives UTF-8 on Windows and the system's own bytes elsewhere.
inline std::filesystem::path path_of(const nb::bytes& path) {
    return std::u8string_view(static_cast<const char8_t*>(path.data()), path.size());
}

/// Returns the value of `work(should_stop)`, which runs without the GIL.
///
/// Python runs a signal's handler only when its main thread asks. If that raises, as for Ctrl-C, the work
/// stops. The work of any other thread stops once the interpreter has exited without it.
template <class Work>
auto run_interruptibly(bool on_main_thread, const Work& work) {
    std::optional<nb::python_error> raised;
    const std::function<bool()> handle_signals = [&] {
        const nb::gil_scoped_acquire held;
        if (PyErr_CheckSignals() != 0) raised.emplace();
        return raised.has_value();
    };
    auto result = [&] {
        const GilReleased released;
        return work(on_main_thread ? handle_signals : interpreter_has_exited);
    }();
    if (raised) throw *std::move(raised);
    return must(std::move(result));
}

inline nb::list failure_fields(const std::vector<LoadFailure>& failures) {
    nb::list all;
    for (const LoadFailure& failure : failures) {
        all.append(nb::make_tuple(failure.item, static_cast<std::uint32_t>(failure.cause.code()),
                                  failure.cause.message(), failure.least_content, failure.system_error));
    }
    return all;
}

inline CUstream_st* stream_of(std::uintptr_t handle) { return reinterpret_cast<CUstream_st*>(handle); }

/// How many forks lie between this process and the one that loaded the module.
inline unsigned fork_depth = 0;

/// An object that belongs to the process that made it. The child of a fork has neither the driver's state nor
/// the threads behind it, so there it cannot be used and is never destroyed.
/// Whoever destroys one that has not been moved from must hold the GIL.
template <class T>
class Owned {
public:
    explicit Owned(T value) : value_(std::make_unique<T>(std::move(value))) {}
    Owned(Owned&&) noexcept = default;

    ~Owned() {
        if (depth_ != fork_depth) {
            [[maybe_unused]] const T* leaked = value_.release();
        } else if (value_ && nb::is_alive()) {
            const GilReleased released;  // Freeing can wait for the device.
            value_.reset();
        }
    }

    T& operator*() const {
        if (depth_ == fork_depth) return *value_;
        throw std::runtime_error("this object was made before a fork, and only the parent can use it");
    }
    T* operator->() const { return &**this; }

private:
    std::unique_ptr<T> value_;
    unsigned depth_ = fork_depth;
};

using OptionalDictionaries = const Owned<Dictionaries>*;

inline Dictionaries or_none(OptionalDictionaries dictionaries) {
    return dictionaries ? **dictionaries : Dictionaries();
}

/// Commands with their device, as preparing an operation and sizing its scratch need both.
struct Recorder {
    Device device;
    Commands commands;
};

void bind_arrays(nb::module_& module);
void bind_chunked(nb::module_& module);
void bind_decoding(nb::module_& module);
void bind_exchange(nb::module_& module);
void bind_loading(nb::module_& module);
void bind_primitives(nb::module_& module);
void bind_seeking(nb::module_& module);

}  // namespace zlane::python
