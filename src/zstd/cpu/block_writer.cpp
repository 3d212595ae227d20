#include "zstd/cpu/block_writer.hpp"

namespace zlane::zstd {

using namespace dialect;

bool copy_match_exactly(const Placement& place, Address target, uint offset, uint length) {
    const uint match_start = uint(target - place.target);
    const History& history = place.history;
    if (!offset_is_valid(block_reach(history, place.position, place.window), offset, match_start))
        return false;

    for (uint distance = offset - uint(min(place.position + match_start, u64(offset)));
         distance != 0 && length != 0;) {
        const uint piece = min(rest_of_run(history, distance), length);
        copy_exactly(target, history_address(history, distance), piece);
        target += piece;
        distance -= piece;
        length -= piece;
    }
    // What is written repeats with the period `offset`, so each copy can be twice the last.
    for (uint done = 0; done < length;) {
        const uint piece = min(offset + done, length - done);
        copy_exactly(target + done, target - offset, piece);
        done += piece;
    }
    return true;
}

}  // namespace zlane::zstd
