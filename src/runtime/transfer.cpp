#include "runtime/transfer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "dialect/host.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace zlane::detail {
namespace {

using dialect::address_of;
using dialect::object_at;

/// Two pinned buffers that take turns: the host works on one while the other is on the bus.
class Staging {
public:
    /// Large enough to hide the cost of a submission, and quick to pin.
    static constexpr std::uint64_t largest_chunk = 16 << 20;

    struct Half {
        Buffer pinned;
        std::optional<Commands> copy;  ///< After the buffer, so that it is waited for before that goes.

        Status wait() { return copy ? copy->wait() : Status(); }
    };

    Staging(const Device& device, std::uint64_t total) : device_(device), total_(total) {}

    /// Nothing overlaps the first chunk, so it is small, and the others double.
    [[nodiscard]] std::uint64_t chunk_at(std::uint64_t offset) const {
        constexpr std::uint64_t first_chunk = 2 << 20;
        return std::min({offset + first_chunk, largest_chunk, total_ - offset});
    }

    /// The half whose turn it is, once its last copy has ended.
    Result<Half*> next() {
        Half& half = halves_[turn_++ % halves_.size()];
        ZLANE_TRY(half.wait());
        if (half.pinned.size() != 0) return &half;
        auto pinned = device_.allocate_pooled(std::min(total_, largest_chunk), Memory::host);
        ZLANE_TRY(pinned);
        half.pinned = std::move(*pinned);
        return &half;
    }

    Status start(Half& half, Span to, Span from) {
        auto copy = start_copy(device_, to, from);
        ZLANE_TRY(copy);
        half.copy = std::move(*copy);
        return {};
    }

    Status finish() {
        for (Half& half : halves_) ZLANE_TRY(half.wait());
        return {};
    }

private:
    const Device& device_;
    std::uint64_t total_;
    std::array<Half, 2> halves_;
    std::size_t turn_ = 0;
};

Status copy_and_wait(const Device& device, Span to, Span from) {
    auto copy = start_copy(device, to, from);
    ZLANE_TRY(copy);
    return copy->wait();
}

void copy_run(const Device& device, Address to, Address from, std::uint64_t size,
              Reader reader = Reader::host) {
    const Move move{to, from, size};
    copy_on_host(Access::state(device).copiers, {&move, 1}, reader);
}

}  // namespace

void append_move(std::vector<Move>& moves, const Move& move) {
    if (move.size == 0) return;
    Move* last = moves.empty() ? nullptr : &moves.back();
    if (last && last->to + last->size == move.to && last->from + last->size == move.from) {
        last->size += move.size;
    } else {
        moves.push_back(move);
    }
}

void copy_for_the_bus(WritableBytes to, const void* from) {
    auto* target = static_cast<char*>(to.data);
    const auto* source = static_cast<const char*>(from);
    std::size_t done = 0;
#if defined(__SSE2__)
    constexpr std::size_t line = 64;
    constexpr std::size_t prefetch_distance = 1024;  // The hardware's own prefetch stops at each page.
    if (to.size >= 4 * prefetch_distance) {
        done = (0 - address_of(target)) % line;
        std::memcpy(target, source, done);
        for (; done + line <= to.size; done += line) {
            _mm_prefetch(source + std::min(done + prefetch_distance, to.size - 1), _MM_HINT_T0);
            for (std::size_t at = done; at < done + line; at += sizeof(__m128i)) {
                _mm_stream_si128(reinterpret_cast<__m128i*>(target + at),
                                 _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + at)));
            }
        }
        _mm_sfence();
    }
#endif
    std::memcpy(target + done, source + done, to.size - done);
}

void copy_on_host(Workers& workers, std::span<const Move> moves, Reader reader) {
    // The moves are laid end to end, and that line is cut into slices.
    std::vector<std::uint64_t> ends;
    ends.reserve(moves.size());
    std::uint64_t total = 0;
    for (const Move& move : moves) ends.push_back(total += move.size);

    workers.for_each(divide_up(total, copy_task_bytes), [&](std::uint64_t slice) {
        std::uint64_t at = slice * copy_task_bytes;
        const std::uint64_t stop = std::min(at + copy_task_bytes, total);
        for (auto i = std::size_t(std::ranges::upper_bound(ends, at) - ends.begin()); at < stop; ++i) {
            const std::uint64_t skip = moves[i].size - (ends[i] - at);
            const std::uint64_t size = std::min(ends[i], stop) - at;
            if (size == 0) continue;
            void* to = &object_at<char>(moves[i].to + skip);
            const void* from = &object_at<const char>(moves[i].from + skip);
            if (reader == Reader::bus) {
                copy_for_the_bus({to, size}, from);
            } else {
                std::memcpy(to, from, size);
            }
            at += size;
        }
    });
}

Result<Commands> one_time_commands(const Device& device) {
    auto list = Access::backend(device).create_one_time_list();
    ZLANE_TRY(list);
    return Access::own(device, std::move(*list));
}

Result<Commands> start_copy(const Device& device, Span to, Span from) {
    auto commands = one_time_commands(device);
    ZLANE_TRY(commands);
    ZLANE_TRY(commands->copy(to, from));
    ZLANE_TRY(commands->submit());
    return commands;
}

Status read_back(const Device& device, Span from, const std::function<void(Bytes, std::uint64_t)>& use) {
    Staging staging(device, from.size);
    Staging::Half* arriving = nullptr;
    for (std::uint64_t used = 0, asked = 0; used < from.size;) {
        Staging::Half* earlier = arriving;
        if (asked < from.size) {
            const auto half = staging.next();
            ZLANE_TRY(half);
            arriving = *half;
            const Span chunk = from.subspan(asked, staging.chunk_at(asked));
            ZLANE_TRY(staging.start(*arriving, arriving->pinned, chunk));
            asked += chunk.size;
        }
        if (!earlier) continue;
        ZLANE_TRY(earlier->wait());
        use({earlier->pinned.data(), staging.chunk_at(used)}, used);
        used += staging.chunk_at(used);
    }
    return {};
}

Status upload(const Device& device, Span to, Bytes from) {
    const Backend& backend = Access::backend(device);
    if (backend.traits.host_addresses) {
        copy_run(device, to.address, address_of(from.data), from.size);
        return {};
    }
    if (const auto pinned = backend.find_pinned(from)) return copy_and_wait(device, to, *pinned);

    Staging staging(device, from.size);
    for (std::uint64_t done = 0; done < from.size; done += staging.chunk_at(done)) {
        const auto half = staging.next();
        ZLANE_TRY(half);
        const Span chunk = (*half)->pinned.span().subspan(0, staging.chunk_at(done));
        copy_run(device, address_of((*half)->pinned.data()), address_of(from.data) + done, chunk.size,
                 Reader::bus);
        ZLANE_TRY(staging.start(**half, to.subspan(done), chunk));
    }
    return staging.finish();
}

Status download(const Device& device, WritableBytes to, Span from) {
    const Backend& backend = Access::backend(device);
    from = from.subspan(0, to.size);
    if (backend.traits.host_addresses) {
        copy_run(device, address_of(to.data), from.address, to.size);
        return {};
    }
    if (const auto pinned = backend.find_pinned({to.data, to.size}))
        return copy_and_wait(device, *pinned, from);
    return read_back(device, from, [&](Bytes chunk, std::uint64_t offset) {
        copy_run(device, address_of(to.data) + offset, address_of(chunk.data), chunk.size);
    });
}

}  // namespace zlane::detail
