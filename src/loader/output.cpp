#include "loader/output.hpp"

#include <algorithm>
#include <bit>

#include "loader/deliver.hpp"
#include "runtime/access.hpp"
#include "runtime/huge_pages.hpp"
#include "runtime/try.hpp"

namespace zlane::loading {

using namespace dialect;

Output::Output(const Device& device, const Load& load, std::size_t items)
    : device_(device),
      load_(load),
      items_(items),
      separate_(!load.destinations.empty()),
      kind_(separate_ ? Destination::Kind::fixed : load.destination.kind_),
      memory_((separate_ ? load.destinations[0] : load.destination).memory_),
      limit_(kind_ == Destination::Kind::fixed ? load.destination.span_.size : no_limit),
      base_(load.destination.span_.address) {
    if (!detail::runs_kernels(device)) memory_ = Memory::device;
    loaded_.offsets.reserve(items + 1);
    loaded_.sizes.reserve(items);
}

Status Output::check() const {
    constexpr u64 largest_alignment = 1 << 30;
    if (!std::has_single_bit(load_.alignment) || load_.alignment > largest_alignment) {
        return {Code::invalid_argument, "the alignment is " + std::to_string(load_.alignment) +
                                            ", and must be a power of two up to 2^30"};
    }
    if (!separate_) return {};
    if (load_.destinations.size() != items_) {
        return {Code::invalid_argument, "there are " + std::to_string(load_.destinations.size()) +
                                            " destinations for " + std::to_string(items_) + " items"};
    }
    const auto is_like_the_first = [&](const Destination& each) {
        return each.kind_ == Destination::Kind::fixed && each.memory_ == load_.destinations[0].memory_;
    };
    if (std::ranges::all_of(load_.destinations, is_like_the_first)) return {};
    return {Code::invalid_argument, "the items' own destinations must be all `host` or all `device`"};
}

void Output::take_over() {
    if (kind_ != Destination::Kind::vector) return;
    load_.destination.vector_->clear();
    base_ = address_of(load_.destination.vector_->data());
}

std::uint64_t Output::capacity() const {
    return kind_ == Destination::Kind::vector ? load_.destination.vector_->capacity()
                                              : loaded_.content.size();
}

bool Output::must_move_for(std::uint64_t end) const {
    return kind_ != Destination::Kind::fixed && keeps_content() && end > capacity();
}

Status Output::make_room(std::uint64_t end, std::uint64_t kept, std::uint64_t expected) {
    if (must_move_for(end)) {
        // Growing by half at least keeps the copying in step with the content, however wrong the guesses are.
        const u64 roomy =
            expected == 0 ? end : max(end + min(expected, no_limit), capacity() + capacity() / 2);
        const u64 wanted = items_ == 1 ? max(end, min(roomy, load_.max_output_bytes)) : roomy;
        Status moved = move_to(wanted, kept);
        if (moved.code() == Code::out_of_memory && wanted != end)
            moved = move_to(min(wanted, end + end / 8), kept);
        ZLANE_TRY(moved);
    }
    if (kind_ == Destination::Kind::vector && load_.destination.vector_->size() < end)
        load_.destination.vector_->resize(end);
    return {};
}

Status Output::move_to(std::uint64_t capacity, std::uint64_t kept) {
    if (kind_ == Destination::Kind::vector) {
        try {
            load_.destination.vector_->reserve(capacity);
        } catch (const std::bad_alloc&) {
            return {Code::out_of_memory,
                    "cannot allocate " + std::to_string(capacity) + " bytes of host memory"};
        }
        detail::prefer_huge_pages(load_.destination.vector_->data(), capacity);
        base_ = address_of(load_.destination.vector_->data());
        return {};
    }
    auto moved = detail::Access::state(device_).pool->take(capacity, load_.destination.memory_,
                                                           items_ == 1 ? load_.max_output_bytes : UINT64_MAX);
    ZLANE_TRY(moved);
    std::vector<detail::Move> moves;
    detail::append_move(moves,
                        {moved->address(), loaded_.content.address(), min(kept, loaded_.content.size())});
    ZLANE_TRY(deliver(device_, loaded_.content, moves, Memory::device));
    loaded_.content = std::move(*moved);
    base_ = memory_ == Memory::host ? address_of(loaded_.content.data()) : loaded_.content.address();
    return {};
}

Result<Loaded> Output::finish(std::vector<LoadFailure> failures) {
    ZLANE_TRY(make_room(end_, end_, 0));
    constexpr u64 negligible = 64 << 10;
    const bool wasteful = capacity() > end_ + end_ / 2 + negligible;
    if (kind_ == Destination::Kind::vector) {
        load_.destination.vector_->resize(end_);
        if (wasteful) load_.destination.vector_->shrink_to_fit();
    } else if (kind_ == Destination::Kind::pooled) {
        // Memory is taken even for no content, so that it has an address. Wasteful memory is swapped for
        // less, but a shortage is no failure then, since the content is complete where it is.
        const bool has_none = loaded_.content.address() == 0;
        if (Status moved = has_none || wasteful ? move_to(end_, end_) : Status();
            has_none || moved.code() != Code::out_of_memory)
            ZLANE_TRY(moved);
        loaded_.content.truncate(end_);
    }
    loaded_.offsets.push_back(end_);
    loaded_.failures = std::move(failures);
    return std::move(loaded_);
}

}  // namespace zlane::loading
