#include "zstd/cpu/script.hpp"

#include "zstd/cpu/instructions.hpp"

namespace zlane::zstd {

using namespace dialect;

bool execute(const Script& script, const Placement& place) {
    BlockWriter writer(place, script.literals, script.decoded_size);
    const Sequence* next = script.sequences.data();
    Address ahead = place.target;
    for (uint i = 0; i < Script::look_ahead; ++i) ahead += next[i].literal_length + next[i].match_length;
    for (const Sequence* const last = next + script.sequence_count; next != last; ++next) {
        const Sequence& later = next[Script::look_ahead];
        const Address source = ahead + later.literal_length - later.offset;
        prefetch_line(source);
        prefetch_line(source + copy_overshoot - 1);  // Even the shortest match loads so much.
        ahead += later.literal_length + later.match_length;

        uint offset = next->offset;
        if (offset >= FIRST_SYMBOLIC) [[unlikely]]
            offset = resolve_offset(offset, place.repeats);
        if (!writer.add({next->literal_length, next->match_length, offset})) return false;
    }
    return writer.finish();
}

}  // namespace zlane::zstd
