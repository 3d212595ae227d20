// Commands that zlane submits. A WebGPU command buffer runs once, so each submission encodes the steps anew.
// What they read of `Memory::host` is uploaded with the submission, and what they write comes back when that
// is waited for.
#include "backends/webgpu/encoder.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::webgpu {
namespace {

class OwnList final : public Encoder {
public:
    explicit OwnList(WebGpuBackend& backend) : Encoder(backend, true) {}

    Status submit() override {
        // A probe or a lone copy is no part of an operation, so its pipeline may not be built yet. That comes
        // first, because a page waits for its builds when it makes an encoder.
        ZLANE_TRY(build_pipelines());
        const auto encoder = driver_.create_encoder();
        ZLANE_TRY(encoder);
        ZLANE_TRY(encode(encoder->get(), timestamp_count()));
        for (HostTransfer& transfer : transfers_)
            ZLANE_TRY(transfer.encode_readback(backend_, encoder->get()));

        const std::lock_guard lock(backend_.submitting);
        for (HostTransfer& transfer : transfers_) ZLANE_TRY(transfer.upload(backend_));
        const auto ticket = driver_.submit(encoder->get());
        if (ticket) ticket_ = *ticket;
        return ticket.status();
    }

    Status wait() override {
        ZLANE_TRY(driver_.wait(ticket_));
        for (HostTransfer& transfer : transfers_) ZLANE_TRY(transfer.download(backend_));
        return {};
    }

private:
    Status note_host_use(const slots::Extent& extent, HostUse use) override {
        note_transfer(transfers_, extent, use);
        return {};
    }

    std::vector<HostTransfer> transfers_;
    std::uint64_t ticket_ = 0;
};

}  // namespace

Result<std::unique_ptr<CommandList>> WebGpuBackend::create_list() {
    return std::unique_ptr<CommandList>(std::make_unique<OwnList>(*this));
}

}  // namespace zlane::detail::webgpu
