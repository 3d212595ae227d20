#include "simulator/simulator.hpp"

#include <cstring>
#include <map>

#include "backends/cpu/host_list.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane::simulator {
namespace {

using detail::Allocation;
using detail::CommandList;
using detail::Kernel;

std::map<std::string, KernelEntry>& registry() {
    static std::map<std::string, KernelEntry> kernels;
    return kernels;
}

class SimulatedList final : public detail::HostList {
public:
    explicit SimulatedList(const Config& config) : config_(config), random_(config.seed) {}

    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) override {
        return add(
            kernel, [groups] { return groups; }, arguments);
    }

    Status dispatch_indirect(const Kernel& kernel, Span groups, Bytes arguments) override {
        return add(
            kernel, [groups] { return *reinterpret_cast<const std::uint32_t*>(groups.address); }, arguments);
    }

    Status submit() override {
        ZLANE_TRY(HostList::submit());
        return status_;
    }

private:
    Status add(const Kernel& kernel, const std::function<std::uint32_t()>& groups, Bytes arguments) {
        const KernelEntry& entry = registry().at(kernel.name);
        if (arguments.size != entry.argument_bytes)
            return {Code::invalid_argument, "arguments of the wrong size"};
        const std::string bytes(static_cast<const char*>(arguments.data), arguments.size);
        return call([this, &entry, groups, bytes] {
            if (!status_) return;
            const std::string problem = groups() > config_.max_groups
                                            ? "too many groups"
                                            : run_dispatch(config_, random_, entry, groups(), bytes.data());
            if (!problem.empty()) status_ = {Code::device_error, std::string(entry.name) + ": " + problem};
        });
    }

    Config config_;
    std::minstd_rand random_;
    Status status_;
};

class SimulatedBackend final : public detail::Backend {
public:
    explicit SimulatedBackend(const Config& config) : config_(config) {
        info.kind = DeviceKind::vulkan;  // Any kind that runs kernels.
        info.id = info.name = "simulator:" + std::to_string(config.wave_size);
        info.wave_size = config.wave_size;
        info.max_buffer_bytes = PTRDIFF_MAX;
        info.software = true;
        traits.resident_threads = 128 * (config.resident_groups + 1);
        traits.max_groups = config.max_groups;
        traits.host_addresses = true;
        traits.shared_bytes = config.shared_bytes;
        traits.tuning = config.tuning;
        traits.forward_progress = config.forward_progress;
        traits.indirect = config.indirect;
        if (!config.waves) traits.wave_problem = "it is told to have none";
    }

    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory /*memory*/) override {
        auto allocation = detail::allocate_on_host(bytes);
        ZLANE_TRY(allocation);
        std::memset((*allocation)->host, 0xCD, bytes);
        (*allocation)->span.buffer = (*allocation)->span.address;  // Any handle but zero.
        return allocation;
    }
    Status prepare(const Kernel& /*kernel*/) override { return {}; }
    Result<std::unique_ptr<CommandList>> create_list() override {
        return std::unique_ptr<CommandList>(std::make_unique<SimulatedList>(config_));
    }

private:
    Config config_;
};

}  // namespace

bool register_kernel(const KernelEntry& entry) noexcept {
    return registry().emplace(entry.name, entry).second;
}

Device open(const Config& config) {
    return detail::Access::make_device(std::make_shared<SimulatedBackend>(config));
}

}  // namespace zlane::simulator
