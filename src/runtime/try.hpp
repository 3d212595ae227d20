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

/// Whether a failure is the call's or the device's. The lower codes are verdicts on one item's bytes.
inline bool is_about_the_call(const Status& failure) { return failure.code() >= Code::invalid_argument; }

/// Its message is short enough to need no memory.
inline Status out_of_host_memory() { return {Code::out_of_memory, "out of memory"}; }

/// What `work` returns, or `out_of_memory` if it throws for lack of that.
template <class Work>
auto within_memory(const Work& work) -> decltype(work()) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        return out_of_host_memory();
    }
}

}  // namespace zlane::detail

#define ZLANE_TRY(outcome)                                     \
    do {                                                       \
        if (const auto& zlane_tried = (outcome); !zlane_tried) \
            return ::zlane::detail::status_of(zlane_tried);    \
    } while (false)

/// The handler of a public function, whose whole body is a `try` block. No exception leaves the library.
#define ZLANE_CATCH                                   \
    catch (const std::bad_alloc&) {                   \
        return ::zlane::detail::out_of_host_memory(); \
    }
