#include "backends/cpu/host_list.hpp"

#include <cstring>
#include <new>

#include "dialect/host.hpp"
#include "runtime/huge_pages.hpp"

namespace zlane::detail {
namespace {

constexpr std::align_val_t host_alignment{64};

struct HostAllocation final : Allocation {
    ~HostAllocation() override { ::operator delete(host, host_alignment); }
};

}  // namespace

Result<std::unique_ptr<Allocation>> allocate_on_host(std::uint64_t bytes) {
    std::unique_ptr<Allocation> allocation = std::make_unique<HostAllocation>();
    allocation->host = ::operator new(bytes, host_alignment, std::nothrow);
    if (!allocation->host) return Status(Code::out_of_memory, "out of host memory");
    prefer_huge_pages(allocation->host, bytes);
    allocation->span = {dialect::address_of(allocation->host), bytes};
    return allocation;
}

Status HostList::dispatch(const Kernel& kernel, std::uint32_t /*groups*/, Bytes /*arguments*/) {
    return {Code::invalid_argument, std::string("this device cannot run the kernel ") + kernel.name};
}

Status HostList::copy(Span to, Span from) {
    return call([to, from] {
        std::memcpy(&dialect::object_at<char>(to.address), &dialect::object_at<char>(from.address),
                    from.size);
    });
}

Status HostList::timestamp() {
    return call([this] { times_.push_back(std::chrono::steady_clock::now()); });
}

Status HostList::call(const std::function<void()>& task) {
    tasks_.push_back(task);
    return {};
}

Status HostList::submit() {
    times_.clear();
    for (const auto& task : tasks_) task();
    return {};
}

Result<std::vector<double>> HostList::timestamps() {
    std::vector<double> seconds;
    seconds.reserve(times_.size());
    for (const auto time : times_) seconds.push_back(std::chrono::duration<double>(time - times_[0]).count());
    return seconds;
}

}  // namespace zlane::detail
