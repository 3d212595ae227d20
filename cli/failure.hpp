// How the command's errors travel.
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

#include "zlane/status.hpp"

namespace zlane::cli {

/// Thrown for one file, the others go on. Thrown before the first, it ends the run.
struct Failure : std::runtime_error {
    using runtime_error::runtime_error;
};

[[noreturn]] inline void fail_with_errno(const std::string& doing) {
    const int cause = errno;
    throw Failure(doing + ": " + std::generic_category().message(cause));
}

inline void require(const Status& status) {
    if (!status) throw Failure(status.message());
}

template <class T>
T require(Result<T> result) {
    require(result.status());
    return *std::move(result);
}

}  // namespace zlane::cli
