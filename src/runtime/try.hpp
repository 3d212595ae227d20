// Early returns for functions that give a Status or a Result.
#pragma once

#include "zlane/status.hpp"

namespace zlane::detail {

inline const Status& status_of(const Status& status) { return status; }

template <class T>
const Status& status_of(const Result<T>& result) {
    return result.status();
}

}  // namespace zlane::detail

#define ZLANE_TRY(outcome)                                     \
    do {                                                       \
        if (const auto& zlane_tried = (outcome); !zlane_tried) \
            return ::zlane::detail::status_of(zlane_tried);    \
    } while (false)
