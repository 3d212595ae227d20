// What a backend has built from each kernel, shared by threads.
#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "runtime/kernel.hpp"
#include "zlane/status.hpp"

namespace zlane::detail {

template <class Built>
class KernelCache {
public:
    /// Never waits for a build, so a thread that records is not held up by one that prepares.
    std::optional<Built> find(const Kernel& kernel) const {
        const std::lock_guard lock(entries_mutex_);
        const auto entry = entries_.find(&kernel);
        if (entry == entries_.end()) return std::nullopt;
        return entry->second;
    }

    /// Calls `build()` unless it has succeeded for this kernel before.
    template <class Build>
    Result<Built> get(const Kernel& kernel, const Build& build) {
        if (const auto known = find(kernel)) return *known;
        const std::lock_guard building(build_mutex_);
        if (const auto known = find(kernel)) return *known;
        Result<Built> built = build();
        const std::lock_guard lock(entries_mutex_);
        if (built) entries_.emplace(&kernel, *built);
        return built;
    }

    /// For the owner's destructor.
    [[nodiscard]] const auto& entries() const { return entries_; }

private:
    std::mutex build_mutex_;
    mutable std::mutex entries_mutex_;
    std::unordered_map<const Kernel*, Built> entries_;
};

}  // namespace zlane::detail
