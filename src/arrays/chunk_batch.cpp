// `ChunkBatch`: the steps of chunks that are on the device already, recorded into the caller's own commands.
#include <algorithm>

#include "arrays/steps.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"
#include "zstd/request.hpp"

namespace zlane {
namespace arrays {

struct RecordedChunks {
    Device device;
    Steps steps{};
    std::vector<LoadFailure> refused{};  ///< The chunks that failed on the host, and have no steps.
    Limits limits{};
    Buffer spare{};
    Buffer items{};
    Buffer results{};
    Buffer scratch{};
    Buffer tables{};

    Status plan(const ChunkFormat& format, const std::vector<ChunkItem>& chunks);
    Status allocate();
};

Status RecordedChunks::plan(const ChunkFormat& format, const std::vector<ChunkItem>& chunks) {
    const std::uint64_t stride = detail::round_up(format.content_bytes, 16);
    for (std::size_t index = 0; index < chunks.size(); ++index) {
        const ChunkItem& chunk = chunks[index];
        const StoredBytes stored(static_cast<const std::uint8_t*>(chunk.stored.data), chunk.stored.size);
        const auto recipe = read_recipe(format, stored, chunk.skipped_filters);
        if (!recipe) {
            refused.push_back({index, recipe.status()});
            continue;
        }
        if (!recipe->layers.empty() && spare.size() == 0) {
            auto taken = device.allocate_pooled(chunks.size() * stride);
            ZLANE_TRY(taken);
            spare = std::move(*taken);
        }
        for (const Part& part : recipe->parts) {
            if (!part.compressed) continue;
            Limits frame = measure({stored.data() + part.start, part.size});
            frame.largest_output = frame.output_bytes = part.content_bytes;
            limits = limits.items == 0 ? frame : limits + frame;
        }
        steps.add_chunk(index, *recipe, chunk.input, chunk.output, spare.address() + index * stride);
    }
    steps.include_uncompressed();
    return {};
}

Status RecordedChunks::allocate() {
    const auto keep = [](Buffer& member, Result<Buffer> made) {
        if (made) member = std::move(*made);
        return made.status();
    };
    const auto scratch_size = decode_scratch_bytes(device, limits);
    ZLANE_TRY(scratch_size);
    ZLANE_TRY(keep(scratch, device.allocate_pooled(*scratch_size)));
    ZLANE_TRY(keep(results, device.allocate_pooled(steps.frames().size() * sizeof(ItemResult))));
    ZLANE_TRY(keep(items, device.upload(steps.frames())));
    return keep(tables, device.upload(steps.tables()));
}

}  // namespace arrays

ChunkBatch::ChunkBatch() = default;
ChunkBatch::ChunkBatch(ChunkBatch&&) noexcept = default;
ChunkBatch& ChunkBatch::operator=(ChunkBatch&&) noexcept = default;
ChunkBatch::~ChunkBatch() = default;

Result<ChunkBatch> ChunkBatch::create(const Device& device, const ChunkFormat& format,
                                      const std::vector<ChunkItem>& chunks) try {
    ZLANE_TRY(check(format));
    ZLANE_TRY(prepare_decode(device));
    ZLANE_TRY(prepare(device, Unshuffle{}));
    ChunkBatch batch;
    batch.state_ = std::make_unique<arrays::RecordedChunks>(arrays::RecordedChunks{device});
    ZLANE_TRY(batch.state_->plan(format, chunks));
    ZLANE_TRY(batch.state_->allocate());
    return batch;
}
ZLANE_CATCH

Status ChunkBatch::record(Commands& commands) const try {
    const arrays::RecordedChunks& state = *state_;
    if (const std::vector<Item>& frames = state.steps.frames(); !frames.empty()) {
        const Extents extents = zstd::extents_of(detail::Access::backend(state.device), frames);
        const Batch batch{state.items.address(), state.results.address(), frames.size(), &extents};
        ZLANE_TRY(decode(commands, batch, state.limits, state.scratch));
    }
    return state.steps.record(commands, state.tables);
}
ZLANE_CATCH

Result<std::vector<LoadFailure>> ChunkBatch::failures() const try {
    std::vector<ItemResult> results(state_->steps.frames().size());
    ZLANE_TRY(state_->device.download(results, state_->results));
    std::vector<LoadFailure> failures;
    for (std::size_t frame = 0; frame < results.size(); ++frame) {
        auto failure = state_->steps.judge(frame, to_status(results[frame]), results[frame].size);
        if (failure && (failures.empty() || failures.back().item != failure->item))
            failures.push_back(*std::move(failure));
    }
    failures.insert(failures.end(), state_->refused.begin(), state_->refused.end());
    std::ranges::sort(failures, {}, &LoadFailure::item);
    return failures;
}
ZLANE_CATCH

}  // namespace zlane
