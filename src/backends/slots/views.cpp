#include "backends/slots/views.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/arithmetic.hpp"
#include "runtime/listing.hpp"

namespace zlane::detail::slots {
namespace {

/// The most that a kernel does through the addresses in a range, and where it gets those from.
std::pair<Touch, std::uint32_t> use_of(const Extent& range, bool listed, const Lowered& kernel,
                                       Bytes arguments) {
    Touch touch = listed ? kernel.stored : Touch::none;
    std::uint32_t provenances = touch == Touch::none ? 0 : stored_provenance;
    for (const Resource& resource : kernel.resources) {
        if (resource.touch == Touch::none) break;
        Address address = 0;
        std::memcpy(&address, static_cast<const char*>(arguments.data) + resource.offset, sizeof address);
        if (address - range.start() >= range.size) continue;
        touch = std::max(touch, resource.touch);
        provenances |= 1U << resource.offset / sizeof address;
    }
    return {touch, provenances};
}

/// Those of some views, which are in order, that hold any of a range.
std::span<View> holding(std::vector<View>& views, const Extent& range) {
    return {std::ranges::upper_bound(views, range.start(), {}, &Extent::end),
            std::ranges::lower_bound(views, range.end(), {}, &Extent::start)};
}

}  // namespace

Status Views::add(const Use& range) {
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

void Views::clear() {
    ranges_.clear();
    views_.clear();
    takes_everything_ = false;
}

void Views::cover() {
    constexpr std::uint64_t vector_bytes = 16;
    std::ranges::sort(ranges_, {}, &Extent::start);
    for (const Range& range : ranges_) {
        const std::uint64_t end =
            std::min(round_up(range.offset + range.size, vector_bytes), range.buffer->size);
        for (std::uint64_t at = range.offset; at < end;) {
            if (views_.empty() || views_.back().buffer != range.buffer ||
                at >= views_.back().offset + traits_.slot_bytes)
                views_.push_back({{range.buffer, at - at % slot_alignment, 0}});
            View& last = views_.back();
            at = std::min(end, last.offset + traits_.slot_bytes);
            if (at > last.offset) last.size = std::max(last.size, at - last.offset);
        }
    }
    for (const Range& range : ranges_) {
        if (!range.listed) continue;
        for (View& view : holding(views_, range))
            view.listed = std::max(view.listed, range.writes ? Touch::write : Touch::read);
    }
}

Result<std::vector<View>> Views::for_dispatch(const Kernel& kernel, Bytes arguments) {
    if (views_.empty()) cover();
    std::vector<View> views = views_;
    for (const Range& range : ranges_) {
        const auto [touch, provenances] = use_of(range, range.listed, kernel.lowered, arguments);
        for (View& view : holding(views, range)) {
            view.touch = std::max(view.touch, range.writes ? touch : std::min(touch, Touch::read));
            view.provenances |= provenances;
        }
    }
    std::erase_if(views, [](const View& view) { return view.touch == Touch::none; });
    if (views.size() > traits_.slots) return too_many(views.size());
    std::ranges::stable_sort(views, std::greater(), &View::touch);
    return views;
}

Status Views::too_many(std::size_t needed) const {
    return {Code::invalid_argument,
            "the operation needs " + std::to_string(needed) + " bindings, and this device has " +
                std::to_string(traits_.slots) + ", each of one buffer and up to " +
                std::to_string(traits_.slot_bytes) + " bytes: " +
                (takes_everything_ ? "set its `extents`, without which all buffers are bound"
                                   : "use fewer buffers, or cut the work up")};
}

}  // namespace zlane::detail::slots
