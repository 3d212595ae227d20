// Reads the headers of items that lie on the device, so that the host can plan for them as it does for bytes
// of its own. In: each item's range. Out: its Survey. A thread walks one item. It uses no wave operations.
#include "loader/kernels/arguments.h"

KERNEL(survey_items, SurveyArgs, LOADER_THREADS) {
    uint first = group_index() * LOADER_THREADS + flat_thread_index();
    for (uint item = first; item < args.count; item += group_count() * LOADER_THREADS) {
        DeviceRange range = args.items.at[item];
        args.surveys.at[item] = survey_item(range.address, range.size, u64(args.most_steps));
    }
}
