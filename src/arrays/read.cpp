// The planner of a read. It cuts the chunks, in the order in which they are stored, into passes:
//
//     this thread, with the copiers:  gather 1 | gather 2 | gather 3 | gather 4 |
//     the planners and the device:             | decode 1, unshuffle, place |
//                                                         | decode 2, unshuffle, place |
//
// The frames of a pass are one load for the loader. The chunks are gathered here, and not by the loader,
// since only their headers say where those frames are.
#include <algorithm>
#include <deque>

#include "arrays/pass.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace arrays {
namespace {

class ArrayReader {
public:
    ArrayReader(Reading reading, std::function<bool()> should_stop)
        : reading_(std::move(reading)),
          copiers_(detail::Access::state(reading_.device).copiers),
          chunk_bytes_(reading_.format.content_bytes),
          chunks_(locate_chunks(copiers_, reading_.read, chunk_bytes_)),
          controls_{std::move(should_stop)} {
        for (const Located& chunk : chunks_) bytes_left_ += cost_of(chunk);
        choose_sizes();
    }

    Result<std::vector<LoadFailure>> run() {
        for (std::span<Located> left = chunks_; !left.empty();) {
            if (running_.size() == most_running_) ZLANE_TRY(settle_oldest());
            if (controls_.stops()) return loading::cancellation();
            const std::span<Located> taken = left.first(plan_pass(left));
            left = left.subspan(taken.size());
            ZLANE_TRY(start(taken));
        }
        while (!running_.empty()) ZLANE_TRY(settle_oldest());
        return failures();
    }

private:
    /// The bytes that a chunk counts for in a pass. Even an absent one takes some room in the tables.
    [[nodiscard]] std::uint64_t cost_of(const Located& chunk) const {
        constexpr std::uint64_t least = 2048;
        return chunk.has_content() ? std::max({chunk_bytes_, chunk.size, least}) : least;
    }

    /// A GPU takes a fixed time for a pass, so it gets few, which run side by side. The CPU needs a chunk for
    /// each of its threads, and beyond that prefers what stays in its cache.
    void choose_sizes() {
        // A chunk takes its size up to six times: gathered, uploaded, shuffled, unshuffled, and twice as the
        // decoder's scratch.
        constexpr std::uint64_t copies = 6;
        constexpr std::uint64_t least = 32 << 20;
        const detail::Backend& backend = detail::Access::backend(reading_.device);
        const bool on_cpu = !backend.traits.runs_kernels;
        const std::uint64_t affordable = reading_.budget.bytes / copies;
        const std::uint64_t wanted =
            on_cpu ? backend.traits.resident_threads * chunk_bytes_ : bytes_left_ / 4;
        pass_bytes_ = std::min({std::max(wanted, least), affordable / 2, reading_.budget.largest.content});
        least_pass_bytes_ = on_cpu ? pass_bytes_ : std::min(std::max(pass_bytes_ / 4, least), pass_bytes_);
        most_running_ =
            std::clamp<std::uint64_t>(affordable / std::max(pass_bytes_, chunk_bytes_), 1, on_cpu ? 2 : 6);
    }

    /// How many chunks the next pass takes. The last pass overlaps nothing, so they shrink towards the end.
    std::size_t plan_pass(std::span<const Located> left) {
        const std::uint64_t limit = std::clamp(bytes_left_ * 5 / 8, least_pass_bytes_, pass_bytes_);
        std::size_t count = 0;
        std::uint64_t bytes = 0;
        while (count < left.size() && (count == 0 || bytes + cost_of(left[count]) <= limit))
            bytes += cost_of(left[count++]);
        bytes_left_ -= bytes;
        return count;
    }

    Status start(std::span<Located> chunks) {
        std::uint64_t stored = 0;
        for (const Located& chunk : chunks) stored += chunk.has_content() ? chunk.size : 0;
        auto gathered = reading_.device.allocate_pooled(stored, Memory::host);
        ZLANE_TRY(gathered);
        gather_chunks(copiers_, reading_.read, chunks, gathered->data());
        if (chunks.size() == chunks_.size())
            return Pass(reading_, chunks, std::move(*gathered)).run(controls_.should_stop);
        running_.emplace_back(reading_, chunks, std::move(*gathered)).start();
        return {};
    }

    Status settle_oldest() {
        std::future<Status>& outcome = running_.front().outcome();
        while (outcome.wait_for(loading::asking_interval) == std::future_status::timeout) {
            if (controls_.stops()) return loading::cancellation();
        }
        ZLANE_TRY(outcome.get());
        running_.pop_front();
        return {};
    }

    std::vector<LoadFailure> failures() {
        std::vector<LoadFailure> found;
        for (Located& chunk : chunks_) {
            if (!chunk.failure) continue;
            LoadFailure& failure = found.emplace_back(std::move(*chunk.failure));
            failure.item = chunk.listed;
            if (const auto* path = std::get_if<std::filesystem::path>(&reading_.read.sources[chunk.source]))
                failure.file = *path;
        }
        std::ranges::sort(found, {}, &LoadFailure::item);
        return found;
    }

    const Reading reading_;
    detail::Workers& copiers_;
    const std::uint64_t chunk_bytes_;
    std::vector<Located> chunks_;
    loading::Controls controls_;
    std::uint64_t bytes_left_ = 0;  ///< These three are sums of `cost_of`.
    std::uint64_t pass_bytes_ = 0;
    std::uint64_t least_pass_bytes_ = 0;
    std::uint64_t most_running_ = 1;
    std::deque<Pass> running_;  ///< Last, so that the passes end before what they use is destroyed.
};

Status check_chunks(const ArrayRead& read, const Grid& grid) {
    for (std::size_t index = 0; index < read.chunks.size(); ++index) {
        const StoredChunk& chunk = read.chunks[index];
        const auto beyond = [&](const char* what, std::uint64_t value, std::uint64_t count) {
            return Status(Code::invalid_argument, "chunk " + std::to_string(index) + " has " + what + " " +
                                                      std::to_string(value) + ", and there are " +
                                                      std::to_string(count));
        };
        if (chunk.place >= grid.places()) return beyond("place", chunk.place, grid.places());
        if (chunk.source != StoredChunk::absent && chunk.source >= read.sources.size())
            return beyond("source", chunk.source, read.sources.size());
    }
    return {};
}

}  // namespace
}  // namespace arrays

Result<std::vector<LoadFailure>> read_array(const Device& device, const ArrayRead& read,
                                            std::function<bool()> should_stop) try {
    using namespace arrays;
    const auto grid = arrays::Grid::of(read);
    ZLANE_TRY(grid);
    ChunkFormat format{read.filters, grid->chunk_bytes()};
    ZLANE_TRY(check(format));
    ZLANE_TRY(check_chunks(read, *grid));
    auto budget = loading::Budget::of(device, {read.memory_budget});
    ZLANE_TRY(budget);
    budget->stands_alone = false;
    return ArrayReader({device, read, *grid, std::move(format), *budget}, std::move(should_stop)).run();
}
ZLANE_CATCH

}  // namespace zlane
