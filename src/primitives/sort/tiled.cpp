#include "primitives/sort/tiled.hpp"

#include "primitives/scan/recorder.hpp"
#include "primitives/sort/shapes.hpp"

namespace zlane::detail {
namespace {

using namespace dialect;

constexpr uint tile_grid = 0;
constexpr uint counting_grid = 1;

constexpr ScanKernels table_scan_kernels{&kernels::scan_serially_u32, &kernels::reduce_tiles_u32,
                                         &kernels::scan_tiles_u32};

struct TiledKernels {
    const Kernel& count_all;
    const Kernel& count_tiles;
    const Kernel& scatter;
};

TiledKernels kernels_for(const Sort& sort, bool has_few_keys) {
    using namespace kernels;
    static constexpr const Kernel* scatters[3][2][3] = {
        {{&scatter_tiles_k1v0, &scatter_tiles_k1v1, &scatter_tiles_k1v2},
         {&scatter_tiles_k2v0, &scatter_tiles_k2v1, &scatter_tiles_k2v2}},
        {{&scatter_tiles_general_k1v0, &scatter_tiles_general_k1v1, &scatter_tiles_general_k1v2},
         {&scatter_tiles_general_k2v0, &scatter_tiles_general_k2v1, &scatter_tiles_general_k2v2}},
        {{&scatter_tiles_short_k1v0, &scatter_tiles_short_k1v1, &scatter_tiles_short_k1v2},
         {&scatter_tiles_short_k2v0, &scatter_tiles_short_k2v1, &scatter_tiles_short_k2v2}}};
    const int form = has_few_keys ? 2 : is_general(sort) ? 1 : 0;
    const bool is_wide = size_of(sort.key_type) == 8;
    return {is_wide ? count_all_digits_k2 : count_all_digits_k1,
            is_wide ? count_tile_digits_k2 : count_tile_digits_k1,
            *scatters[form][is_wide][carried_value_bytes(sort) / 4]};
}

}  // namespace

KernelList tiled_sort_kernels(const Backend& backend, const Sort& sort) {
    const TiledKernels own = kernels_for(sort, false);
    KernelList all = scan_kernels(backend, table_scan_kernels);
    all.insert(all.end(), {&own.count_all, &own.count_tiles, &own.scatter, &kernels_for(sort, true).scatter});
    return all;
}

TiledSort::TiledSort(const Backend& backend, const Sort& sort, const Count& count, ScratchCarver& scratch)
    : sort_(sort),
      plan_(backend, count, scratch),
      tile_size_(shape_of(backend, sort).tile_size(sort)),
      has_few_keys_(shape_of(backend, sort).has_few_keys(sort)),
      one_sweep_(!has_parts(sort) && sort.options.algorithm != SortAlgorithm::count_then_scatter) {
    plan_.add_grid(has_parts(sort) ? 1 : tile_size_);
    const u64 table_words = u64(BINS) * plan_.max_tiles();
    if (one_sweep_) {
        // Each group ends by adding its histograms to the header. So once half of the device is busy, a group
        // takes a second tile before another group is added.
        constexpr uint counting_tile = COUNTING_ROWS * PRIMITIVE_THREADS;
        const uint resident = plan_.resident_groups();
        plan_.add_grid(counting_tile,
                       min(max(tiles_of(uint(count.maximum), 2 * counting_tile), resident / 2), resident));
        header_ = plan_.take_zeroed(scratch, SORT_HEADER_WORDS, BINS);
        table_ = header_ + sizeof(uint) * SORT_HEADER_WORDS;
        second_table_ = scratch.take_array<uint>(table_words);
    } else {
        table_ = scratch.take_array<uint>(table_words);
        table_scan_ = {.type = Type::u32,
                       .input = table_,
                       .output = table_,
                       .count = plan_.count_tile_words(BINS),
                       .options = {.exclusive = true, .algorithm = ScanAlgorithm::reduce_then_scan}};
        scan_scratch_ = scratch.take(scan_scratch_bytes(backend, table_scan_));
    }
}

void TiledSort::record(Recording& recording, const SortPasses& passes, Address segments) const {
    const SortArgs args{.count = plan_.planned_count(),
                        .arrays = passes.arrays(0),
                        .order = passes.order,
                        .digits = passes.digits,
                        .header = header_,
                        .table = table_,
                        .next_table = NULL_ADDRESS,
                        .segments = segments,
                        .pass = 0,
                        .tile_size = tile_size_,
                        .widens_values = 0,
                        .joined = 0};
    plan_.record(recording);
    one_sweep_ ? record_one_sweep(recording, passes, args)
               : record_count_then_scatter(recording, passes, args);
}

void TiledSort::choose_pass(const SortPasses& passes, uint pass, SortArgs& args) const {
    args.pass = pass;
    args.arrays = passes.arrays(pass);
    args.widens_values = pass + 1 == passes.digits.passes && sort_.value_bytes != carried_value_bytes(sort_);
}

void TiledSort::record_one_sweep(Recording& recording, const SortPasses& passes, SortArgs args) const {
    const TiledKernels own = kernels_for(sort_, has_few_keys_);
    // Joined elements of three words are stored by the index of a word, which must fit 32 bits.
    const bool fits = size_of(sort_.key_type) == 4 || 3 * sort_.count.maximum <= UINT32_MAX;
    const bool joins = !has_few_keys_ && may_join(sort_) && fits;
    plan_.dispatch(recording, own.count_all, counting_grid, args);
    recording.stage("scatter");
    for (uint pass = 0; pass < passes.digits.passes; ++pass) {
        choose_pass(passes, pass, args);
        if (joins) args.joined = !passes.writes_output(pass) ? TARGET_JOINED : pass != 0 ? SOURCE_JOINED : 0;
        args.table = pass % 2 == 0 ? table_ : second_table_;
        args.next_table = pass + 1 == passes.digits.passes ? NULL_ADDRESS
                          : pass % 2 == 0                  ? second_table_
                                                           : table_;
        plan_.dispatch(recording, own.scatter, tile_grid, args);
    }
}

void TiledSort::record_count_then_scatter(Recording& recording, const SortPasses& passes,
                                          SortArgs args) const {
    const TiledKernels own = kernels_for(sort_, has_few_keys_);
    ScratchCarver scratch(scan_scratch_);
    const ScanRecorder scan(recording.backend(), table_scan_, scratch);
    for (uint pass = 0; pass < passes.digits.passes; ++pass) {
        choose_pass(passes, pass, args);
        recording.stage("sort");
        plan_.dispatch(recording, own.count_tiles, tile_grid, args);
        scan.record(recording, table_scan_kernels);
        recording.stage("scatter");
        plan_.dispatch(recording, own.scatter, tile_grid, args);
    }
}

}  // namespace zlane::detail
