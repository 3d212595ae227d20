// Memory and commands for devices that live in this process.
#pragma once

#include <chrono>

#include "runtime/backend.hpp"

namespace zlane::detail {

/// Exactly `bytes` long, so that a sanitizer sees the first byte past it.
Result<std::unique_ptr<Allocation>> allocate_on_host(std::uint64_t bytes);

/// Keeps commands as closures, and runs them in order inside submit().
class HostList : public CommandList {
public:
    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) override;
    Status barrier() override { return {}; }
    Status copy(Span to, Span from) override;
    Status timestamp() override;
    Status call(const std::function<void()>& task) override;
    Status submit() override;
    Status wait() override { return {}; }
    Result<std::vector<double>> timestamps() override;

private:
    std::vector<std::function<void()>> tasks_;
    std::vector<std::chrono::steady_clock::time_point> times_;
};

}  // namespace zlane::detail
