// Finds out whether lanes that have branched apart come together again. In and out: a sighting for each
// thread of one group. A lane takes a *detour* of each kind that kernels have, and counts who is
// with it afterwards.
//
// Core Vulkan promises to rejoin lanes only where the whole group has taken the same path so far. So the
// detours are inside a loop that waves run different numbers of times, as they do in real kernels.
#include "backends/probes/probe_args.h"

FN uint take_step(WaveSightings sightings, uint size) {
    return atomic_add(sightings.at[flat_thread_index()].steps, size);
}

FN uint return_early(WaveSightings sightings, uint detours) {
    if (detours == 0) return 0;
    for (uint i = 0; i < 16; ++i) {
        uint steps = take_step(sightings, 1u);
        if (i == detours) return steps;
    }
    return 1;
}

KERNEL(probe_waves, ProbeWavesArgs, PROBE_THREADS) {
    WaveSightings sightings = WaveSightings(args.sightings);
    uint own = flat_thread_index();
    uint detours = sightings.at[own].detours;
    uint at_start = wave_count(true);
    uint after_branch = at_start;
    uint after_loop = at_start;
    uint after_return = at_start;
    uint after_continue = at_start;
    for (uint iteration = 0; iteration <= wave_index() % 3; ++iteration) {
        if (detours % 2 == 0) take_step(sightings, 1u);
        after_branch = min(after_branch, wave_count(true));

        for (uint i = 0; i < detours; ++i) take_step(sightings, 2u);
        after_loop = min(after_loop, wave_count(true));

        take_step(sightings, return_early(sightings, detours));
        after_return = min(after_return, wave_count(true));

        for (uint i = 0; i < 2 + iteration; ++i) {
            after_continue = min(after_continue, wave_count(true));
            if ((detours + i) % 3 == 0) continue;
            take_step(sightings, 3u);
        }
    }
    sightings.at[own].thread = thread_index();
    sightings.at[own].lane = lane_index();
    sightings.at[own].at_start = at_start;
    sightings.at[own].after_branch = after_branch;
    sightings.at[own].after_loop = after_loop;
    sightings.at[own].after_return = after_return;
    sightings.at[own].after_continue = after_continue;
}
