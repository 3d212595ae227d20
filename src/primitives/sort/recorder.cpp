#include "primitives/sort/recorder.hpp"

#include <array>

#include "kernel_list.hpp"
#include "primitives/scan/recorder.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {
namespace {

using namespace dialect;

constexpr uint tile_slot = 0;
constexpr uint counting_slot = 1;

struct SortKernels {
    const Kernel& count_all;
    const Kernel& count_tiles;
    const Kernel& scatter;
};

SortKernels kernels_for(const Sort& sort) {
    using namespace kernels;
    const uint value_words = sort.value_bytes / 4;
    if (size_of(sort.key_type) == 4) {
        return {count_all_digits_k1, count_tile_digits_k1,
                *std::array{&scatter_tiles_k1v0, &scatter_tiles_k1v1, &scatter_tiles_k1v2}[value_words]};
    }
    return {count_all_digits_k2, count_tile_digits_k2,
            *std::array{&scatter_tiles_k2v0, &scatter_tiles_k2v1, &scatter_tiles_k2v2}[value_words]};
}

// For the macros of sort_args.h, which the kernels evaluate too.
#define TUNING(column) backend.traits.tuning.column

uint ranking_waves(const Backend& backend) {
    return SORT_WAVES(backend.traits.shared_bytes, backend.info.wave_size);
}

uint tile_rows(const Backend& backend, uint key_words, uint value_words) {
    return SORT_ROWS(backend.traits.shared_bytes, ranking_waves(backend), key_words, value_words);
}

#undef TUNING

uint ranking_threads(const Backend& backend) { return ranking_waves(backend) * backend.info.wave_size; }

bool sweeps_once(const Backend& backend, SortAlgorithm asked) {
    return asked == SortAlgorithm::automatic ? backend.traits.forward_progress
                                             : asked == SortAlgorithm::one_sweep;
}

}  // namespace

Status prepare_sort(Backend& backend, const Sort& sort) {
    using namespace kernels::sets;
    const std::array<KernelSet, 3> narrow{sort_k1v0, sort_k1v1, sort_k1v2};
    const std::array<KernelSet, 3> wide{sort_k2v0, sort_k2v1, sort_k2v2};
    ZLANE_TRY(backend.prepare_all((size_of(sort.key_type) == 4 ? narrow : wide)[sort.value_bytes / 4]));
    return prepare_scan(backend, Type::u32);
}

uint sort_tile_size(const Backend& backend, const Sort& sort) {
    return tile_rows(backend, size_of(sort.key_type) / 4, sort.value_bytes / 4) * ranking_threads(backend);
}

uint one_tile_limit(const Backend& backend) { return ONE_TILE_ROWS * ranking_threads(backend); }

SortRecorder::SortRecorder(const Backend& backend, const Sort& sort, ScratchCarver& scratch)
    : sort_(sort),
      passes_(sort, scratch),
      plan_(backend, sort.count, scratch),
      tile_size_(sort_tile_size(backend, sort)),
      one_sweep_(sweeps_once(backend, sort.options.algorithm)) {
    plan_.add_grid(tile_size_);
    const u64 table_words = u64(BINS) * plan_.max_tiles();
    if (one_sweep_) {
        plan_.add_grid(COUNTING_ROWS * PRIMITIVE_THREADS, plan_.resident_groups());
        header_ = plan_.take_zeroed(scratch, SORT_HEADER_WORDS, BINS);
        table_ = header_ + sizeof(uint) * SORT_HEADER_WORDS;
        second_table_ = scratch.take_array<uint>(table_words);
    } else {
        table_ = scratch.take_array<uint>(table_words);
        table_scan_ = {Type::u32, table_,
                       table_,    plan_.count_tile_words(BINS),
                       0,         {true, ScanAlgorithm::reduce_then_scan}};
        scan_scratch_ = scratch.take(scan_scratch_bytes(backend, table_scan_));
    }
}

void SortRecorder::record(Recording& recording) const {
    if (sort_.count.maximum <= one_tile_limit(recording.backend())) {
        return recording.dispatch(kernels::sort_one_tile, 1U,
                                  OneTileArgs{argument_of(sort_.count), passes_.ends, passes_.order,
                                              passes_.digits, size_of(sort_.key_type), sort_.value_bytes});
    }
    plan_.record(recording);
    one_sweep_ ? record_one_sweep(recording) : record_count_then_scatter(recording);
}

SortArgs SortRecorder::arguments(uint pass) const {
    return {plan_.count(), passes_.arrays(pass), passes_.order, passes_.digits, header_, table_, 0, pass,
            tile_size_};
}

void SortRecorder::record_one_sweep(Recording& recording) const {
    const SortKernels own = kernels_for(sort_);
    plan_.dispatch(recording, own.count_all, counting_slot, arguments(0));
    recording.stage("scatter");
    for (uint pass = 0; pass < passes_.digits.passes; ++pass) {
        SortArgs args = arguments(pass);
        args.next_table = second_table_;
        if (pass % 2 == 1) std::swap(args.table, args.next_table);
        if (pass + 1 == passes_.digits.passes) args.next_table = 0;
        plan_.dispatch(recording, own.scatter, tile_slot, args);
    }
}

void SortRecorder::record_count_then_scatter(Recording& recording) const {
    const SortKernels own = kernels_for(sort_);
    ScratchCarver scratch(scan_scratch_);
    const ScanRecorder scan(recording.backend(), table_scan_, scratch);
    for (uint pass = 0; pass < passes_.digits.passes; ++pass) {
        recording.stage("sort");
        plan_.dispatch(recording, own.count_tiles, tile_slot, arguments(pass));
        scan.record(recording);
        recording.stage("scatter");
        plan_.dispatch(recording, own.scatter, tile_slot, arguments(pass));
    }
}

}  // namespace zlane::detail
