// Buffers, and transfers between them and the host. Opening a device is in backends/open.cpp.
#include "zlane/device.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "runtime/access.hpp"
#include "runtime/transfer.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace {

unsigned host_threads(const detail::Backend& backend) {
    if (!backend.traits.runs_kernels) return backend.traits.resident_threads;
    return std::max(std::thread::hardware_concurrency(), 1U);
}

std::uint64_t most_idle_bytes(const detail::Backend& backend) {
    if (!backend.is_gpu()) return 256 << 20;
    constexpr std::uint64_t if_unknown = std::uint64_t{5} << 30;  // WebGPU does not tell.
    return (backend.info.memory_bytes != 0 ? backend.info.memory_bytes : if_unknown) / 8;
}

Status check_fits(std::uint64_t host_bytes, Span range) {
    if (host_bytes <= range.size) return {};
    return {Code::invalid_argument, "cannot transfer " + std::to_string(host_bytes) +
                                        " bytes with a device range of " + std::to_string(range.size)};
}

}  // namespace

// Sixteen threads copy as fast as the bus carries, and whoever asks for the copy is one of them.
detail::DeviceState::DeviceState(std::shared_ptr<Backend> opened)
    : backend(std::move(opened)),
      pool(std::make_shared<Pool>(backend, most_idle_bytes(*backend))),
      copiers(std::min(host_threads(*backend), 16U) - 1),
      drivers(std::max(host_threads(*backend), 8U)),
      planners(std::max(host_threads(*backend), 4U)) {}

Buffer::Buffer() = default;
Buffer::~Buffer() = default;

Buffer::Buffer(Buffer&& other) noexcept
    : allocation_(std::move(other.allocation_)), span_(std::exchange(other.span_, {})) {}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
    allocation_ = std::move(other.allocation_);
    span_ = std::exchange(other.span_, {});
    return *this;
}

void* Buffer::data() const { return allocation_ ? allocation_->host : nullptr; }

void Buffer::mark_shared() {
    if (allocation_) allocation_->shared = true;
}

const DeviceInfo& Device::info() const { return state_->backend->info; }

Result<Buffer> Device::allocate(std::uint64_t bytes, Memory memory) const try {
    return state_->pool->allocate(bytes, memory);
}
ZLANE_CATCH

Result<Buffer> Device::allocate_pooled(std::uint64_t bytes, Memory memory) const try {
    return state_->pool->take(bytes, memory);
}
ZLANE_CATCH

std::uint64_t Device::trim_pool() const { return state_->pool->trim(); }

Status Device::set_allocator(Allocator allocator) const try {
    if (!allocator.allocate != !allocator.free)
        return {Code::invalid_argument, "an Allocator needs both allocate and free, or neither"};
    state_->pool->set_allocator(allocator.allocate ? std::make_shared<const Allocator>(std::move(allocator))
                                                   : nullptr);
    return {};
}
ZLANE_CATCH

Result<Buffer> Device::upload(Bytes from) const try {
    auto buffer = allocate(from.size);
    ZLANE_TRY(buffer);
    ZLANE_TRY(upload(*buffer, from));
    return buffer;
}
ZLANE_CATCH

Status Device::upload(Span to, Bytes from) const try {
    ZLANE_TRY(check_fits(from.size, to));
    return from.size == 0 ? Status() : detail::upload(*this, to, from);
}
ZLANE_CATCH

Status Device::download(WritableBytes to, Span from) const try {
    ZLANE_TRY(check_fits(to.size, from));
    return to.size == 0 ? Status() : detail::download(*this, to, from);
}
ZLANE_CATCH

}  // namespace zlane
