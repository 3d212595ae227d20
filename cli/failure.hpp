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

/// A failure of a system call, for the few callers that have a way round some of them.
struct SystemFailure : Failure {
    SystemFailure(const std::string& doing, int error)
        : Failure(doing + ": " + std::generic_category().message(error)), cause(error) {}

    int cause;  ///< The errno.
};

[[noreturn]] inline void fail_with_errno(const std::string& doing) {
    const int cause = errno;
    throw SystemFailure(doing, cause);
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
