// The recorded level: checks the arguments, and hands the batch to the kernels or to the CPU decoder.
#include "zlane/decode.hpp"

#include "primitives/common/arguments.hpp"
#include "runtime/access.hpp"
#include "runtime/listing.hpp"
#include "runtime/scratch.hpp"
#include "runtime/try.hpp"
#include "zstd/budget.hpp"
#include "zstd/cpu/batch.hpp"
#include "zstd/dictionary.hpp"
#include "zstd/pipeline.hpp"

namespace zlane {

using detail::Access;

Status prepare_decode(const Device& device, const DecodeOptions& options) try {
    return zstd::prepare_pipeline(Access::backend(device),
                                  zstd::DictionarySet::of(options.dictionaries) != nullptr);
}
ZLANE_CATCH

Result<std::uint64_t> decode_scratch_bytes(const Device& device, const Limits& limits) try {
    const auto capacity = zstd::capacity_of(limits);
    ZLANE_TRY(capacity);
    return zstd::scratch_bytes_for(Access::backend(device), *capacity);
}
ZLANE_CATCH

Status decode(Commands& commands, const Batch& batch, const Limits& limits, Span scratch,
              const DecodeOptions& options) try {
    const auto capacity = zstd::capacity_of(limits);
    ZLANE_TRY(capacity);
    if (batch.count.maximum > limits.items) {
        return {Code::invalid_argument, "the batch has " + std::to_string(batch.count.maximum) +
                                            " items, and Limits::items is " + std::to_string(limits.items)};
    }
    if (batch.count.maximum == 0) return {};
    ZLANE_TRY(detail::check_address("Batch::items", batch.items, alignof(Item)));
    ZLANE_TRY(detail::check_address("Batch::results", batch.results, alignof(ItemResult)));
    ZLANE_TRY(detail::check_count("Batch::count", batch.count));
    return zstd::record(Access::recording(commands), {batch, *capacity, scratch}, options);
}
ZLANE_CATCH

Extents zstd::extents_of(const detail::Backend& backend, std::span<const Item> items) {
    if (backend.traits.slots == 0) return {};
    detail::Listing listing(backend.traits, 0);
    for (const Item& item : items)
        listing.add({{item.input, item.input_size}, {item.output, item.output_capacity}});
    return listing.extents();
}

Result<std::uint64_t> zstd::scratch_bytes_for(const detail::Backend& backend, const Capacity& capacity) {
    if (!backend.traits.runs_kernels) return cpu_scratch_bytes(backend, capacity);
    return scratch_within_budget(backend, capacity);
}

Status zstd::record(detail::Recording& recording, const Request& request) {
    if (!recording.backend().traits.runs_kernels) return record_on_cpu(recording, request);
    return record_within_budget(recording, request);
}

Status zstd::record(detail::Recording& recording, Request request, const DecodeOptions& options) {
    const auto presets = DictionarySet::presets_on(recording.backend(), options.dictionaries);
    ZLANE_TRY(presets);
    request.verify_checksums = options.verify_checksums;
    request.presets = *presets;
    request.histories = {DictionarySet::contents_of(options.dictionaries)};
    return record(recording, request);
}

}  // namespace zlane
