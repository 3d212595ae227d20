#include "backends/webgpu/host_transfer.hpp"

#include <algorithm>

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

}  // namespace

void note_transfer(std::vector<HostTransfer>& transfers, const slots::Extent& extent, HostUse use) {
    const auto same = std::ranges::find_if(transfers, [&](const HostTransfer& known) {
        return known.extent.start() == extent.start() && known.extent.size == extent.size;
    });
    if (same == transfers.end()) {
        transfers.push_back({extent, use});
    } else if (same->use != use) {
        same->use = HostUse::written_by_kernel;  // It goes both ways.
    }
}

Status HostTransfer::upload(WebGpuBackend& backend) {
    if (use == HostUse::written_by_copy) return {};
    const BufferRange words = words_of(extent);
    const std::uint8_t* first = on_host(extent, words.offset);
    if (use == HostUse::read)
        return backend.driver->write(words.buffer, words.offset, {first, std::size_t(words.size)});
    before.assign(first, first + words.size);
    return backend.driver->write(words.buffer, words.offset, before);
}

Status HostTransfer::encode_readback(WebGpuBackend& backend, void* encoder) {
    return use == HostUse::read ? Status() : backend.read_later(encoder, words_of(extent), readback);
}

Status HostTransfer::download(WebGpuBackend& backend) {
    if (use == HostUse::read) return {};
    const BufferRange words = words_of(extent);
    std::uint8_t* first = on_host(extent, words.offset);
    const bool by_copy = use == HostUse::written_by_copy;
    if (by_copy && words.size == extent.size) return backend.read(readback, {first, std::size_t(words.size)});

    std::vector<std::uint8_t> after(std::size_t(words.size), 0);
    ZLANE_TRY(backend.read(readback, after));
    // A kernel may have written only some of its view. The host, or another list, may have written the
    // rest.
    for (auto i = std::size_t(extent.offset - words.offset); i < extent.offset - words.offset + extent.size;
         ++i) {
        if (by_copy || after[i] != before[i]) first[i] = after[i];
    }
    return {};
}

}  // namespace zlane::detail::webgpu
