// The unshuffle's public functions.
#include "zlane/unshuffle.hpp"

#include "kernel_list.hpp"
#include "primitives/common/plan.hpp"
#include "primitives/common/shares.hpp"
#include "primitives/unshuffle/check.hpp"
#include "primitives/unshuffle/cpu.hpp"
#include "primitives/unshuffle/layout.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {

using namespace detail;
using namespace dialect;

Status prepare(const Device& device, const Unshuffle& unshuffle) try {
    ZLANE_TRY(check_shuffle("Unshuffle", unshuffle.shuffle, unshuffle.element_bytes));
    if (is_for_textures(unshuffle.shuffle))
        return Access::backend(device).prepare(kernels::unshuffle_texture);
    return Access::backend(device).prepare_all(kernels::sets::unshuffle);
}
ZLANE_CATCH

Status unshuffle(Commands& commands, const Unshuffle& unshuffle) try {
    ZLANE_TRY(check_shuffle("Unshuffle", unshuffle.shuffle, unshuffle.element_bytes));
    ZLANE_TRY(check_count("Unshuffle::count", unshuffle.count, max_shared_items));
    ZLANE_TRY(check_array({"Unshuffle::items", unshuffle.items, 8}, unshuffle.count.maximum));

    // A byte shuffle of one-byte elements moves nothing, so undoing that is how `none` is copied.
    const Shuffle shuffle = unshuffle.shuffle == Shuffle::bits ? Shuffle::bits : Shuffle::bytes;
    const uint element_bytes = unshuffle.shuffle == Shuffle::none ? 1 : unshuffle.element_bytes;
    Recording& recording = Access::recording(commands);
    const Shares shares = plan_shares(recording.backend(), unshuffle.count, unshuffle.largest_bytes,
                                      UNSHUFFLE_TILE_BYTES, UNSHUFFLE_THREADS);
    const auto on_cpu = [=] {
        take_shares(shares, unshuffle.count, [&](u64 item, uint share) {
            const auto& ranges = object_at<const ShuffledItem>(unshuffle.items + item * sizeof(ShuffledItem));
            if (is_for_textures(unshuffle.shuffle))
                return unshuffle_texture_on_cpu(ranges, unshuffle.shuffle, share, shares.per_item);
            unshuffle_on_cpu(ranges, shuffle, element_bytes, share, shares.per_item);
        });
    };
    return recording.record({"unshuffle", "prepare(device, unshuffle)"}, [&] {
        if (!recording.backend().traits.runs_kernels) return recording.call(on_cpu);
        recording.reads(unshuffle.count);
        recording.reads(unshuffle.items, unshuffle.count.maximum * sizeof(ShuffledItem));
        recording.lists(unshuffle.extents);
        const UnshuffleArgs args{argument_of(unshuffle.count), unshuffle.items, element_bytes,
                                 shares.per_item};
        if (is_for_textures(unshuffle.shuffle)) {
            return recording.dispatch(kernels::unshuffle_texture, shares.takers,
                                      TextureArgs{args, texture_layout_of(unshuffle.shuffle)});
        }
        recording.dispatch(shuffle == Shuffle::bits ? kernels::unshuffle_bits : kernels::unshuffle_bytes,
                           shares.takers, args);
    });
}
ZLANE_CATCH

}  // namespace zlane
