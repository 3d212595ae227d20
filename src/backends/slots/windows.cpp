#include "backends/slots/windows.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/arithmetic.hpp"
#include "runtime/listing.hpp"

namespace zlane::detail::slots {
namespace {

/// The most that a kernel does through the addresses in a range.
Touch touch_of(const Extent& range, bool listed, const Lowered& kernel, Bytes arguments) {
    Touch touch = listed ? kernel.stored : Touch::none;
    for (const Resource& resource : kernel.resources) {
        if (resource.touch == Touch::none) break;
        Address address = 0;
        std::memcpy(&address, static_cast<const char*>(arguments.data) + resource.offset, sizeof address);
        if (address - range.start() < range.size) touch = std::max(touch, resource.touch);
    }
    return touch;
}

/// Those of some windows, which are in order, that hold any of a range.
std::span<Window> holding(std::vector<Window>& windows, const Extent& range) {
    return {std::ranges::upper_bound(windows, range.start(), {}, &Extent::end),
            std::ranges::lower_bound(windows, range.end(), {}, &Extent::start)};
}

}  // namespace

Status Windows::add(const Use& range) {
    if (range.address == 0) {
        takes_everything_ = true;
        for (const BufferRef& buffer : space_.all())
            ranges_.push_back({{buffer, 0, buffer->size}, true, true});
        return {};
    }
    const auto extent = space_.find(range.address, range.size);
    ZLANE_TRY(extent);
    if (extent->size != 0) ranges_.push_back({*extent, range.writes, range.listed});
    return {};
}

void Windows::clear() {
    ranges_.clear();
    windows_.clear();
    takes_everything_ = false;
}

void Windows::cover() {
    constexpr std::uint64_t vector_bytes = 16;
    std::ranges::sort(ranges_, {}, &Extent::start);
    for (const Range& range : ranges_) {
        const std::uint64_t end =
            std::min(round_up(range.offset + range.size, vector_bytes), range.buffer->size);
        for (std::uint64_t at = range.offset; at < end;) {
            if (windows_.empty() || windows_.back().buffer != range.buffer ||
                at >= windows_.back().offset + traits_.slot_bytes)
                windows_.push_back({{range.buffer, at - at % slot_alignment, 0}});
            Window& last = windows_.back();
            at = std::min(end, last.offset + traits_.slot_bytes);
            if (at > last.offset) last.size = std::max(last.size, at - last.offset);
        }
    }
    for (const Range& range : ranges_) {
        if (!range.listed) continue;
        for (Window& window : holding(windows_, range))
            window.listed = std::max(window.listed, range.writes ? Touch::write : Touch::read);
    }
}

Result<std::vector<Window>> Windows::for_dispatch(const Kernel& kernel, Bytes arguments) {
    if (windows_.empty()) cover();
    std::vector<Window> windows = windows_;
    for (const Range& range : ranges_) {
        const Touch touch = touch_of(range, range.listed, kernel.lowered, arguments);
        for (Window& window : holding(windows, range))
            window.touch = std::max(window.touch, range.writes ? touch : std::min(touch, Touch::read));
    }
    std::erase_if(windows, [](const Window& window) { return window.touch == Touch::none; });
    if (windows.size() > traits_.slots) return too_many(windows.size());
    std::ranges::stable_sort(windows, std::greater(), &Window::touch);
    return windows;
}

Status Windows::too_many(std::size_t needed) const {
    return {Code::invalid_argument,
            "the operation needs " + std::to_string(needed) + " bindings, and this device has " +
                std::to_string(traits_.slots) + ", each of one buffer and up to " +
                std::to_string(traits_.slot_bytes) + " bytes: " +
                (takes_everything_ ? "set its `extents`, without which all buffers are bound"
                                   : "use fewer buffers, or cut the work up")};
}

}  // namespace zlane::detail::slots
