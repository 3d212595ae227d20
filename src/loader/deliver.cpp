#include "loader/deliver.hpp"

#include <cstring>

#include "kernel_list.hpp"
#include "loader/layout.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/listing.hpp"
#include "runtime/try.hpp"

namespace zlane::loading {
namespace {

using namespace dialect;
using detail::Move;
using Moves = std::span<const Move>;

detail::Footprint footprint_of(const Move& move) { return {{move.from, move.size}, {move.to, move.size}}; }

Status move_on_device(const Device& device, Moves moves) {
    u64 count = 0;
    for (const Move& move : moves) count += detail::divide_up(move.size, LONGEST_MOVE);
    const auto table = device.allocate_pooled(count * sizeof(Move), Memory::host);
    ZLANE_TRY(table);
    auto* const entries = static_cast<Move*>(table->data());
    Move* entry = entries;
    for (const Move& move : moves) {
        for (u64 done = 0; done < move.size; done += LONGEST_MOVE)
            *entry++ = {move.to + done, move.from + done, min(move.size - done, u64(LONGEST_MOVE))};
    }

    auto commands = detail::one_time_commands(device);
    ZLANE_TRY(commands);
    detail::Recording& recording = detail::Access::recording(*commands);
    const auto move_run = [&](std::size_t first, std::size_t end, const Extents& extents) {
        const Span part = table->span().subspan(first * sizeof(Move), (end - first) * sizeof(Move));
        return recording.record("move", [&] {
            recording.reads(part.address, part.size);
            recording.lists(&extents);
            recording.dispatch(kernels::move_ranges, recording.looping_groups(end - first, 1, LOADER_THREADS),
                               MoveArgs{RangeMoves(part.address), end - first});
        });
    };
    ZLANE_TRY(detail::for_each_run(
        recording.backend().traits, 1, count, [&](std::size_t i) { return footprint_of(entries[i]); },
        move_run));
    return commands->run();
}

u64 bytes_of(Moves moves) {
    u64 bytes = 0;
    for (const Move& move : moves) bytes += move.size;
    return bytes;
}

/// Moves in two steps, through a buffer that holds them all. `inward` brings the sources end to end into it,
/// and `onward` is given the moves from there to the targets.
template <class Inward, class Onward>
Status by_way_of(Span buffer, Moves moves, const Inward& inward, const Onward& onward) {
    std::vector<Move> in;
    std::vector<Move> out;
    Address at = buffer.address;
    for (const Move& move : moves) {
        in.push_back({at, move.from, move.size});
        detail::append_move(out, {move.to, at, move.size});
        at += move.size;
    }
    if (out.empty()) return {};
    ZLANE_TRY(inward(in));
    return onward(buffer, out);
}

/// The same through `spare`, in as many turns as that takes, in order. A single move that does not fit it
/// gets a buffer of its own.
template <class Inward, class Onward>
Status in_turns(const Device& device, Span spare, Moves moves, const Inward& inward, const Onward& onward) {
    for (std::size_t count = 0; !moves.empty(); moves = moves.subspan(count)) {
        u64 bytes = moves[0].size;
        for (count = 1; count < moves.size() && bytes + moves[count].size <= spare.size; ++count)
            bytes += moves[count].size;
        const auto own = bytes > spare.size ? device.allocate_pooled(bytes) : Buffer();
        ZLANE_TRY(own);
        ZLANE_TRY(by_way_of(bytes > spare.size ? own->span() : spare, moves.first(count), inward, onward));
    }
    return {};
}

/// The same for plain copies. Those can be cut to fit `spare`, which must not be empty, and so never need a
/// buffer of their own.
template <class Onward>
Status copy_in_turns(const Device& device, Span spare, Moves moves, const Onward& onward) {
    std::vector<Move> cut;
    for (const Move& move : moves) {
        for (u64 done = 0; done < move.size; done += spare.size)
            cut.push_back({move.to + done, move.from + done, min(move.size - done, spare.size)});
    }
    return in_turns(
        device, spare, cut, [&](Moves in) { return move_on_device(device, in); }, onward);
}

/// Downloads the range that covers the sources, and hands each chunk out to the targets.
Status move_to_host(const Device& device, Span from, Moves moves) {
    const Move& last = moves.back();
    from = from.subspan(moves[0].from - from.address, last.from + last.size - moves[0].from);
    if (moves.size() == 1) return device.download({&object_at<char>(last.to), last.size}, from);

    auto next = moves.begin();
    return detail::read_back(device, from, [&](Bytes chunk, u64 offset) {
        const Address start = from.address + offset;
        const Address stop = start + chunk.size;
        std::vector<Move> parts;
        for (; next != moves.end() && next->from < stop; ++next) {
            const Address first = max(next->from, start);
            const Address end = min(next->from + next->size, stop);
            parts.push_back(
                {next->to + (first - next->from), address_of(chunk.data) + (first - start), end - first});
            if (end != next->from + next->size) break;
        }
        detail::copy_on_host(detail::Access::state(device).copiers, parts);
    });
}

Status unshuffle_on_device(const Device& device, const Load& load, Moves moves) {
    const auto table = device.allocate_pooled(moves.size() * sizeof(ShuffledItem), Memory::host);
    ZLANE_TRY(table);
    auto* entry = static_cast<ShuffledItem*>(table->data());
    u64 largest = 0;
    for (const Move& move : moves) {
        *entry++ = {move.from, move.to, move.size};
        largest = max(largest, move.size);
    }
    auto commands = detail::one_time_commands(device);
    ZLANE_TRY(commands);
    const auto unshuffle_run = [&](std::size_t first, std::size_t end, const Extents& extents) {
        return unshuffle(*commands, {table->address() + first * sizeof(ShuffledItem), end - first,
                                     load.shuffle, load.element_bytes, largest, &extents});
    };
    ZLANE_TRY(detail::for_each_run(
        detail::Access::backend(device).traits, 1, moves.size(),
        [&](std::size_t i) { return footprint_of(moves[i]); }, unshuffle_run));
    return commands->run();
}

}  // namespace

Status deliver(const Device& device, Span from, Moves moves, Memory to, Span spare) {
    if (moves.empty()) return {};
    if (!detail::runs_kernels(device)) {
        detail::copy_on_host(detail::Access::state(device).copiers, moves);
        return {};
    }
    if (to == Memory::device) return move_on_device(device, moves);

    const u64 covered = moves.back().from + moves.back().size - moves[0].from;
    if (covered <= 2 * bytes_of(moves) || spare.size == 0) return move_to_host(device, from, moves);
    // Downloading the gaps would take longer than the content does, so it is packed on the device first.
    return copy_in_turns(device, spare, moves,
                         [&](Span packed, Moves onward) { return move_to_host(device, packed, onward); });
}

Status deliver_unshuffled(const Device& device, const Load& load, Moves moves, Memory to, Span spare) {
    if (bytes_of(moves) == 0) return {};
    if (to == Memory::device) return unshuffle_on_device(device, load, moves);
    return in_turns(
        device, spare, moves, [&](Moves in) { return unshuffle_on_device(device, load, in); },
        [&](Span packed, Moves onward) { return move_to_host(device, packed, onward); });
}

Status close_gaps(const Device& device, Moves moves, Span spare) {
    if (moves.empty()) return {};
    if (detail::runs_kernels(device)) {
        // A kernel's moves run in any order, so one could overwrite what another has yet to read. But a turn
        // overwrites only its own sources and those of earlier turns.
        return copy_in_turns(device, spare, moves,
                             [&](Span /*packed*/, Moves onward) { return move_on_device(device, onward); });
    }
    for (const Move& move : moves)
        std::memmove(&object_at<char>(move.to), &object_at<const char>(move.from), move.size);
    return {};
}

}  // namespace zlane::loading
