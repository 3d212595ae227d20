// Reads assets into pinned memory on the device's threads, the most urgent first, as far as there is room.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "loader/assets/asset.hpp"

namespace zlane::loading {

class AssetReader {
public:
    AssetReader(Device device, const AssetLoaderOptions& options);
    AssetReader(const AssetReader&) = delete;
    AssetReader& operator=(const AssetReader&) = delete;
    ~AssetReader();

    static Status check(const Source& source);

    void add(const AssetPointer& asset);

    /// If it is waiting, it is not read, and `collect` has it at once.
    void withdraw(const PendingAsset& asset);

    /// To be called when a parcel may have been let go.
    void resume();

    /// Moves out what has been read, or has failed, since the last call.
    void collect(RankedAssets& into);

    void wait();

private:
    struct Held {
        std::weak_ptr<Parcel> parcel;
        std::uint64_t bytes;
        std::int32_t priority;  ///< Its highest.
    };

    class SharedFile;
    struct Fetch;

    void serve();
    bool read_parcel(std::unique_lock<std::mutex>& lock);
    bool has_room(std::uint64_t bytes, std::int32_t priority);
    void start(std::unique_lock<std::mutex>& lock);

    static void locate(PendingAsset& asset);
    static std::vector<Fetch> plan_fetches(const RankedAssets& assets);
    static void fetch(PendingAsset& asset, SharedFile* file, Address to);
    void inspect(PendingAsset& asset, Address bytes) const;
    Status fill(const std::shared_ptr<Parcel>& parcel, const RankedAssets& assets) const;

    const Device device_;
    const std::uint64_t half_staging_;
    const bool verify_checksums_;

    std::mutex mutex_;
    std::condition_variable stopped_;
    bool serving_ = false;
    bool stopping_ = false;
    bool resumed_ = false;  ///< Something has changed since the reading thread last looked.
    RankedAssets waiting_;
    RankedAssets read_;
    std::list<Held> held_;  ///< The reading thread's.
};

}  // namespace zlane::loading
