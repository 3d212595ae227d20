#include "primitives/compact/recorder.hpp"

#include "kernel_list.hpp"

namespace zlane::detail {
namespace {

using namespace dialect;

bool is_one_array_of_numbers(const Compact& compact) {
    return compact.more_count == 0 && compact.item_bytes <= 8;
}

u64 bytes_of_an_item(const Compact& compact) {
    u64 bytes = compact.item_bytes;
    for (const CompactArray& array : std::span(compact.more, compact.more_count)) bytes += array.item_bytes;
    return bytes;
}

Address plan_look_back(Plan& plan, uint tile_size, ScratchCarver& scratch) {
    plan.add_grid(tile_size);
    return plan.take_states(scratch);
}

/// Each column takes two slots. The flags, the scratch and the number of kept items take one each.
std::size_t columns_in_a_pass(const Traits& traits) {
    return traits.slots == 0 ? MAX_COLUMNS : std::clamp((traits.slots - 3) / 2, 1U, MAX_COLUMNS);
}

}  // namespace

std::vector<CompactArray> arrays_of(const Compact& compact) {
    std::vector<CompactArray> arrays{{compact.items, compact.item_bytes, compact.indices, compact.output}};
    arrays.insert(arrays.end(), compact.more, compact.more + compact.more_count);
    for (CompactArray& array : arrays) array.items = array.indices ? NULL_ADDRESS : array.items;
    return arrays;
}

Status prepare_compact(Backend& backend, const Compact& compact) {
    using namespace kernels::sets;
    if (!is_one_array_of_numbers(compact))
        return backend.prepare_all(std::array{&kernels::plan_dispatches, &kernels::compact_columns});
    const KernelSet own = compact.item_bytes == 4 ? KernelSet(compact_u32) : compact_u64;
    KernelList all(own.begin(), own.end());
    all.push_back(&kernels::plan_dispatches);
    return backend.prepare_all(all);
}

std::uint64_t compact_scratch_bytes(const Backend& backend, const Compact& compact) {
    ScratchCarver sizer;
    Plan plan(backend, compact.count, sizer);
    plan_look_back(plan, list_tile_size(backend, 0, bytes_of_an_item(compact)),
                   sizer);  // No tile is smaller.
    return sizer.used();
}

CompactRecorder::Method CompactRecorder::choose(const Backend& backend, const Compact& compact) {
    const Address addresses = (compact.indices ? NULL_ADDRESS : compact.items) | compact.output;
    if (!is_one_array_of_numbers(compact) || addresses % compact.item_bytes != 0) return Method::columns;
    // A count on the device takes a dispatch of its own anyway, as the operation may overwrite it.
    const bool is_short =
        !compact.bit_flags &&
        compact.count.maximum * compact.flag_bytes <= backend.traits.tuning.short_flag_bytes &&
        compact.count.address == NULL_ADDRESS && compact.flags % 16 == 0;
    return is_short ? Method::summing_prefix : Method::looking_back;
}

CompactRecorder::CompactRecorder(const Backend& backend, const Compact& compact, ScratchCarver& scratch)
    : compact_(compact),
      method_(choose(backend, compact)),
      plan_(backend, compact.count, scratch),
      tile_size_(method_ == Method::columns
                     ? list_tile_size(backend, compact.count.maximum, bytes_of_an_item(compact))
                     : COMPACT_TILE) {
    if (method_ == Method::summing_prefix) {
        plan_.add_grid(SHORT_COMPACT_TILE);
    } else {
        states_ = plan_look_back(plan_, tile_size_, scratch);
    }
}

void CompactRecorder::record(Recording& recording) const {
    if (method_ == Method::columns) return record_columns(recording);
    using namespace kernels;
    const bool narrow = compact_.item_bytes == 4;
    const Kernel& kernel = method_ == Method::summing_prefix
                               ? (narrow ? compact_short_u32 : compact_short_u64)
                               : (narrow ? compact_tiles_u32 : compact_tiles_u64);
    const LookBack chain{states_, recording.backend().traits.tuning.patience, 0};
    plan_.record(recording);
    plan_.dispatch(
        recording, kernel, 0,
        CompactArgs{plan_.count(), compact_.flags, compact_.indices ? NULL_ADDRESS : compact_.items,
                    compact_.output, compact_.kept, chain, compact_.bit_flags ? 0 : compact_.flag_bytes, 0});
}

// Each pass reads the count again, and the number of kept items may go to the same word. So only the last
// pass stores that number.
void CompactRecorder::record_columns(Recording& recording) const {
    const std::vector<CompactArray> arrays = arrays_of(compact_);
    for (std::size_t next = 0; next < arrays.size();) {
        ColumnsArgs args{.count = plan_.planned_count(),
                         .flags = compact_.flags,
                         .kept = NULL_ADDRESS,
                         .states = states_,
                         .columns = {},
                         .item_bytes = {},
                         .flag_bits = compact_.bit_flags ? 1 : 8 * compact_.flag_bytes,
                         .tile_size = tile_size_};
        for (std::size_t i = 0; i < columns_in_a_pass(recording.backend().traits) && next < arrays.size();
             ++i, ++next) {
            args.columns[i] = {arrays[next].items, arrays[next].output};
            args.item_bytes[i] = arrays[next].item_bytes;
        }
        if (next == arrays.size()) args.kept = compact_.kept;
        plan_.record(recording);
        plan_.dispatch(recording, kernels::compact_columns, 0, args);
    }
}

}  // namespace zlane::detail
