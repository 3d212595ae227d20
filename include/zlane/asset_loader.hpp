// The loader for an engine: it reads on threads of its own, and decodes in the engine's command buffers.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "zlane/commands.hpp"
#include "zlane/loader.hpp"

namespace zlane {

namespace loading {
class AssetQueue;
}

/// One item: any run of frames and skippable frames, or nothing. Its memory is borrowed until `finish` has
/// reported it.
struct Asset {
    Source source{};     ///< A file or host memory.
    Span destination{};  ///< Device memory, which overlaps no other. After a failure it holds unspecified
                         ///< bytes.
    std::int32_t priority =
        0;  ///< The highest goes first, even between another's slices. Equals go in order.
    /// Undone after decoding, as in `Load`. Every frame must then state its size.
    Shuffle shuffle = Shuffle::none;
    std::uint32_t element_bytes = 1;
};

struct AssetLoaderOptions {
    /// Device memory that is allocated once, and serves every frame. At least 2 MiB.
    std::uint64_t scratch_bytes = 32 << 20;
    /// Memory from the device's pool for assets that have been read and have not finished: their input, in
    /// pinned memory and again on the device, and the content of shuffled ones. Half is kept for those that
    /// overtake the rest. An asset that needs more than half gets what it needs, and counts for half.
    std::uint64_t staging_bytes = 128 << 20;
    bool verify_checksums = true;
    Dictionaries dictionaries{};
};

/// What one call of `record` may take. If even one block exceeds it, that is recorded all the same.
struct FrameBudget {
    /// Of the device's time. It is an estimate, which `finish` corrects if it is told how long work took.
    double seconds = 0.002;
    std::uint64_t content_bytes = UINT64_MAX;  ///< A block whose size is not known counts for 128 KiB.
};

/// What `record` has appended.
struct AssetWork {
    std::uint64_t number = 0;  ///< Counts the calls that recorded something. 0 if this one did not.
    std::uint64_t content_bytes = 0;
    double expected_seconds = 0;
};

struct FinishedAsset {
    std::uint64_t id = 0;
    Status status;
    std::uint64_t size = 0;  ///< Of its content, after success or `output_too_small`.
};

/// It never submits or waits for the device, so it needs no queue. Use it from one thread at a time.
///
///     const AssetWork work = *loader.record(commands);   // In each frame.
///     ...
///     for (const FinishedAsset& asset : *loader.finish(work, seconds)) ...   // Once its fence has passed.
///
/// The work is copies and operations of `Commands`. Run it in the order of its recording, with the barriers
/// that your API's `commands` asks for. It writes results to pinned memory, so on Vulkan the barrier after it
/// includes the host's reads. On WebGPU, which has no such memory, `record` writes the input through the
/// device's queue, and `finish` polls the device to map the results.
class ZLANE_API AssetLoader {
public:
    /// Allocates the scratch and builds the pipelines.
    static Result<AssetLoader> create(const Device& device, const AssetLoaderOptions& options = {});

    AssetLoader(AssetLoader&&) noexcept;
    AssetLoader& operator=(AssetLoader&&) noexcept;
    ~AssetLoader();  ///< Recorded work must have ended. Other assets are dropped.

    /// Returns at once with the asset's ID. IDs count from 1.
    Result<std::uint64_t> submit(Asset asset);

    /// No more work is recorded for it, and it finishes as `cancelled`. False if it is too late for that.
    bool cancel(std::uint64_t id);

    /// Appends the most urgent of what has been read, in slices where an asset exceeds the budget. It takes a
    /// small pinned table from the device's pool, and does not wait for reading.
    Result<AssetWork> record(Commands& commands, const FrameBudget& budget = {});

    /// Says that this work has ended, and all before it. `seconds` is its time on the device, if you know it.
    /// Each asset is reported once: those that the work has completed, and those that ended without any.
    Result<std::vector<FinishedAsset>> finish(const AssetWork& work, double seconds = 0);

    /// Waits until all is read that there is room for. That suits a loading screen.
    void wait_for_reading() const;

    /// The assets that have been submitted and not yet reported.
    [[nodiscard]] std::uint64_t pending() const;

private:
    AssetLoader();
    std::unique_ptr<loading::AssetQueue> queue_;
};

}  // namespace zlane
