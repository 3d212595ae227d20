#include "primitives/scan/recorder.hpp"

#include "primitives/scan/operators.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {
namespace {

using namespace dialect;

bool adds_floats(const Scan& scan) { return scan.type == Type::f32 && scan.options.op == Operator::sum; }

// Whether scan_short may take it. Its groups sum the input from the start, in vectors, while others already
// write. So the output must be apart from the input, and the count, which could lie in the output, must not
// be on the device.
bool is_short(const Backend& backend, const Scan& scan) {
    return scan.type != Type::f32 && scan.options.op == Operator::sum &&
           scan.count.maximum * size_of(scan.type) <= backend.traits.tuning.short_scan_bytes &&
           scan.count.address == NULL_ADDRESS && scan.input != scan.output && scan.input % 16 == 0;
}

uint tile_size(Type type) { return SCAN_TILE_BYTES / size_of(type); }

}  // namespace

KernelList scan_kernels(const Backend& backend, const ScanKernels& own) {
    KernelList all{&kernels::plan_dispatches, own.level};
    if (backend.traits.wave_problem.empty())
        all.insert(all.end(), {own.serially, own.reduce, own.tiles, own.looking_back, own.summing_prefix});
    std::erase(all, nullptr);
    return all;
}

std::uint64_t scan_scratch_bytes(const Backend& backend, const Scan& scan) {
    // No other placement needs more scratch than this one, which looks back wherever it may.
    ScratchCarver sizer;
    const ScanRecorder recorder(backend, scan, {.in_place = false, .is_short = false}, sizer);
    return sizer.used();
}

ScanRecorder::Method ScanRecorder::choose(const Backend& backend, const Scan& scan, Placement placement) {
    const ScanAlgorithm asked = scan.options.algorithm;
    if (asked == ScanAlgorithm::multi_level || !backend.traits.wave_problem.empty())
        return Method::multi_level;
    if (scan.count.maximum <= tile_size(scan.type)) return Method::one_group;
    if (asked == ScanAlgorithm::automatic && placement.is_short) return Method::summing_prefix;
    // In place, the look-back's fallback would read a tile while its owner overwrites it.
    if (placement.in_place && !backend.traits.forward_progress) return Method::reduce_then_scan;
    const bool reduces =
        asked == ScanAlgorithm::automatic ? adds_floats(scan) : asked == ScanAlgorithm::reduce_then_scan;
    return reduces ? Method::reduce_then_scan : Method::single_pass;
}

ScanRecorder::ScanRecorder(const Backend& backend, const Scan& scan, ScratchCarver& scratch)
    : ScanRecorder(backend, scan, {scan.input == scan.output, is_short(backend, scan)}, scratch) {}

ScanRecorder::ScanRecorder(const Backend& backend, const Scan& scan, Placement placement,
                           ScratchCarver& scratch)
    : scan_(scan), method_(choose(backend, scan, placement)), plan_(backend, scan.count, scratch) {
    args_ = {.count = plan_.count(),
             .source = scan.input,
             .target = scan.output,
             .total = scan.total,
             .tile_sums = NULL_ADDRESS,
             .chain = {},
             .exclusive = scan.options.exclusive,
             .stride = 1,
             .order = order_of(scan.type, scan.options.op)};
    const uint bytes = size_of(scan.type);
    if (method_ == Method::multi_level) {
        levels_ = plan_.add_levels(scratch, LEVEL_TILE, bytes);
        return;
    }
    plan_.add_grid(method_ == Method::summing_prefix ? SHORT_SCAN_TILE_BYTES / bytes : tile_size(scan.type));
    if (method_ == Method::single_pass) {
        args_.chain.states = plan_.take_states(scratch);
        args_.chain.patience = placement.in_place ? WAIT_FOREVER : backend.traits.tuning.patience;
    } else if (method_ == Method::reduce_then_scan) {
        args_.tile_sums = scratch.take(u64(bytes) * plan_.max_tiles()).address;
    }
}

void ScanRecorder::record(Recording& recording, const ScanKernels& own) const {
    recording.barrier();
    if (method_ == Method::one_group) {
        ScanArgs args = args_;
        args.count = argument_of(scan_.count);
        recording.dispatch(*own.serially, 1U, args);
        return recording.barrier();
    }
    plan_.record(recording);
    if (method_ == Method::multi_level) return record_levels(recording, *own.level);
    if (method_ == Method::reduce_then_scan) return record_reduce_then_scan(recording, own);
    plan_.dispatch(recording, method_ == Method::summing_prefix ? *own.summing_prefix : *own.looking_back, 0,
                   args_);
}

void ScanRecorder::record_reduce_then_scan(Recording& recording, const ScanKernels& own) const {
    const ScanArgs of_tile_sums{.count = args_.count,
                                .source = args_.tile_sums,
                                .target = args_.tile_sums,
                                .total = args_.total,
                                .tile_sums = NULL_ADDRESS,
                                .chain = {},
                                .exclusive = 1,
                                .stride = tile_size(scan_.type),
                                .order = args_.order};
    plan_.dispatch(recording, *own.reduce, 0, args_);
    recording.dispatch(*own.serially, 1U, of_tile_sums);
    recording.barrier();
    plan_.dispatch(recording, *own.tiles, 0, args_);
}

void ScanRecorder::record_levels(Recording& recording, const Kernel& kernel) const {
    const auto dispatch_level = [&](uint level, bool upwards) {
        ScanArgs args = args_;
        if (level != 0) {
            args.source = args.target = levels_.tile_sums[level - 1];
            args.exclusive = 1;
        }
        for (uint below = 0; below < level; ++below) args.stride *= LEVEL_TILE;
        args.tile_sums = levels_.tile_sums[level];
        if (level != levels_.top) args.total = NULL_ADDRESS;
        if (upwards) args.target = NULL_ADDRESS;
        plan_.dispatch(recording, kernel, level, args);
    };
    for (uint level = 0; level < levels_.top; ++level) dispatch_level(level, true);
    for (uint level = levels_.top + 1; level-- > 0;) dispatch_level(level, false);
}

}  // namespace zlane::detail
