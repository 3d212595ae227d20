// Executing the sequences of a block (RFC 8878, 3.1.1.4), one at a time.
#pragma once

#include "zstd/cpu/attributes.hpp"
#include "zstd/cpu/entropy.hpp"
#include "zstd/cpu/wide_copy.hpp"

namespace zlane::zstd {

/// Where in its frame a block goes.
struct Placement {
    Address target;
    std::uint64_t position;
    dialect::uint window;
    dialect::History history;
    dialect::RepeatOffsets repeats;  ///< Those that it starts from.
};

struct Literals {
    Address first;
    dialect::uint count;  ///< `copy_overshoot` more can be read.
};

/// The bytes that lie together in a history, from the one `distance` before the frame's first.
inline dialect::uint rest_of_run(const dialect::History& history, dialect::uint distance) {
    return distance > history.recent_size ? distance - history.recent_size : distance;
}

/// Any match, and not a byte more. False on a bad offset. As it is cold, callers keep their registers for
/// the loop and save them only around the call.
[[nodiscard]] ZLANE_COLD bool copy_match_exactly(const Placement& place, Address target, dialect::uint offset,
                                                 dialect::uint length);

/// All of it is inline, so that a loop keeps it in registers.
class BlockWriter {
public:
    /// It may write anywhere in `room` bytes.
    BlockWriter(const Placement& place, Literals literals, dialect::uint room)
        : place_(place),
          reach_(block_reach(place.history, place.position, place.window)),
          at_(place.target),
          end_(at_ + room),
          roomy_end_(end_ - dialect::min(room, copy_overshoot)),
          frame_start_(at_ - place.position),
          window_(place.window),
          literals_(literals.first),
          literals_end_(literals_ + literals.count) {}

    /// From here on, nothing is written beyond a sequence's end.
    void stop_overshooting() { roomy_end_ = 0; }

    /// False if there is no room, too few literals, or a bad offset.
    [[nodiscard]] ZLANE_ALWAYS_INLINE bool add(const dialect::Sequence& sequence) {
        const Address match = at_ + sequence.literal_length;
        const Address end = match + sequence.match_length;
        if (literals_ + sequence.literal_length > literals_end_) [[unlikely]]
            return false;
        bool copied = false;
        if (end <= roomy_end_) [[likely]] {
            copy_wide<1>(at_, literals_, sequence.literal_length);
            copied = copy_match_wide(match, sequence.offset, sequence.match_length);
        } else {
            if (end > end_) return false;
            copy_exactly(at_, literals_, sequence.literal_length);
        }
        literals_ += sequence.literal_length;
        at_ = end;
        return copied || copy_match_exactly(place_, match, sequence.offset, sequence.match_length);
    }

    /// Adds the literals that are left. False if there is no room.
    [[nodiscard]] bool finish() {
        const std::uint64_t left = literals_end_ - literals_;
        if (left > end_ - at_) return false;
        if (left != 0) copy_exactly(at_, literals_, left);
        at_ += left;
        return true;
    }

    [[nodiscard]] dialect::uint written() const { return dialect::uint(at_ - place_.target); }

private:
    /// False for a match that is bad, or better copied otherwise.
    [[nodiscard]] ZLANE_ALWAYS_INLINE bool copy_match_wide(Address target, dialect::uint offset,
                                                           std::uint64_t length) const {
        // Beyond this, copies that double in length beat a word at a time.
        constexpr std::uint64_t longest_repeat = 256;
        if (offset > window_ || offset > target - frame_start_) [[unlikely]]
            return copy_from_preset_wide(target, offset, length);
        if (offset >= copy_stride) [[likely]] {
            copy_wide<2>(target, target - offset, length);
        } else {
            if (offset == 0 || length > longest_repeat) return false;
            repeat_wide(target, offset, length);
        }
        return true;
    }

    /// Small frames take many of their matches from a dictionary.
    [[nodiscard]] ZLANE_ALWAYS_INLINE bool copy_from_preset_wide(Address target, dialect::uint offset,
                                                                 std::uint64_t length) const {
        const std::uint64_t in_frame = target - frame_start_;
        if (offset <= in_frame || !offset_is_valid(reach_, offset, dialect::uint(target - place_.target)))
            return false;
        const auto distance = dialect::uint(offset - in_frame);
        if (rest_of_run(place_.history, distance) < length + copy_overshoot) return false;
        copy_wide<2>(target, history_address(place_.history, distance), length);
        return true;
    }

    const Placement& place_;
    dialect::Reach reach_;
    Address at_;
    Address end_;
    Address roomy_end_;  ///< A sequence that ends by here may overshoot.
    Address frame_start_;
    std::uint64_t window_;
    Address literals_;
    Address literals_end_;
};

}  // namespace zlane::zstd
