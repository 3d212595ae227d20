// The public functions for runs of equal keys: their checks, the `cpu` device's loop, and the one dispatch.
#include "zlane/runs.hpp"

#include "kernel_list.hpp"
#include "primitives/common/arguments.hpp"
#include "primitives/common/one_call.hpp"
#include "primitives/common/order.hpp"
#include "primitives/common/plan.hpp"
#include "runtime/access.hpp"

namespace zlane {
namespace {

using namespace detail;
using namespace dialect;

Status check_shape(const Backend& backend, const Runs& runs) {
    ZLANE_TRY(backend.require_waves("runs"));
    ZLANE_TRY(check_choice("Runs::index_bytes", runs.index_bytes, {4, 8}));
    const uint width = 8 * size_of(runs.key_type);
    if (runs.options.shift >= width) {
        return {Code::invalid_argument, "a shift of " + std::to_string(runs.options.shift) +
                                            " leaves nothing of a key of " + std::to_string(width) + " bits"};
    }
    if (runs.options.shift != 0 && merges_keys(runs.key_type, runs.options.float_order))
        return {Code::invalid_argument, "floats in NumPy's order cannot be shifted"};
    return check_count("Runs::count", runs.count);
}

Status check_addresses(const Runs& runs) {
    const Array keys{"Runs::keys", runs.keys, size_of(runs.key_type)};
    const Array outputs[] = {{"Runs::run_keys", runs.run_keys, keys.element_bytes},
                             {"Runs::starts", runs.starts, runs.index_bytes},
                             {"Runs::lengths", runs.lengths, runs.index_bytes},
                             {"Runs::found", runs.found, 4}};
    ZLANE_TRY(check_array(keys, runs.count.maximum));
    for (const Array& output : outputs) {
        if (output.address == NULL_ADDRESS) continue;
        ZLANE_TRY(check_array(output, 1));
        ZLANE_TRY(check_starts_outside(output, keys, runs.count.maximum));
        for (const Array* earlier = outputs; earlier != &output && runs.count.maximum != 0; ++earlier)
            ZLANE_TRY(check_apart(output, *earlier, 1));
    }
    return {};
}

KeyOrder order_of(const Runs& runs) {
    return detail::order_of(runs.key_type, runs.options.float_order, false);
}

template <class Bits>
void find_runs_on_cpu(const Runs& runs) {
    const u64 count = read_on_host(runs.count);
    const KeyOrder order = order_of(runs);
    const auto key_at = [&](u64 i) { return object_at<const Bits>(runs.keys + sizeof(Bits) * i); };
    const auto compared = [&](u64 i) {
        return compared_on_host(key_at(i), order) >> (runs.options.shift + (sizeof(Bits) == 2 ? 16 : 0));
    };
    u64 run = 0;
    const auto store_index = [&](Address array, u64 value) {
        if (array != NULL_ADDRESS)
            runs.index_bytes == 4 ? store32(array + 4 * run, uint(value)) : store64(array + 8 * run, value);
    };
    for (u64 start = 0, end = 0; start < count; start = end, ++run) {
        for (const auto key = compared(start); end < count && compared(end) == key;) ++end;
        if (runs.run_keys != NULL_ADDRESS)
            object_at<Bits>(runs.run_keys + sizeof(Bits) * run) = Bits(key_at(start) >> runs.options.shift);
        store_index(runs.starts, start);
        store_index(runs.lengths, end - start);
    }
    if (runs.found != NULL_ADDRESS) store32(runs.found, uint(run));
}

const Kernel& kernel_for(const Runs& runs) {
    return size_of(runs.key_type) == 8 ? kernels::find_runs_k2 : kernels::find_runs_k1;
}

/// A tile of runs has less to move than one of a compaction, so fewer tiles and a shorter look-back gain.
constexpr uint threads_per_tile = 4 * PRIMITIVE_THREADS;

struct RunsLayout {
    /// The tiles are sized for a count of `expected`. A count of 0 gives the smallest, and the most scratch.
    RunsLayout(const Backend& backend, const Runs& runs, u64 expected, ScratchCarver& scratch)
        : plan(backend, runs.count, scratch),
          tile_size(list_tile_size(backend, expected, size_of(runs.key_type), threads_per_tile)) {
        plan.add_grid(tile_size);
        chain = {plan.take_states(scratch), backend.traits.tuning.patience, 0};
    }

    Plan plan;
    uint tile_size;
    LookBack chain{};
};

}  // namespace

Status prepare(const Device& device, const Runs& runs) try {
    Backend& backend = Access::backend(device);
    ZLANE_TRY(check_shape(backend, runs));
    return backend.prepare_all(std::array{&kernels::plan_dispatches, &kernel_for(runs)});
}
ZLANE_CATCH

Result<std::uint64_t> scratch_bytes(const Device& device, const Runs& runs) try {
    const Backend& backend = Access::backend(device);
    ZLANE_TRY(check_shape(backend, runs));
    ScratchCarver sizer;
    const RunsLayout layout(backend, runs, 0, sizer);
    return backend.traits.runs_kernels ? sizer.used() : 0;
}
ZLANE_CATCH

Status runs(Commands& commands, const Runs& runs, Span scratch) try {
    Recording& recording = Access::recording(commands);
    const Backend& backend = recording.backend();
    ZLANE_TRY(check_shape(backend, runs));
    ZLANE_TRY(check_addresses(runs));
    const u64 most = runs.count.maximum;
    const uint key_bytes = size_of(runs.key_type);
    if (!backend.traits.runs_kernels) {
        return recording.record("runs", [&] {
            recording.call(
                [=] { with_bits(key_bytes, [&](auto bits) { find_runs_on_cpu<decltype(bits)>(runs); }); });
        });
    }
    ScratchCarver carver(scratch);
    const RunsLayout layout(backend, runs, most, carver);
    ZLANE_TRY(check_scratch(backend, carver, runs.count));
    const RunsArgs args{layout.plan.planned_count(),
                        runs.keys,
                        runs.run_keys,
                        runs.starts,
                        runs.lengths,
                        runs.found,
                        layout.chain,
                        order_of(runs),
                        runs.options.shift,
                        runs.index_bytes,
                        layout.tile_size,
                        0};
    return recording.record({"runs", "prepare(device, runs)"}, [&] {
        recording.reads(runs.count);
        recording.reads(runs.keys, most * key_bytes);
        recording.writes(runs.run_keys, most * key_bytes);
        recording.writes(runs.starts, most * runs.index_bytes);
        recording.writes(runs.lengths, most * runs.index_bytes);
        recording.writes(runs.found, sizeof(uint));
        recording.lists_output(carver.taken());
        layout.plan.record(recording);
        layout.plan.dispatch(recording, kernel_for(runs), 0, args);
    });
}
ZLANE_CATCH

Status runs(const Device& device, const Runs& runs) { return run_now(device, runs, zlane::runs); }

Result<std::vector<Run>> runs(const Device& device, Type key_type, Bytes keys,
                              const RunOptions& options) try {
    const u64 count = keys.size / size_of(key_type);
    const auto input = upload_array(device, "keys", keys, count, size_of(key_type));
    ZLANE_TRY(input);
    // The output is the number of runs, and then their starts.
    const auto output = device.allocate(sizeof(uint) * (1 + count));
    ZLANE_TRY(output);
    ZLANE_TRY(runs(device, Runs{.key_type = key_type,
                                .keys = input->address(),
                                .count = count,
                                .starts = output->address() + sizeof(uint),
                                .found = output->address(),
                                .options = options}));
    uint found = 0;
    ZLANE_TRY(device.download({&found, sizeof found}, *output));
    std::vector<uint> starts(found);
    ZLANE_TRY(device.download(starts, output->span().subspan(sizeof found)));
    starts.push_back(uint(count));
    std::vector<Run> list(found);
    for (uint run = 0; run < found; ++run) list[run] = {starts[run], starts[run + 1] - starts[run]};
    return list;
}
ZLANE_CATCH

}  // namespace zlane
