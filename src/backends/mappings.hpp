// A device's `Memory::host` allocations, by their host address.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "zlane/memory.hpp"

namespace zlane::detail {

/// Safe to call from any thread.
class Mappings {
public:
    void add(const void* host, Span whole) {
        const std::lock_guard lock(mutex_);
        spans_[reinterpret_cast<std::uintptr_t>(host)] = whole;
    }

    void remove(const void* host) {
        const std::lock_guard lock(mutex_);
        spans_.erase(reinterpret_cast<std::uintptr_t>(host));
    }

    /// How the device reaches these bytes, if one allocation holds them all.
    [[nodiscard]] std::optional<Span> find(Bytes host) const {
        const auto address = reinterpret_cast<std::uintptr_t>(host.data);
        const std::lock_guard lock(mutex_);
        const auto after = spans_.upper_bound(address);
        if (after == spans_.begin()) return std::nullopt;
        const auto& [start, whole] = *std::prev(after);
        const Span part = whole.subspan(address - start, host.size);
        return part.size == host.size ? std::optional(part) : std::nullopt;
    }

private:
    mutable std::mutex mutex_;
    std::map<std::uintptr_t, Span> spans_;
};

}  // namespace zlane::detail
