// The `cpu` device. It runs no kernels: each operation gives it host code instead.
#include <algorithm>
#include <cstddef>
#include <thread>

#include "backends/backends.hpp"
#include "backends/cpu/host_list.hpp"

namespace zlane::detail {
namespace {

unsigned thread_count(const DeviceOptions& options) {
    return options.threads != 0 ? options.threads : std::max(std::thread::hardware_concurrency(), 1U);
}

struct CpuBackend final : Backend {
    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory /*memory*/) override {
        return allocate_on_host(bytes);
    }
    Status prepare(const Kernel& /*kernel*/) override { return {}; }
    Result<std::unique_ptr<CommandList>> create_list() override {
        return std::unique_ptr<CommandList>(std::make_unique<HostList>());
    }
};

}  // namespace

DeviceInfo describe_cpu(const DeviceOptions& options) {
    const unsigned threads = thread_count(options);
    DeviceInfo info;
    info.id = "cpu";
    info.name = "CPU, " + std::to_string(threads) + (threads == 1 ? " thread" : " threads");
    info.max_buffer_bytes = PTRDIFF_MAX;
    return info;
}

std::shared_ptr<Backend> open_cpu(const DeviceOptions& options) {
    auto backend = std::make_shared<CpuBackend>();
    backend->info = describe_cpu(options);
    backend->traits.resident_threads = thread_count(options);
    backend->traits.runs_kernels = false;
    backend->traits.host_addresses = true;
    return backend;
}

}  // namespace zlane::detail
