// Early returns for functions that give a Status or a Result.
#pragma once

#include <new>

#include "zlane/status.hpp"

namespace zlane::detail {

inline const Status& status_of(const Status& status) { return status; }

template <class T>
const Status& status_of(const Result<T>& result) {
    return result.status();
}

/// What `work` returns, or `out_of_memory` if it throws for lack of that.
template <class Work>
auto within_memory(const Work& work) -> decltype(work()) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        return Status(Code::out_of_memory, "out of memory");  // Short enough to need none.
    }
}

}  // namespace zlane::detail

#define ZLANE_TRY(outcome)                                     \
    do {                                                       \
        if (const auto& zlane_tried = (outcome); !zlane_tried) \
            return ::zlane::detail::status_of(zlane_tried);    \
    } while (false)
