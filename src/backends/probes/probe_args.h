// The arguments of probe_waves, and what it finds. The host includes this too.
#ifndef ZLANE_BACKENDS_PROBES_PROBE_ARGS_H
#define ZLANE_BACKENDS_PROBES_PROBE_ARGS_H

const uint PROBE_THREADS = 256;

// One thread's view. Each `after_` member is the number of lanes that were with it at that point.
struct WaveSighting {
    uint detours;  // From the host, so that no compiler knows which way a lane goes.
    uint steps;    // Raised on each detour, so that none can be optimised away.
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
