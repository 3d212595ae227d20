#include "backends/probes/probes.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "dialect/host.hpp"
#include "kernel_list.hpp"
#include "runtime/try.hpp"

namespace zlane::dialect {
#include "backends/probes/probe_args.h"
}

namespace zlane::detail {
namespace {

using Sightings = std::array<dialect::WaveSighting, dialect::PROBE_THREADS>;

/// Runs one group of a kernel whose only argument is the address of `data`, which it changes.
template <class Data>
Status run_probe(Backend& backend, const Kernel& kernel, Data& data) {
    const auto memory = backend.allocate(sizeof data, Memory::host);
    ZLANE_TRY(memory);
    std::memcpy((*memory)->host, &data, sizeof data);
    const Address address = (*memory)->span.address;

    const auto list = backend.create_list();
    ZLANE_TRY(list);
    ZLANE_TRY((*list)->use({.address = address, .size = sizeof data, .writes = true}));
    ZLANE_TRY((*list)->dispatch(kernel, 1, {&address, sizeof address}));
    ZLANE_TRY((*list)->submit());
    ZLANE_TRY((*list)->wait());
    std::memcpy(&data, (*memory)->host, sizeof data);
    return {};
}

std::uint32_t widest_wave(const Sightings& sightings) {
    return std::ranges::max(sightings, {}, &dialect::WaveSighting::lane).lane + 1;
}

std::string judge_shape(const Sightings& sightings, std::uint32_t wave_size) {
    if (const std::uint32_t widest = widest_wave(sightings); widest != wave_size) {
        return "its subgroups have " + std::to_string(widest) + " lanes, and not the " +
               std::to_string(wave_size) + " that it reports";
    }
    std::array<bool, dialect::PROBE_THREADS> numbered{};
    for (const auto& seen : sightings) {
        if (seen.at_start != wave_size || seen.thread >= numbered.size() || numbered[seen.thread])
            return "its workgroups are not made of full subgroups";
        numbered[seen.thread] = true;
    }
    return {};
}

std::string judge_reconvergence(const Sightings& sightings) {
    for (const auto& seen : sightings) {
        for (const auto& [together, detour] :
             {std::pair(seen.after_branch, "a branch"), std::pair(seen.after_loop, "a loop"),
              std::pair(seen.after_return, "a return"), std::pair(seen.after_continue, "a continue")}) {
            if (together != seen.at_start)
                return std::string("the lanes of its subgroups do not reconverge after ") + detour;
        }
    }
    return {};
}

}  // namespace

Status check_long_loops(Backend& backend) {
    constexpr std::uint32_t iterations = 100000;
    std::uint32_t left = iterations;
    ZLANE_TRY(run_probe(backend, kernels::probe_loops, left));
    if (left == 0) return {};
    return {Code::device_unavailable, "its driver ends loops after " + std::to_string(iterations - left) +
                                          " iterations, which would give wrong results; use a newer Mesa"};
}

Result<std::uint32_t> find_subgroup_size(Backend& backend) {
    Sightings sightings{};
    ZLANE_TRY(run_probe(backend, kernels::probe_waves, sightings));
    return widest_wave(sightings);
}

Result<std::string> find_wave_problem(Backend& backend) {
    Sightings sightings{};
    for (std::uint32_t thread = 0; thread < sightings.size(); ++thread)
        sightings[thread].detours = thread % 7;
    ZLANE_TRY(run_probe(backend, kernels::probe_waves, sightings));
    const std::string problem = judge_shape(sightings, backend.info.wave_size);
    return problem.empty() ? judge_reconvergence(sightings) : problem;
}

}  // namespace zlane::detail
