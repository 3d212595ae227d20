// Turns the library's failures into exceptions, for the tests and the benchmark.
#pragma once

#include <stdexcept>
#include <utility>

#include "zlane/status.hpp"

namespace zlane::support {

inline void must(const Status& status) {
    if (!status) throw std::runtime_error(status.message());
}

template <class T>
T must(Result<T> result) {
    must(result.status());
    return *std::move(result);
}

}  // namespace zlane::support
