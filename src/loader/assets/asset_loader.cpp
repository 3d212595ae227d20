// The public face of the asset loader: which assets are ready, which work is in flight, and what has ended.
#include "zlane/asset_loader.hpp"

#include <cmath>
#include <deque>

#include "loader/assets/reader.hpp"
#include "loader/assets/schedule.hpp"
#include "primitives/unshuffle/check.hpp"
#include "runtime/access.hpp"
#include "zlane/slices.hpp"
#include "zstd/budget.hpp"
#include "zstd/dictionary.hpp"

namespace zlane {
namespace loading {

class AssetQueue {
public:
    AssetQueue(const Device& device, AssetLoaderOptions options, Buffer scratch)
        : device_(device),
          options_(std::move(options)),
          scratch_(std::move(scratch)),
          reader_(device, options_) {}

    Result<std::uint64_t> submit(Asset asset) {
        ZLANE_TRY(AssetReader::check(asset.source));
        ZLANE_TRY(detail::check_shuffle("Asset", asset.shuffle, asset.element_bytes));
        if (asset.destination.address == 0 && asset.destination.size != 0)
            return Status(Code::invalid_argument, "Asset::destination is null");
        const auto added = std::make_shared<PendingAsset>(std::move(asset), last_id_ + 1);
        std::map<std::uint64_t, AssetPointer> entry{{added->id, added}};
        reader_.add(added);
        pending_.merge(entry);  // This cannot fail.
        return ++last_id_;
    }

    bool cancel(std::uint64_t id) {
        const auto found = pending_.find(id);
        if (found == pending_.end() || found->second->is_recorded) return false;
        PendingAsset& asset = *found->second;
        asset.cancelled = true;
        reader_.withdraw(asset);
        if (auto node = ready_.extract(asset.rank())) retire(std::move(node));
        return true;
    }

    Result<AssetWork> record(Commands& commands, const FrameBudget& budget) {
        const detail::Backend& backend = detail::Access::backend(device_);
        if (&detail::Access::recording(commands).backend() != &backend)
            return Status(Code::invalid_argument,
                          "these commands are for another device than the asset loader");
        if (!(budget.seconds >= 0))
            return Status(Code::invalid_argument, "FrameBudget::seconds is not 0 or more");
        collect();
        if (ready_.empty()) return AssetWork{};

        Schedule schedule(backend.traits, options_, *ready_.begin()->second, budget.seconds / pace_.factor(),
                          budget.content_bytes);
        AssetWork recorded{++last_work_};
        Work& work = in_flight_.emplace_back(recorded.number);
        while (!ready_.empty()) {
            Step next = schedule.next(ready_);
            if (next.assets.empty()) break;
            // After a failure it stays in the list, since commands may name its memory.
            Step& step = work.steps.emplace_back(std::move(next));
            ZLANE_TRY(record_step(device_, commands, step, scratch_,
                                  {options_.verify_checksums, options_.dictionaries}));
            ++work.whole_steps;
            work.modelled_seconds += modelled_seconds(step.demand);
            recorded.content_bytes += step.demand.content;
            for (const AssetPointer& asset : step.assets) {
                if (asset->is_recorded) retire(ready_.extract(asset->rank()));
            }
        }
        recorded.expected_seconds = work.modelled_seconds * pace_.factor();
        return recorded;
    }

    Result<std::vector<FinishedAsset>> finish(const AssetWork& ended, double seconds) {
        if (ended.number > last_work_)
            return Status(Code::invalid_argument, "this loader did not record that work");
        collect();
        for (; !in_flight_.empty() && in_flight_.front().number <= ended.number; in_flight_.pop_front()) {
            Work& work = in_flight_.front();
            const bool is_timed = work.number == ended.number && seconds > 0 && std::isfinite(seconds);
            if (work.whole_steps != 0)
                pace_.learn(work.modelled_seconds, is_timed ? std::optional(seconds) : std::nullopt);
            for (; work.whole_steps != 0; --work.whole_steps, work.steps.pop_front())
                take_results(work.steps.front());
        }
        std::vector<FinishedAsset> finished;
        finished.reserve(ended_.size());
        for (const auto& [rank, asset] : ended_) finished.push_back(outcome_of(*asset));
        for (const FinishedAsset& asset : finished) pending_.erase(asset.id);
        ended_.clear();
        reader_.resume();
        return finished;
    }

    void wait_for_reading() { reader_.wait(); }
    [[nodiscard]] std::uint64_t pending() const { return pending_.size(); }

private:
    struct Work {
        explicit Work(std::uint64_t counted) : number(counted) {}

        std::uint64_t number;
        std::deque<Step> steps;
        std::size_t whole_steps = 0;  ///< All of them, unless recording failed.
        double modelled_seconds = 0;
    };

    void collect() {
        RankedAssets read;
        reader_.collect(read);
        while (!read.empty()) {
            auto node = read.extract(read.begin());
            if (node.mapped()->status && !node.mapped()->cancelled) {
                ready_.insert(std::move(node));
            } else {
                retire(std::move(node));
            }
        }
    }

    /// No more work is recorded for it. It has ended, or will with the last step that it has in flight.
    void retire(RankedAssets::node_type node) {
        node.mapped()->is_recorded = true;
        (node.mapped()->steps_in_flight == 0 ? ended_ : draining_).insert(std::move(node));
    }

    void take_results(Step& step) {
        if (const Status downloaded = step.download_results(); !downloaded) {
            for (const AssetPointer& asset : step.assets) asset->status = downloaded;
        }
        for (std::size_t index = 0; index < step.assets.size(); ++index) {
            PendingAsset& asset = *step.assets[index];
            if (step.result(index).status != Code::unfinished) asset.result = step.result(index);
            if (--asset.steps_in_flight == 0) ended_.insert(draining_.extract(asset.rank()));
        }
    }

    static FinishedAsset outcome_of(const PendingAsset& asset) {
        if (asset.cancelled) return {asset.id, {Code::cancelled, "the asset was cancelled"}};
        if (!asset.status) return {asset.id, asset.status};
        return {asset.id, to_status(asset.result), asset.result.size};
    }

    const Device device_;
    const AssetLoaderOptions options_;
    const Buffer scratch_;
    Pace pace_;
    std::uint64_t last_id_ = 0;
    std::uint64_t last_work_ = 0;
    std::map<std::uint64_t, AssetPointer> pending_;

    // A pending asset is with the reader, or in one of these three.
    RankedAssets ready_;
    RankedAssets draining_;
    RankedAssets ended_;

    std::deque<Work> in_flight_;
    AssetReader reader_;  ///< Last, so that its thread stops first.
};

}  // namespace loading

AssetLoader::AssetLoader() = default;
AssetLoader::AssetLoader(AssetLoader&&) noexcept = default;
AssetLoader& AssetLoader::operator=(AssetLoader&&) noexcept = default;
AssetLoader::~AssetLoader() = default;

Result<AssetLoader> AssetLoader::create(const Device& device, const AssetLoaderOptions& options) try {
    if (options.scratch_bytes < zstd::least_sliced_budget)
        return zstd::budget_too_small(options.scratch_bytes, zstd::least_sliced_budget);
    ZLANE_TRY(zstd::DictionarySet::presets_on(detail::Access::backend(device), options.dictionaries));
    ZLANE_TRY(prepare_decode(device, {.dictionaries = options.dictionaries}));
    ZLANE_TRY(prepare_slices(device));
    for (const Shuffle shuffle : {Shuffle::bytes, Shuffle::bc1})
        ZLANE_TRY(prepare(device, Unshuffle{.shuffle = shuffle}));
    auto scratch = device.allocate(options.scratch_bytes);
    ZLANE_TRY(scratch);
    AssetLoader loader;
    loader.queue_ = std::make_unique<loading::AssetQueue>(device, options, std::move(*scratch));
    return loader;
}
ZLANE_CATCH

Result<std::uint64_t> AssetLoader::submit(Asset asset) try { return queue_->submit(std::move(asset)); }
ZLANE_CATCH

bool AssetLoader::cancel(std::uint64_t id) { return queue_->cancel(id); }

Result<AssetWork> AssetLoader::record(Commands& commands, const FrameBudget& budget) try {
    return queue_->record(commands, budget);
}
ZLANE_CATCH

Result<std::vector<FinishedAsset>> AssetLoader::finish(const AssetWork& work, double seconds) try {
    return queue_->finish(work, seconds);
}
ZLANE_CATCH

void AssetLoader::wait_for_reading() const { queue_->wait_for_reading(); }

std::uint64_t AssetLoader::pending() const { return queue_->pending(); }

}  // namespace zlane
