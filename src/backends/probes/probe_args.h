// The arguments of probe_waves, and what it finds. The host includes this too.
#ifndef ZLANE_BACKENDS_PROBES_PROBE_ARGS_H
#define ZLANE_BACKENDS_PROBES_PROBE_ARGS_H

const uint PROBE_THREADS = 256;

// What one thread saw. `at_start` is the number of lanes that were with it at first, and each `after_` member
// is the fewest that were with it after that kind of detour.
struct WaveSighting {
    uint detours;  // Decides which way the lane goes. It is from the host, so no compiler can know it.
    uint steps;    // Each detour adds to it, so that none can be optimised away.
    uint thread;
    uint lane;
    uint at_start;
    uint after_branch;
    uint after_loop;
    uint after_return;
    uint after_continue;
};
POINTER(WaveSightings, WaveSighting);

struct ProbeWavesArgs {
    Address sightings;
};

#endif
