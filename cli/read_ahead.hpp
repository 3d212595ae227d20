// Reading a file on another thread, through a ring of fixed size.
#pragma once

#include <chrono>
#include <memory>

#include "file.hpp"

namespace zlane::cli {

class ReadAhead {
public:
    using Deadline = std::optional<std::chrono::steady_clock::time_point>;

    explicit ReadAhead(File file);
    ReadAhead(const ReadAhead&) = delete;
    ReadAhead& operator=(const ReadAhead&) = delete;
    ~ReadAhead();  ///< Does not wait, as a read from a pipe may never return.

    /// The next bytes, which last until the next call. They are empty at the end, and absent if none came by
    /// the deadline.
    std::optional<Bytes> next(Deadline deadline = {});

private:
    struct Ring;
    std::shared_ptr<Ring> ring_;
    std::size_t lent_ = 0;
    bool has_thread_ = true;  ///< If the system refuses one, `next` does the reading.
};

}  // namespace zlane::cli
