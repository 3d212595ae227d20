#include "zstd/cpu/script.hpp"

#include "zstd/cpu/instructions.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

constexpr uint stride = Script::overshoot / 2;

/// Copies forwards, so a source that overlaps the target repeats.
void copy_match(std::uint8_t* target, uint offset, uint length) {
    // What is written repeats with the period `offset`, so each copy can be twice the last.
    const std::uint8_t* source = target - offset;
    for (uint done = 0; done < length;) {
        const uint piece = min(offset + done, length - done);
        std::memcpy(target + done, source, piece);
        done += piece;
    }
}

/// Writes less than two strides past the end.
template <uint Step>
void copy_overshooting(std::uint8_t* target, const std::uint8_t* source, uint length) {
    std::memcpy(target, source, Step);
    if (length <= Step) [[likely]]
        return;
    for (std::size_t done = Step; done < length; done += 2 * Step) {
        std::memcpy(target + done, source + done, Step);
        std::memcpy(target + done + Step, source + done + Step, Step);
    }
}

/// The same, for an offset below a stride. Once half a stride is written, a multiple of it serves.
void repeat_overshooting(std::uint8_t* target, uint offset, uint length) {
    constexpr uint half = stride / 2;
    constexpr std::array<std::uint8_t, half> least_multiple{0, 8, 8, 9, 8, 10, 12, 14};
    if (length > 8 * stride) return copy_match(target, offset, length);
    if (offset >= half) return copy_overshooting<half>(target, target - offset, length);
    const std::uint8_t* source = target - offset;
    for (uint i = 0; i < half; ++i) target[i] = source[i];
    if (length > half)
        copy_overshooting<half>(target + half, target + half - least_multiple[offset], length - half);
}

/// Any sequence, exactly. `done` bytes of the block come before it.
[[gnu::noinline]] bool execute_exactly(Sequence sequence, const std::uint8_t* literals, uint done,
                                       const Placement& place) {
    const uint match_start = done + sequence.literal_length;
    const uint offset = resolve_offset(sequence.offset, place.repeats);
    if (!offset_is_valid(block_reach(place.history, place.position, place.window), offset, match_start))
        return false;
    std::memcpy(place.target + done, literals, sequence.literal_length);

    std::uint8_t* target = place.target + match_start;
    uint left = sequence.match_length;
    const History& history = place.history;
    for (uint distance = offset - uint(min(place.position + match_start, u64(offset)));
         distance != 0 && left != 0;) {
        const uint piece =
            min(distance > history.recent_size ? distance - history.recent_size : distance, left);
        std::memcpy(target, &object_at<const char>(history_address(history, distance)), piece);
        target += piece;
        distance -= piece;
        left -= piece;
    }
    if (left != 0) copy_match(target, offset, left);
    return true;
}

}  // namespace

bool execute(const Script& script, const Placement& place) {
    const std::size_t size = script.decoded_size;
    const std::size_t roomy_end = size - min(script.decoded_size, Script::overshoot);
    const std::size_t window = place.window;
    const std::size_t before = clamp_position(place.position, place.window);
    std::uint8_t* const target = place.target;
    const std::uint8_t* literals = script.literals;
    const Sequence* next = script.sequences.data();

    u64 ahead = address_of(target);
    for (uint i = 0; i < Script::look_ahead; ++i) ahead += next[i].literal_length + next[i].match_length;
    std::size_t done = 0;
    for (const Sequence* const last = next + script.sequence_count; next != last; ++next) {
        ahead += next[Script::look_ahead].literal_length;
        prefetch_line(ahead - next[Script::look_ahead].offset);
        ahead += next[Script::look_ahead].match_length;

        const auto [literal_length, match_length, offset] = *next;
        const std::size_t match_start = done + literal_length;
        const std::size_t end = match_start + match_length;
        // An offset that is zero, symbolic or in a preset fails this too.
        if (end <= roomy_end && offset - 1 < window && offset <= before + match_start) [[likely]] {
            copy_overshooting<stride>(target + done, literals, literal_length);
            if (offset >= stride) [[likely]] {
                copy_overshooting<stride>(target + match_start, target + match_start - offset, match_length);
            } else {
                repeat_overshooting(target + match_start, offset, match_length);
            }
        } else if (!execute_exactly(*next, literals, uint(done), place)) {
            return false;
        }
        literals += literal_length;
        done = end;
    }
    if (done != size) std::memcpy(target + done, literals, size - done);
    return true;
}

}  // namespace zlane::zstd
