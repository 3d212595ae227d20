// The recorded unshuffle.
#include "zlane/unshuffle.hpp"

#include "kernel_list.hpp"
#include "primitives/common/plan.hpp"
#include "primitives/common/shares.hpp"
#include "primitives/unshuffle/check.hpp"
#include "primitives/unshuffle/cpu.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane::dialect {

#include "primitives/unshuffle/unshuffle_args.h"

static_assert(unpadded<UnshuffleArgs> && sizeof(Shuffled) == sizeof(ShuffledItem));

}  // namespace zlane::dialect

namespace zlane {

using namespace detail;
using namespace dialect;

Status prepare(const Device& device, const Unshuffle& unshuffle) try {
    ZLANE_TRY(check_shuffle("Unshuffle", unshuffle.shuffle, unshuffle.element_bytes));
    return Access::backend(device).prepare_all(kernels::sets::unshuffle);
}
ZLANE_CATCH

Status unshuffle(Commands& commands, const Unshuffle& unshuffle) try {
    ZLANE_TRY(check_shuffle("Unshuffle", unshuffle.shuffle, unshuffle.element_bytes));
    ZLANE_TRY(check_count("Unshuffle::count", unshuffle.count, max_shared_items));
    ZLANE_TRY(check_array({"Unshuffle::items", unshuffle.items, 8}, unshuffle.count.maximum));

    // Single bytes that were shuffled are still in order, so that is how `none` is copied.
    const Shuffle shuffle = unshuffle.shuffle == Shuffle::bits ? Shuffle::bits : Shuffle::bytes;
    const uint element_bytes = unshuffle.shuffle == Shuffle::none ? 1 : unshuffle.element_bytes;
    Recording& recording = Access::recording(commands);
    const Shares shares = plan_shares(recording.backend(), unshuffle.count, unshuffle.largest_bytes,
                                      UNSHUFFLE_TILE_BYTES, UNSHUFFLE_THREADS);
    const auto on_cpu = [=] {
        take_shares(shares, unshuffle.count, [&](u64 item, uint share) {
            unshuffle_on_cpu(object_at<const ShuffledItem>(unshuffle.items + item * sizeof(ShuffledItem)),
                             shuffle, element_bytes, share, shares.per_item);
        });
    };
    return recording.record({"unshuffle", "prepare(device, unshuffle)"}, [&] {
        if (recording.backend().info.kind == DeviceKind::cpu) return recording.call(on_cpu);
        recording.reads(unshuffle.count);
        recording.reads(unshuffle.items, unshuffle.count.maximum * sizeof(ShuffledItem));
        recording.lists(unshuffle.extents);
        recording.dispatch(
            shuffle == Shuffle::bits ? kernels::unshuffle_bits : kernels::unshuffle_bytes, shares.takers,
            UnshuffleArgs{argument_of(unshuffle.count), unshuffle.items, element_bytes, shares.per_item});
    });
}
ZLANE_CATCH

}  // namespace zlane
