// What the module's exports share. web/src/module.ts declares the same functions.
//
// An export that can fail returns a zlane::Code, and `failure_message` then has the message. Numbers of bytes
// and of elements are doubles, since those are JavaScript's own.
#pragma once

#include <optional>

#include "zlane/webgpu.hpp"
#include "zlane/zlane.hpp"

#define ZLANE_EXPORT(name) __attribute__((export_name(#name))) name

/// Leaves an export if a Status or a Result is a failure.
#define ZLANE_WEB_TRY(outcome) \
    if (const auto& tried = (outcome); !tried) return ::zlane::web::report(tried)

namespace zlane::web {

struct Devices {
    std::optional<Device> gpu;
    std::optional<Device> decoder;  ///< The GPU if it can decode, and otherwise `cpu`.
};
Devices& devices();

Code report(const Status& status);

template <class T>
Code report(const Result<T>& result) {
    return report(result.status());
}

}  // namespace zlane::web
