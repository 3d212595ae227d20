// Commands that zlane submits. A WebGPU command buffer runs once, so each submission encodes the steps anew.
//
// WebGPU has no memory that the host and the device both reach. So a `Memory::host` buffer is two, and the
// steps use the twin on the device. What they read of it is uploaded with the submission, and what they write
// comes back when that is waited for.
#include <algorithm>
#include <cstring>

#include "backends/webgpu/encoder.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::webgpu {
namespace {

/// The whole words that hold an extent.
BufferRange words_of(const slots::Extent& extent) {
    const std::uint64_t first = extent.offset / 4 * 4;
    return {extent.buffer->object.get(), first, round_up(extent.offset + extent.size, 4) - first};
}

std::uint8_t* on_host(const slots::Extent& extent, std::uint64_t offset) {
    return static_cast<std::uint8_t*>(extent.buffer->host->host) + offset;
}

class OwnList final : public Encoder {
public:
    explicit OwnList(WebGpuBackend& backend) : Encoder(backend, true) {}

    Status submit() override {
        const auto encoder = driver_.create_encoder();
        ZLANE_TRY(encoder);
        ZLANE_TRY(encode(encoder->get(), timestamp_count()));
        for (Transfer& transfer : transfers_) {
            if (transfer.use != HostUse::read)
                ZLANE_TRY(read_later(encoder->get(), words_of(transfer.extent), transfer.readback));
        }

        const std::lock_guard lock(backend_.submitting);
        for (Transfer& transfer : transfers_) ZLANE_TRY(upload(transfer));
        const auto ticket = driver_.submit(encoder->get());
        if (ticket) ticket_ = *ticket;
        return ticket.status();
    }

    Status wait() override {
        ZLANE_TRY(driver_.wait(ticket_));
        for (Transfer& transfer : transfers_) ZLANE_TRY(download(transfer));
        return {};
    }

private:
    struct Transfer {
        slots::Extent extent;
        HostUse use;
        Readback readback{};
        std::vector<std::uint8_t> before{};  ///< What was uploaded of a window that a kernel writes.
    };

    Status note_host_use(const slots::Extent& extent, HostUse use) override {
        const auto same = std::ranges::find_if(transfers_, [&](const Transfer& known) {
            return known.extent.start() == extent.start() && known.extent.size == extent.size;
        });
        if (same == transfers_.end()) {
            transfers_.push_back({extent, use});
        } else if (same->use != use) {
            same->use = HostUse::written_by_kernel;  // It goes both ways.
        }
        return {};
    }

    Status upload(Transfer& transfer) {
        if (transfer.use == HostUse::written_by_copy) return {};
        const BufferRange words = words_of(transfer.extent);
        const std::uint8_t* first = on_host(transfer.extent, words.offset);
        if (transfer.use == HostUse::read)
            return driver_.write(words.buffer, words.offset, {first, std::size_t(words.size)});
        transfer.before.assign(first, first + words.size);
        return driver_.write(words.buffer, words.offset, transfer.before);
    }

    Status download(Transfer& transfer) {
        if (transfer.use == HostUse::read) return {};
        const slots::Extent& extent = transfer.extent;
        const BufferRange words = words_of(extent);
        std::uint8_t* first = on_host(extent, words.offset);
        const bool by_copy = transfer.use == HostUse::written_by_copy;
        if (by_copy && words.size == extent.size)
            return read(transfer.readback, {first, std::size_t(words.size)});

        std::vector<std::uint8_t> after(std::size_t(words.size), 0);
        ZLANE_TRY(read(transfer.readback, after));
        // A kernel may have written only some of its window. The host, or another list, may have written the
        // rest.
        for (auto i = std::size_t(extent.offset - words.offset);
             i < extent.offset - words.offset + extent.size; ++i) {
            if (by_copy || after[i] != transfer.before[i]) first[i] = after[i];
        }
        return {};
    }

    std::vector<Transfer> transfers_;
    std::uint64_t ticket_ = 0;
};

}  // namespace

Result<std::unique_ptr<CommandList>> WebGpuBackend::create_list() {
    return std::unique_ptr<CommandList>(std::make_unique<OwnList>(*this));
}

}  // namespace zlane::detail::webgpu
