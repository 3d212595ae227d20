#include "zstd/pipeline.hpp"

#include <algorithm>

#include "kernel_list.hpp"
#include "primitives/scan/recorder.hpp"
#include "runtime/scratch.hpp"
#include "runtime/try.hpp"
#include "zstd/layout.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;
using detail::divide_up;
using detail::Kernel;
using detail::Recording;

struct Plan {
    DecodeArgs args{};
    Span scan_scratch;
    uint routes = 0;
    uint long_blocks = 0;
    Totals slice_demands{};
    Address frame_ends = 0;
};

/// The array has a zero before its values, so that their inclusive sums are each one's start.
Scan scan_of(Totals totals, Count count) {
    const Address values = Address(totals) + sizeof(u64);
    return {.type = Type::u64, .input = values, .output = values, .count = count};
}

/// schedule_frames never chases for longer than a group would take over the largest frame. So it chases
/// at most `group_cost` segments for each segment of that frame.
u64 most_chased_segments(const Capacity& capacity, const Tuning& tuning) {
    const u64 all = capacity.output_bytes / SEGMENT_BYTES;
    const u64 largest = divide_up(capacity.largest_output, SEGMENT_BYTES);
    return min(all, largest * tuning.group_cost + 1);
}

Plan carve(detail::ScratchCarver& scratch, const detail::Backend& backend, const Capacity& capacity,
           const Tuning& tuning) {
    Plan plan;
    DecodeArgs& args = plan.args;
    args.max_blocks = capacity.blocks;
    args.pool_bytes = capacity.pool_bytes;
    args.wave_cost = tuning.wave_cost;
    args.group_cost = tuning.group_cost;
    plan.long_blocks = min(tuning.long_blocks, capacity.blocks);
    u64 stretch_room = 0;
    if (capacity.largest_output >= MIN_CHASED_BYTES) {
        const u64 segments = most_chased_segments(capacity, tuning);
        // Each chased frame can end in a partial segment, and few frames are chased unless they are large.
        const u64 frames = std::min<u64>({capacity.output_bytes / MIN_CHASED_BYTES, capacity.blocks, 1024});
        args.max_segments = uint(segments + frames);
        // Scratch must not shrink as any limit grows, so it is sized by this room. The stretches themselves
        // are evened out, and may be shorter.
        stretch_room =
            min(min(segments, u64(tuning.stretch_segments)) + frames, tuning.most_stretch_segments);
        args.stretch_segments =
            uint(divide_up(args.max_segments, divide_up(args.max_segments, stretch_room)));
    }

    u64 after_settings = sizeof(SlicePlan);
    if (capacity.is_slice) {
        args.items = BatchItems(scratch.take_array<Item>(capacity.items));
        args.results = BatchResults(scratch.take_array<ItemResult>(capacity.items));
        plan.slice_demands = Totals(scratch.take_array<u64>(2 * capacity.items + 1));
        plan.frame_ends = scratch.take_array<FrameEnd>(capacity.blocks);
    } else {
        if (capacity.input_bytes >= MIN_SHORTCUT_INPUT && capacity.largest_output >= MIN_SHORTCUT_OUTPUT)
            plan.routes = min(capacity.items, MAX_ROUTES);
        after_settings = sizeof(Shortcut) * ROUTE_SHORTCUTS * plan.routes;
    }
    args.settings = SettingsPointer(scratch.take(sizeof(Settings) + after_settings).address);
    args.counters = CountersPointer(scratch.take_array<Counters>(1));
    args.states = ItemStates(scratch.take_array<ItemState>(capacity.items));
    args.blocks_before = Totals(scratch.take_array<u64>(capacity.items + 1));
    args.frames = Frames(scratch.take_array<Frame>(capacity.blocks));
    args.blocks = Blocks(scratch.take_array<Block>(capacity.blocks));
    args.pool_before = Totals(scratch.take_array<u64>(capacity.blocks + 1));
    args.queues = WordArray(scratch.take_array<uint>(u64(QUEUES) * capacity.blocks));
    const u64 hash_bytes = sizeof(RunningHash) * max_running_hashes(args.max_segments);
    args.segment_blocks = WordArray(scratch.take(2 * sizeof(uint) * args.max_segments + hash_bytes).address);
    args.pool = scratch.take(capacity.pool_bytes + sizeof(uint) * SEGMENT_BYTES * stretch_room).address;
    const uint longest_scan = max((capacity.is_slice ? 2 : 1) * capacity.items, capacity.blocks);
    plan.scan_scratch =
        scratch.take(detail::scan_scratch_bytes(backend, {.type = Type::u64, .count = longest_scan}));
    return plan;
}

struct Executors {
    const Kernel& by_waves;
    const Kernel& by_groups;
    const Kernel& expand;
};

Executors executors_for(bool with_presets) {
    if (with_presets)
        return {kernels::execute_by_waves_preset, kernels::execute_by_groups_preset,
                kernels::expand_segments_preset};
    return {kernels::execute_by_waves_plain, kernels::execute_by_groups_plain,
            kernels::expand_segments_plain};
}

void declare_memory(Recording& recording, const Request& request, Span scratch) {
    const Batch& batch = request.batch;
    recording.reads(batch.count);
    const Span items{batch.items, batch.count.maximum * sizeof(Item)};
    const Span results{batch.results, batch.count.maximum * sizeof(ItemResult)};
    if (request.capacity.is_slice) {
        recording.lists_input(items);
        recording.lists_output(results);
        recording.lists_output({request.slice.state, sizeof(SliceState)});
    } else {
        recording.reads(items.address, items.size);
        recording.writes(results.address, results.size);
    }
    recording.lists(batch.extents);
    recording.lists_output(scratch);
    recording.lists_output({request.frame_ends, request.capacity.blocks * sizeof(FrameEnd)});
    recording.lists_input({request.presets.first, request.presets.count * sizeof(Preset)});
    for (const Span& history : request.histories) recording.lists_input(history);
}

class Stages {
public:
    Stages(Recording& recording, const Request& request, const Plan& plan)
        : recording_(recording), request_(request), plan_(plan), args_(plan.args) {}

    void index() {
        const Count& items = request_.batch.count;
        const FirstArgs first{args_.items,
                              args_.results,
                              {items.address, items.clamped, items.maximum},
                              request_.presets,
                              request_.frame_ends,
                              args_.settings,
                              WordArray(Address(args_.counters)),
                              args_.states,
                              args_.blocks_before,
                              args_.pool_before,
                              args_.frames,
                              args_.blocks,
                              args_.max_blocks,
                              plan_.routes};
        // Each group looks at all the items that could have its route. So with many items a route has fewer
        // groups, to keep all those looks together within a few microseconds.
        constexpr u64 most_looks = 2 << 20;
        constexpr u64 least_groups = 8;
        const bool guesses = request_.capacity.largest_output >= MIN_GUESSED_OUTPUT;
        const u64 route_groups = std::clamp<u64>(most_looks / (max_items() + 1), least_groups,
                                                 guesses ? ROUTE_SHORTCUTS : least_groups);
        recording_.dispatch(kernels::find_shortcuts, plan_.routes * route_groups, first);
        recording_.barrier();
        recording_.dispatch(kernels::count_blocks,
                            recording_.looping_groups(max_items(), DECODE_THREADS, DECODE_THREADS), first);
        scan(args_.blocks_before, items);
        lane_each(kernels::index_blocks, max_items() + u64(ROUTE_SHORTCUTS) * plan_.routes);
        recording_.barrier();
    }

    /// Takes the place of `index` in a slice.
    void cut() {
        const Batch& batch = request_.batch;
        const SliceStep& step = request_.slice;
        const SliceArgs first{{batch.items, batch.results, step.state, Address(plan_.slice_demands),
                               uint(max_items()), step.rest ? uint(*step.rest) : NONE},
                              {batch.count.address, batch.count.clamped, batch.count.maximum},
                              request_.presets,
                              plan_.frame_ends,
                              args_.settings,
                              WordArray(Address(args_.counters)),
                              args_.pool_bytes,
                              args_.max_blocks,
                              uint(step.is_first)};
        recording_.dispatch(kernels::find_demands,
                            recording_.looping_groups(max_items(), DECODE_THREADS, DECODE_THREADS), first);
        if (max_items() > 1) scan(plan_.slice_demands, 2 * max_items());
        recording_.barrier();
        lane_each(kernels::cut_slice, max_items());
        recording_.barrier();
    }

    void parse() {
        recording_.stage("parse");
        lane_each(kernels::parse_sections, args_.max_blocks);
        scan(args_.pool_before,
             Count::on_device(Address(args_.counters) + offsetof(Counters, blocks), args_.max_blocks));
        wave_each(kernels::trace_tables, max_items());
        recording_.dispatch(
            kernels::queue_blocks,
            recording_.looping_groups(args_.max_blocks, DECODE_THREADS, DECODE_THREADS),
            QueueArgs{args_.counters, args_.blocks, args_.queues, args_.max_blocks, plan_.long_blocks});
        recording_.barrier();
    }

    void decode_entropy() {
        // The two stages overlap. Literals start first, since their longest streams are serial and end late.
        recording_.stage("literals");
        launch(kernels::decode_literals, args_.max_blocks, vendor().literal_blocks,
               vendor().entropy_footprint);
        recording_.dispatch(kernels::decode_long_literals, min(args_.max_blocks, FEW_LITERAL_BLOCKS), args_);
        recording_.stage("sequences");
        recording_.dispatch(kernels::decode_long_sequences, plan_.long_blocks, args_);
        decode_sequences(kernels::decode_sequences_large, vendor().sequence_blocks);
        decode_sequences(kernels::decode_sequences_small, vendor().small_sequence_blocks);
        recording_.barrier();
    }

    void place() {
        recording_.stage("place");
        wave_each(kernels::place_blocks, max_items());
        recording_.barrier();
        lane_each(kernels::schedule_frames, args_.max_blocks);
        recording_.barrier();
    }

    void execute() {
        const Executors executors = executors_for(request_.presets.count != 0 || is_slice());
        recording_.stage("execute");
        // Each executor may hand frames over to the next, so they run one after another.
        wave_each(executors.by_waves, args_.max_blocks);
        recording_.barrier();
        launch(executors.by_groups, args_.max_segments == 0 ? 0 : args_.max_blocks, 1, FRAME_THREADS);
        recording_.barrier();
        lane_each(kernels::list_segments, args_.max_segments == 0 ? 0 : args_.max_blocks);
        recording_.barrier();
        for (u64 done = 0; done < args_.max_segments; done += args_.stretch_segments, ++args_.stretch) {
            // Half of each part of the stretch before is hashed beside each of the two dispatches.
            if (done != 0) hash_parts();
            recording_.stage("expand");
            // With twice the groups that are resident, each has less to do, and they end closer together.
            launch(executors.expand, args_.stretch_segments, waves_in_group(), DECODE_THREADS / 2);
            recording_.barrier();
            if (done != 0) hash_parts();
            recording_.stage("resolve");
            launch(kernels::resolve_segments, u64(SEGMENT_BYTES) * args_.stretch_segments, STRIP_CELLS,
                   vendor().resolve_footprint);
            recording_.barrier();
        }
    }

    void verify() {
        hash_parts();  // execute() has left `stretch` past the last, so this finishes the running hashes.
        wave_each(kernels::verify_frames, args_.max_blocks);
        if (is_slice()) wave_each(kernels::hash_slice, 2);
        recording_.barrier();
    }

    void report() {
        recording_.stage("report");
        lane_each(is_slice() ? kernels::close_slice : kernels::report_items, request_.batch.count.maximum);
    }

private:
    [[nodiscard]] const detail::VendorTuning& vendor() const { return recording_.backend().traits.tuning; }
    [[nodiscard]] uint waves_in_group() const { return DECODE_THREADS / recording_.backend().info.wave_size; }
    [[nodiscard]] bool is_slice() const { return request_.capacity.is_slice; }
    [[nodiscard]] u64 max_items() const {
        return min(request_.batch.count.maximum, u64(request_.capacity.items));
    }

    void launch(const Kernel& kernel, u64 work, uint per_group, uint footprint) {
        recording_.dispatch(kernel, recording_.looping_groups(work, per_group, footprint), args_);
    }
    void lane_each(const Kernel& kernel, u64 work) { launch(kernel, work, DECODE_THREADS, DECODE_THREADS); }
    void wave_each(const Kernel& kernel, u64 work) { launch(kernel, work, waves_in_group(), DECODE_THREADS); }
    /// No barrier follows, so it runs beside the next dispatch.
    void hash_parts() {
        if (!request_.verify_checksums) return;
        recording_.stage("verify");
        wave_each(kernels::hash_parts, max_running_hashes(args_.max_segments));
    }
    void decode_sequences(const Kernel& kernel, uint most_blocks) {
        launch(kernel, args_.max_blocks, min(most_blocks, LEAST_SEQUENCE_ROOM), vendor().entropy_footprint);
    }
    /// It has a barrier before it, and one after.
    void scan(Totals totals, Count count) {
        detail::ScratchCarver scratch(plan_.scan_scratch);
        detail::ScanRecorder(recording_.backend(), scan_of(totals, count), scratch)
            .record(recording_, detail::sums_of_u64);
    }

    Recording& recording_;
    const Request& request_;
    const Plan& plan_;
    DecodeArgs args_;
};

}  // namespace

Tuning tuning_for(const detail::Backend& backend) {
    Tuning tuning;
    // Both speeds are set by memory latency, so their ratio grows with the threads in flight.
    const detail::VendorTuning& vendor = backend.traits.tuning;
    tuning.wave_cost = std::max(backend.traits.resident_threads / vendor.chase_threads, 1U);
    tuning.group_cost = uint(divide_up(tuning.wave_cost, vendor.group_speedup));
    // Groups for long blocks beyond those that are resident would cost more than they gain. So if the
    // device's size is a guess, only an eighth as many are used.
    const u64 footprint = vendor.long_sequence_footprint * u64(backend.traits.size_is_guessed ? 8 : 1);
    tuning.long_blocks = uint(divide_up(backend.traits.resident_threads, footprint));
    return tuning;
}

Status prepare_pipeline(detail::Backend& backend, bool with_presets) {
    ZLANE_TRY(backend.require_waves("decode"));
    using namespace kernels::sets;
    const detail::KernelSet executing = with_presets ? detail::KernelSet(executing_preset) : executing_plain;
    detail::KernelList all = detail::scan_kernels(backend, detail::sums_of_u64);
    all.insert(all.end(), std::begin(decoding), std::end(decoding));
    all.insert(all.end(), executing.begin(), executing.end());
    return backend.prepare_all(all);
}

std::uint64_t pipeline_scratch_bytes(const detail::Backend& backend, const Capacity& capacity,
                                     const Tuning& tuning) {
    detail::ScratchCarver sizer;
    carve(sizer, backend, capacity, tuning);
    return sizer.used();
}

Status record_pipeline(Recording& recording, const Request& request, const Tuning& tuning) {
    detail::ScratchCarver carver(request.scratch);
    Plan plan = carve(carver, recording.backend(), request.capacity, tuning);
    ZLANE_TRY(recording.backend().require_waves("decode"));
    ZLANE_TRY(carver.check(recording.backend().traits.indirect));
    const bool is_slice = request.capacity.is_slice;
    if (!is_slice) {
        plan.args.items = BatchItems(request.batch.items);
        plan.args.results = BatchResults(request.batch.results);
    }

    const char* preparation = is_slice ? "prepare_slices(device)" : "prepare_decode(device, options)";
    return recording.record({"decode", preparation, "index"}, [&] {
        declare_memory(recording, request, carver.taken());
        Stages stages(recording, request, plan);
        is_slice ? stages.cut() : stages.index();
        stages.parse();
        stages.decode_entropy();
        stages.place();
        stages.execute();
        if (request.verify_checksums) stages.verify();
        stages.report();
    });
}

}  // namespace zlane::zstd
