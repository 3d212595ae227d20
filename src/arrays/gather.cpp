#include "arrays/gather.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "arrays/recipe.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/transfer.hpp"

namespace zlane::arrays {
namespace {

using detail::copy_task_bytes;
using loading::File;
using loading::Verdict;

void locate_in(Located& chunk, ByteRange range, std::uint64_t source_bytes, std::uint64_t chunk_bytes) {
    const auto found = loading::resolve(range, source_bytes);
    const Status fits = found ? check_stored_size(found->stop - found->start, chunk_bytes) : found.status();
    if (fits) {
        chunk.size = found->stop - found->start;
    } else {
        chunk.fail({.cause = fits});
    }
}

/// Chunks that follow one another in one source: a large one, or up to a slice of small ones.
struct Extent {
    std::span<Located> chunks;
    std::uint64_t size = 0;

    [[nodiscard]] bool continues_with(const Located& next) const {
        const Located& first = chunks.front();
        return &next == &chunks.back() + 1 && next.source == first.source &&
               next.start == first.start + size && size + next.size <= copy_task_bytes;
    }
};

std::vector<Extent> find_extents(std::span<Located> chunks) {
    std::vector<Extent> extents;
    std::uint64_t gathered = 0;
    for (Located& chunk : chunks) {
        if (!chunk.has_content()) continue;
        chunk.gathered_at = std::exchange(gathered, gathered + chunk.size);
        if (extents.empty() || !extents.back().continues_with(chunk)) extents.push_back({{&chunk, 0}});
        Extent& extent = extents.back();
        extent.chunks = {extent.chunks.data(), extent.chunks.size() + 1};
        extent.size += chunk.size;
    }
    return extents;
}

/// What one thread copies: an extent, or a slice of one.
struct GatherTask {
    const Extent* extent;
    std::uint64_t offset;
    std::uint64_t size;
    const File* file = nullptr;  ///< Null if the task is to open its own.
};

/// A file that has much to give is opened once and read in parts, which must all come from one version of
/// it. The others are opened by their tasks, so that few files are open at a time.
void add_tasks(const ChunkSource& source, std::span<const Extent> extents, std::deque<File>& opened,
               std::vector<GatherTask>& tasks) {
    constexpr std::uint64_t much = 4 * copy_task_bytes;
    std::uint64_t bytes = 0;
    for (const Extent& extent : extents) bytes += extent.size;
    const auto* path = bytes > much ? std::get_if<std::filesystem::path>(&source) : nullptr;
    // `open` returns its failure. After one, each task tries for itself, and reports that for its own chunks.
    const File* file = path && !opened.emplace_back().open(*path) ? &opened.back() : nullptr;
    const std::uint64_t step = bytes > much ? copy_task_bytes : much;
    for (const Extent& extent : extents) {
        for (std::uint64_t offset = 0; offset < extent.size; offset += step)
            tasks.push_back({&extent, offset, std::min(step, extent.size - offset), file});
    }
}

Verdict run_task(const ArrayRead& read, const GatherTask& task, void* gathered) {
    const Located& first = task.extent->chunks.front();
    const ChunkSource& source = read.sources[first.source];
    const WritableBytes to{static_cast<char*>(gathered) + first.gathered_at + task.offset, task.size};
    const std::uint64_t start = first.start + task.offset;
    if (const Bytes* memory = std::get_if<Bytes>(&source)) {
        detail::copy_for_the_bus(to, static_cast<const char*>(memory->data) + start);
        return {};
    }
    if (task.file) return task.file->read(to, start);
    File file;
    const Verdict failure = file.open(*std::get_if<std::filesystem::path>(&source));
    return failure ? failure : file.read(to, start);
}

}  // namespace

std::vector<Located> locate_chunks(detail::Workers& workers, const ArrayRead& read,
                                   std::uint64_t chunk_bytes) {
    std::vector<Located> chunks(read.chunks.size());
    for (std::size_t index = 0; index < chunks.size(); ++index)
        chunks[index] = {index, read.chunks[index].source, read.chunks[index].range.start};
    std::ranges::sort(
        chunks, {}, [](const Located& chunk) { return std::tuple(chunk.source, chunk.start, chunk.listed); });

    constexpr std::size_t per_task = 32;  // Sizing a file is a system call, so even these few repay a thread.
    workers.for_each(detail::divide_up(read.sources.size(), per_task), [&](std::uint64_t task) {
        auto chunk = std::ranges::lower_bound(chunks, task * per_task, {}, &Located::source);
        const auto end = std::ranges::lower_bound(chunks, (task + 1) * per_task, {}, &Located::source);
        while (chunk != end) {
            const std::uint64_t source = chunk->source;
            const auto* memory = std::get_if<Bytes>(&read.sources[source]);
            std::uint64_t size = memory ? memory->size : 0;
            const Verdict failure =
                memory ? Verdict()
                       : File::measure(*std::get_if<std::filesystem::path>(&read.sources[source]), size);
            for (; chunk != end && chunk->source == source; ++chunk) {
                if (failure) {
                    chunk->fail(*failure);
                } else {
                    locate_in(*chunk, read.chunks[chunk->listed].range, size, chunk_bytes);
                }
            }
        }
    });
    return chunks;
}

void gather_chunks(detail::Workers& workers, const ArrayRead& read, std::span<Located> chunks, void* to) {
    const std::vector<Extent> extents = find_extents(chunks);
    const auto source_of = [](const Extent& extent) { return extent.chunks.front().source; };
    std::mutex mutex;  // The tasks of one chunk can fail together.
    for (auto first = extents.begin(); first != extents.end();) {
        std::deque<File> opened;
        std::vector<GatherTask> tasks;
        while (first != extents.end() && opened.size() < File::most_open) {
            const auto end = std::ranges::upper_bound(first, extents.end(), source_of(*first), {}, source_of);
            add_tasks(read.sources[source_of(*first)], {first, end}, opened, tasks);
            first = end;
        }
        workers.for_each(tasks.size(), [&](std::uint64_t index) {
            if (const Verdict failure = run_task(read, tasks[index], to)) {
                const std::lock_guard lock(mutex);
                for (Located& chunk : tasks[index].extent->chunks) chunk.fail(*failure);
            }
        });
    }
}

}  // namespace zlane::arrays
