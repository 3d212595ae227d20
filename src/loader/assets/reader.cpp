#include "loader/assets/reader.hpp"

#include <algorithm>
#include <cstring>

#include "loader/file.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/listing.hpp"
#include "zlane/slices.hpp"

namespace zlane::loading {
namespace {

using namespace dialect;

constexpr std::size_t most_in_a_parcel = 1024;
constexpr u64 parcels_in_half = 8;  ///< So that memory comes back in small parts.

u64 padded(u64 bytes) { return detail::round_up(bytes, 16); }
u64 input_bytes_of(const PendingAsset& asset) {
    return asset.range ? asset.range->stop - asset.range->start : 0;
}

/// Before its headers have been read.
u64 staging_need(const PendingAsset& asset) {
    const bool shuffled = asset.asset.shuffle != Shuffle::none;
    return 2 * padded(input_bytes_of(asset)) + slice_state_bytes +
           (shuffled ? padded(asset.asset.destination.size) : 0);
}

}  // namespace

/// A file for all of a parcel's assets that lie in it. Whichever is read first opens it.
class AssetReader::SharedFile {
public:
    Verdict read(const std::filesystem::path& path, WritableBytes to, u64 offset) {
        std::unique_lock lock(opening_);
        if (Verdict failure = file_.is_open() ? Verdict() : file_.open(path)) return failure;
        lock.unlock();
        return file_.read(to, offset);
    }

private:
    std::mutex opening_;
    File file_;
};

struct AssetReader::Fetch {
    PendingAsset* asset;
    std::shared_ptr<SharedFile> file{};  ///< Null for host memory.
};

AssetReader::AssetReader(Device device, const AssetLoaderOptions& options)
    : device_(std::move(device)),
      half_staging_(max(options.staging_bytes / 2, u64(1))),
      verify_checksums_(options.verify_checksums) {}

AssetReader::~AssetReader() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    stopped_.wait(lock, [&] { return !serving_; });
}

Status AssetReader::check(const Source& source) {
    if (!source.on_device_) return {};
    return {Code::invalid_argument, "an asset is in a file or in host memory: for device memory, use decode"};
}

void AssetReader::add(const AssetPointer& asset) {
    std::unique_lock lock(mutex_);
    waiting_.emplace(asset->rank(), asset);
    start(lock);
}

void AssetReader::withdraw(const PendingAsset& asset) {
    const std::lock_guard lock(mutex_);
    read_.insert(waiting_.extract(asset.rank()));
}

void AssetReader::resume() {
    std::unique_lock lock(mutex_);
    start(lock);
}

void AssetReader::collect(RankedAssets& into) {
    const std::lock_guard lock(mutex_);
    into.merge(read_);
}

void AssetReader::wait() {
    std::unique_lock lock(mutex_);
    stopped_.wait(lock, [&] { return !serving_; });
}

void AssetReader::start(std::unique_lock<std::mutex>& lock) {
    resumed_ = true;
    if (serving_ || waiting_.empty()) return;
    serving_ = true;
    lock.unlock();
    detail::Access::state(device_).planners.post([this] { serve(); });
}

void AssetReader::serve() {
    std::unique_lock lock(mutex_);
    while (!stopping_ && !waiting_.empty() && std::exchange(resumed_, false)) {
        if (read_parcel(lock)) resumed_ = true;
    }
    serving_ = false;
    stopped_.notify_all();
}

// Assets move between the maps as nodes, so a lack of memory cannot lose one.
bool AssetReader::read_parcel(std::unique_lock<std::mutex>& lock) {
    RankedAssets chosen;
    u64 bytes = 0;
    while (!waiting_.empty() && chosen.size() < most_in_a_parcel) {
        auto next = waiting_.extract(waiting_.begin());
        PendingAsset& asset = *next.mapped();
        lock.unlock();
        if (!asset.range && asset.status) locate(asset);
        lock.lock();
        const u64 more = bytes + staging_need(asset);
        const std::int32_t priority =
            max(asset.asset.priority, chosen.empty() ? INT32_MIN : chosen.begin()->second->asset.priority);
        if (!asset.status || asset.cancelled) {
            read_.insert(std::move(next));
        } else if ((chosen.empty() || more <= half_staging_ / parcels_in_half) && has_room(more, priority)) {
            chosen.insert(std::move(next));
            bytes = more;
        } else {
            waiting_.insert(std::move(next));
            break;
        }
    }
    if (chosen.empty()) return false;

    lock.unlock();
    const Status filled = detail::within_memory([&] {
        const auto parcel = std::make_shared<Parcel>();
        held_.push_back({parcel, min(bytes, half_staging_), chosen.begin()->second->asset.priority});
        return fill(parcel, chosen);
    });
    for (const auto& [rank, asset] : chosen) {
        // Copying the message can itself run out of memory.
        if (!filled) asset->status = detail::within_memory([&] { return Status(filled); });
    }
    lock.lock();
    read_.merge(chosen);
    return true;
}

// A new parcel must fit half of the staging beside those that are at least as urgent, and all of it beside
// every parcel. So assets of one priority never take the room that a more urgent one needs.
bool AssetReader::has_room(std::uint64_t bytes, std::int32_t priority) {
    held_.remove_if([](const Held& held) { return held.parcel.expired(); });
    u64 all = min(bytes, half_staging_);
    u64 ahead = all;
    for (const Held& held : held_) {
        all += held.bytes;
        if (held.priority >= priority) ahead += held.bytes;
    }
    return ahead <= half_staging_ && all <= 2 * half_staging_;
}

void AssetReader::locate(PendingAsset& asset) {
    const Source& source = asset.asset.source;
    asset.status = detail::within_memory([&]() -> Status {
        ByteRange range{source.span_.address, source.span_.address + source.span_.size};
        if (source.file_) {
            u64 size = 0;
            if (const Verdict unreadable = File::measure(source.file_->path, size)) return unreadable->cause;
            const auto resolved = resolve(source.file_->range, size);
            ZLANE_TRY(resolved);
            range = *resolved;
        }
        asset.range = range;
        return {};
    });
}

/// The assets of one file are neighbours, and the last to be read closes it. So only about one file for each
/// thread is open at a time, however many the parcel has.
std::vector<AssetReader::Fetch> AssetReader::plan_fetches(const RankedAssets& assets) {
    const std::filesystem::path no_file;
    const auto name_of_file = [&](const Fetch& fetch) -> const std::filesystem::path::string_type& {
        const Source& source = fetch.asset->asset.source;
        return (source.file_ ? source.file_->path : no_file).native();
    };
    std::vector<Fetch> fetches;
    fetches.reserve(assets.size());
    for (const auto& [rank, asset] : assets) fetches.push_back({asset.get()});
    std::ranges::stable_sort(fetches, {}, name_of_file);
    const Fetch* last = nullptr;
    for (Fetch& fetch : fetches) {
        if (!fetch.asset->asset.source.file_) continue;
        fetch.file =
            last && name_of_file(*last) == name_of_file(fetch) ? last->file : std::make_shared<SharedFile>();
        last = &fetch;
    }
    return fetches;
}

void AssetReader::fetch(PendingAsset& asset, SharedFile* file, Address to) {
    const Source& source = asset.asset.source;
    const WritableBytes room{&object_at<char>(to), std::size_t(asset.pinned.size)};
    if (room.size == 0) return;
    if (!file) {
        std::memcpy(room.data, &object_at<const char>(source.span_.address), room.size);
    } else if (const Verdict failure = file->read(source.file_->path, room, asset.range->start)) {
        asset.status = failure->cause;
    }
}

void AssetReader::inspect(PendingAsset& asset, Address bytes) const {
    const u64 size = asset.pinned.size;
    const Survey survey = survey_item(bytes, size, UINT64_MAX);
    asset.output = asset.asset.destination.subspan(0, survey.most_output);
    const u64 most = detail::most_in_a_slot(detail::Access::backend(device_).traits);
    if (survey.status != STATUS_OK) {
        asset.status = to_status({Code(survey.status), 0, 0, survey.position});
    } else if (asset.asset.shuffle != Shuffle::none && survey.exact == 0) {
        asset.status = {Code::invalid_argument, "a shuffled asset needs frames that state their sizes"};
    } else if (max(size, asset.output.size) > most) {
        asset.status = {Code::invalid_argument,
                        "on this device an asset has at most " + std::to_string(most) + " bytes"};
    }
    if (!asset.status) return;

    asset.density = {double(survey.most_output) / double(max(size, u64(1))),
                     survey.most_output / max(survey.blocks, u64(1))};
    asset.walk = start_walk(bytes, size);
    asset.whole.items = 1;
    for (Walk walk = asset.walk; next_block(walk);)
        asset.whole.add_block(walk, asset.density, verify_checksums_);
    asset.whole.input = size;
    asset.whole.largest_content = asset.whole.likely_content = asset.whole.content = survey.most_output;
    asset.whole.longest_checksum = verify_checksums_ ? survey.longest_checksum : 0;
    asset.whole.unshuffled = asset.asset.shuffle == Shuffle::none ? 0 : asset.output.size;
}

Status AssetReader::fill(const std::shared_ptr<Parcel>& parcel, const RankedAssets& assets) const {
    std::vector<PendingAsset*> list;
    u64 input_bytes = 0;
    for (const auto& [rank, asset] : assets) {
        list.push_back(asset.get());
        input_bytes += padded(input_bytes_of(*asset));
    }
    auto pinned = device_.allocate_pooled(input_bytes, Memory::host);
    ZLANE_TRY(pinned);
    parcel->pinned = std::move(*pinned);
    Span room = parcel->pinned;
    const auto take = [&room](u64 bytes) {
        return std::exchange(room, room.subspan(padded(bytes))).subspan(0, bytes);
    };
    for (PendingAsset* asset : list) asset->input = asset->pinned = take(input_bytes_of(*asset));

    std::vector<Fetch> fetches = plan_fetches(assets);
    detail::Access::state(device_).copiers.for_each(fetches.size(), [&](u64 index) {
        const auto [fetched, file] = std::move(fetches[index]);
        PendingAsset& asset = *fetched;
        const Address bytes =
            address_of(parcel->pinned.data()) + (asset.pinned.address - parcel->pinned.address());
        fetch(asset, file.get(), bytes);
        if (asset.status) inspect(asset, bytes);
    });

    const bool uploads = !detail::Access::backend(device_).traits.host_addresses;
    u64 device_bytes = uploads ? input_bytes : 0;
    for (const PendingAsset* asset : list)
        device_bytes += slice_state_bytes + padded(asset->whole.unshuffled);
    auto on_device = device_.allocate_pooled(device_bytes);
    ZLANE_TRY(on_device);
    parcel->on_device = std::move(*on_device);
    room = parcel->on_device;
    for (PendingAsset* asset : list) {
        if (uploads) asset->input = take(asset->pinned.size);
    }
    for (PendingAsset* asset : list) {
        asset->state = take(slice_state_bytes).address;
        if (asset->whole.unshuffled != 0) asset->output = take(asset->whole.unshuffled);
        if (asset->status) asset->parcel = parcel;
    }
    return {};
}

}  // namespace zlane::loading
