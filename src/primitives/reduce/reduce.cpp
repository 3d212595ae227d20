// The reduction, on the scan's kernels. Each level sums the tiles of the one below, until one tile is left.
#include "zlane/reduce.hpp"

#include "kernel_list.hpp"
#include "primitives/common/arguments.hpp"
#include "primitives/common/one_call.hpp"
#include "primitives/common/plan.hpp"
#include "primitives/scan/operators.hpp"
#include "runtime/access.hpp"

namespace zlane {
namespace {

using namespace detail;
using namespace dialect;

Status check_shape(const Reduce& reduce) {
    ZLANE_TRY(check_operator("a reduction", reduce.type, reduce.op));
    return check_count("Reduce::count", reduce.count);
}

void reduce_on_cpu(const Reduce& reduce) {
    with_running(reduce.type, reduce.op, [&](auto running) {
        using T = typename decltype(running)::Element;
        const u64 count = read_on_host(reduce.count);
        for (u64 i = 0; i < count; ++i) running.add(object_at<const T>(reduce.input + sizeof(T) * i));
        object_at<T>(reduce.result) = running.result();
    });
}

const Kernel& kernel_for(const Backend& backend, const Reduce& reduce) {
    using namespace kernels;
    static constexpr ByOperator<const Kernel*> with_waves{
        &reduce_tiles_u32, &reduce_tiles_u64, &reduce_tiles_f32, &reduce_tiles_max32, &reduce_tiles_max64};
    static constexpr ByOperator<const Kernel*> without{&scan_level_u32, &scan_level_u64, &scan_level_f32,
                                                       &scan_level_max32, &scan_level_max64};
    return *(backend.traits.wave_problem.empty() ? with_waves : without).of(reduce.type, reduce.op);
}

class ReduceRecorder {
public:
    ReduceRecorder(const Backend& backend, const Reduce& reduce, ScratchCarver& scratch)
        : reduce_(reduce),
          plan_(backend, reduce.count, scratch),
          tile_size_(backend.traits.wave_problem.empty() ? SCAN_TILE_BYTES / size_of(reduce.type)
                                                         : LEVEL_TILE),
          levels_(plan_.add_levels(scratch, tile_size_, size_of(reduce.type))) {
        levels_.tile_sums[levels_.top] = reduce.result;
    }

    void record(Recording& recording) const {
        plan_.record(recording);
        ScanArgs args{.count = plan_.count(),
                      .source = reduce_.input,
                      .target = NULL_ADDRESS,
                      .total = NULL_ADDRESS,
                      .tile_sums = NULL_ADDRESS,
                      .chain = {},
                      .exclusive = 0,
                      .stride = 1,
                      .order = order_of(reduce_.type, reduce_.op)};
        for (uint level = 0; level <= levels_.top; ++level) {
            args.tile_sums = levels_.tile_sums[level];
            plan_.dispatch(recording, kernel_for(recording.backend(), reduce_), level, args);
            args.source = levels_.tile_sums[level];
            args.stride *= tile_size_;
        }
    }

private:
    Reduce reduce_;
    Plan plan_;
    uint tile_size_;
    Levels levels_;
};

}  // namespace

Status prepare(const Device& device, const Reduce& reduce) try {
    ZLANE_TRY(check_shape(reduce));
    Backend& backend = Access::backend(device);
    return backend.prepare_all(std::array{&kernels::plan_dispatches, &kernel_for(backend, reduce)});
}
ZLANE_CATCH

Result<std::uint64_t> scratch_bytes(const Device& device, const Reduce& reduce) try {
    ZLANE_TRY(check_shape(reduce));
    const Backend& backend = Access::backend(device);
    ScratchCarver sizer;
    const ReduceRecorder recorder(backend, reduce, sizer);
    return backend.traits.runs_kernels ? sizer.used() : 0;
}
ZLANE_CATCH

Status reduce(Commands& commands, const Reduce& reduce, Span scratch) try {
    Recording& recording = Access::recording(commands);
    const Backend& backend = recording.backend();
    const uint bytes = size_of(reduce.type);
    ZLANE_TRY(check_shape(reduce));
    ZLANE_TRY(check_array({"Reduce::input", reduce.input, bytes}, reduce.count.maximum));
    ZLANE_TRY(check_address("Reduce::result", reduce.result, bytes));
    if (!backend.traits.runs_kernels)
        return recording.record("reduce", [&] { recording.call([reduce] { reduce_on_cpu(reduce); }); });
    ScratchCarver carver(scratch);
    const ReduceRecorder recorder(backend, reduce, carver);
    ZLANE_TRY(check_scratch(backend, carver, reduce.count));
    return recording.record({"reduce", "prepare(device, reduce)"}, [&] {
        recording.reads(reduce.count);
        recording.reads(reduce.input, reduce.count.maximum * bytes);
        recording.writes(reduce.result, bytes);
        recording.lists_output(carver.taken());
        recorder.record(recording);
    });
}
ZLANE_CATCH

Status reduce(const Device& device, const Reduce& reduce) { return run_now(device, reduce, zlane::reduce); }

Status reduce(const Device& device, Type type, Bytes values, WritableBytes result, Operator op) try {
    const u64 count = values.size / size_of(type);
    const auto input = upload_array(device, "values", values, count, size_of(type));
    ZLANE_TRY(input);
    const auto output = upload_array(device, "results", {result.data, result.size}, 1, size_of(type));
    ZLANE_TRY(output);
    ZLANE_TRY(reduce(device, Reduce{type, input->address(), output->address(), count, op}));
    return device.download(result, *output);
}
ZLANE_CATCH

}  // namespace zlane
