// Buffers, and transfers between them and the host. Opening a device is in backends/open.cpp.
#include "zlane/device.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/access.hpp"
#include "runtime/copy.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace {

/// Large enough to hide the cost of a submission, and quick to pin.
constexpr std::uint64_t max_staging_bytes = 16 << 20;

void* host_pointer(Span span) { return reinterpret_cast<void*>(static_cast<std::uintptr_t>(span.address)); }

Status check_fits(std::uint64_t host_bytes, Span range) {
    if (host_bytes <= range.size) return {};
    return {Code::invalid_argument, "cannot transfer " + std::to_string(host_bytes) +
                                        " bytes with a device range of " + std::to_string(range.size)};
}

/// Calls `move(done, piece)` for each piece of a transfer, with the staging buffer held.
template <class Move>
Status through_staging(const Device& device, detail::DeviceState& state, std::uint64_t bytes, Move move) {
    const std::lock_guard lock(state.staging_mutex);
    const std::uint64_t wanted = std::bit_ceil(std::min(bytes, max_staging_bytes));
    if (state.staging.size() < wanted) {
        auto staging = device.allocate(wanted, Memory::host);
        ZLANE_TRY(staging);
        state.staging = std::move(*staging);
    }
    for (std::uint64_t done = 0; done < bytes; done += wanted) {
        ZLANE_TRY(move(done, state.staging.span().subspan(0, std::min(wanted, bytes - done))));
    }
    return {};
}

}  // namespace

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

const DeviceInfo& Device::info() const { return state_->backend->info; }

Result<Buffer> Device::allocate(std::uint64_t bytes, Memory memory) const {
    if (bytes > info().max_buffer_bytes) {
        return Status(Code::out_of_memory, "cannot allocate " + std::to_string(bytes) + " bytes on " +
                                               info().id + ", whose buffers stop at " +
                                               std::to_string(info().max_buffer_bytes));
    }
    auto allocation = state_->backend->allocate(std::max<std::uint64_t>(bytes, 1), memory);
    if (!allocation) {
        return Status(allocation.status().code(), "cannot allocate " + std::to_string(bytes) + " bytes on " +
                                                      info().id + ": " + allocation.status().message());
    }
    Buffer buffer = detail::Access::make_buffer(std::move(*allocation));
    buffer.truncate(bytes);
    return buffer;
}

Result<Buffer> Device::upload(Bytes from) const {
    auto buffer = allocate(from.size);
    ZLANE_TRY(buffer);
    ZLANE_TRY(upload(*buffer, from));
    return buffer;
}

Status Device::upload(Span to, Bytes from) const {
    ZLANE_TRY(check_fits(from.size, to));
    if (from.size == 0) return {};
    if (state_->backend->traits.host_addresses) {
        std::memcpy(host_pointer(to), from.data, from.size);
        return {};
    }
    return through_staging(*this, *state_, from.size, [&](std::uint64_t done, Span piece) {
        std::memcpy(state_->staging.data(), static_cast<const char*>(from.data) + done, piece.size);
        return detail::copy_now(*this, to.subspan(done), piece);
    });
}

Status Device::download(WritableBytes to, Span from) const {
    ZLANE_TRY(check_fits(to.size, from));
    if (to.size == 0) return {};
    if (state_->backend->traits.host_addresses) {
        std::memcpy(to.data, host_pointer(from), to.size);
        return {};
    }
    return through_staging(*this, *state_, to.size, [&](std::uint64_t done, Span piece) {
        ZLANE_TRY(detail::copy_now(*this, piece, from.subspan(done, piece.size)));
        std::memcpy(static_cast<char*>(to.data) + done, state_->staging.data(), piece.size);
        return Status();
    });
}

}  // namespace zlane
