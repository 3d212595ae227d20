// Bringing the items' bytes to where the device can fetch them, on many threads.
#include <algorithm>
#include <deque>

#include "loader/inputs.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::loading {

using namespace dialect;
using detail::copy_task_bytes;

/// Spares a copy if the caller's memory is pinned already. It finds the range that covers these items, unless
/// so much else lies between them that uploading it would be wasteful, and sets their `staged_at` within it.
std::optional<Span> Inputs::find_pinned(std::size_t first, std::size_t end) {
    const std::span items(&items_[first], end - first);
    u64 low = UINT64_MAX;
    u64 high = 0;
    u64 bytes = 0;
    for (const Input& input : items) {
        if (!needs_staging(input)) continue;
        if (input.place == Place::file) return std::nullopt;
        low = min(low, input.start / 16 * 16);
        high = max(high, input.start + input.size);
        bytes += input.size;
    }
    if (high - low > bytes + bytes / 8) return std::nullopt;
    const auto pinned =
        detail::Access::backend(device_).find_pinned({&object_at<const char>(low), high - low});
    if (!pinned) return std::nullopt;
    for (Input& input : items) input.staged_at = uint(input.start - low);
    return pinned;
}

/// Copies or reads a range of one item. With no `file`, the item's file is opened for this range alone.
void Inputs::stage_range(std::size_t item, const File* file, Address staging, std::uint64_t offset,
                         std::uint64_t size) {
    const Input& input = items_[item];
    void* to = &object_at<char>(staging + input.staged_at + offset);
    if (input.place == Place::host) {
        detail::copy_for_the_bus({to, size}, &object_at<const char>(input.start + offset));
        return;
    }
    File own;
    Verdict failure = file ? Verdict() : own.open(source_of(item).file_->path);
    if (!failure) failure = (file ? *file : own).read({to, size}, input.start + offset);
    if (failure) fail(item, *std::move(failure));
}

/// Shares the items out as tasks of about `copy_task_bytes` each, runs those on the copiers, and surveys each
/// file once all of it is there. It stops early rather than hold too many files open, and returns where.
std::size_t Inputs::copy_into(Address staging, std::size_t first, std::size_t end) {
    constexpr u64 cost_of_opening = 16 << 10;  // Opening a file takes as long as reading this much.
    const File* shared = shared_file_.is_open() ? &shared_file_ : nullptr;
    std::deque<File> opened;  // A file that is read by several tasks is opened only once.
    std::vector<std::size_t> large_files;
    std::vector<Task> tasks;
    u64 last_task_cost = copy_task_bytes;
    std::size_t stop = first;
    for (; stop < end && opened.size() < File::most_open; ++stop) {
        const std::size_t item = stop;
        const Input& input = items_[item];
        if (!needs_staging(input)) continue;
        const bool is_file = input.place == Place::file;
        if (input.size <= copy_task_bytes) {
            if (last_task_cost >= copy_task_bytes) {
                tasks.push_back({item, item, 0, shared});
                last_task_cost = 0;
            }
            tasks.back().end = item + 1;
            last_task_cost += input.size + (is_file ? cost_of_opening : 0);
            continue;
        }
        last_task_cost = copy_task_bytes;
        const File* file = shared;
        if (is_file && !shared) {
            if (Verdict failure = opened.emplace_back().open(source_of(item).file_->path)) {
                fail(item, *std::move(failure));
                continue;
            }
            file = &opened.back();
        }
        if (is_file) large_files.push_back(item);
        for (u64 offset = 0; offset < input.size; offset += copy_task_bytes)
            tasks.push_back({item, item + 1, offset, file});
    }

    const auto survey_file = [&](std::size_t item) {
        const Input& input = items_[item];
        if (input.place == Place::file && !input.failed)
            screen(item, survey_item(staging + input.staged_at, input.size, UINT64_MAX));
    };
    copiers_.for_each(tasks.size(), [&](u64 index) {
        const Task& task = tasks[index];
        if (const u64 size = items_[task.first].size; size > copy_task_bytes)
            return stage_range(task.first, task.file, staging, task.offset,
                               min(copy_task_bytes, size - task.offset));
        for (std::size_t item = task.first; item < task.end; ++item) {
            if (!needs_staging(items_[item])) continue;
            stage_range(item, task.file, staging, 0, items_[item].size);
            survey_file(item);  // While its bytes are in this core's cache.
        }
    });
    copiers_.for_each(large_files.size(), [&](u64 index) { survey_file(large_files[index]); });
    return stop;
}

Result<std::shared_ptr<const StagedItems>> Inputs::stage(std::size_t first, std::size_t end,
                                                         std::uint64_t least_bytes) {
    auto staged = std::make_shared<StagedItems>();
    staged->end = end;
    if (!any_needs_staging_) return std::shared_ptr<const StagedItems>(staged);
    u64 bytes = 0;
    for (Input& input : std::span(&items_[first], end - first)) {
        input.staged_at = uint(bytes);
        if (needs_staging(input)) bytes += input.size;
    }
    if (bytes == 0) return std::shared_ptr<const StagedItems>(staged);

    if (const auto pinned = find_pinned(first, end)) {
        staged->bytes = *pinned;
    } else {
        auto staging = device_.allocate_pooled(max(bytes, least_bytes), Memory::host);
        ZLANE_TRY(staging);
        staged->staging = std::move(*staging);
        staged->bytes = staged->staging;
        while (first < end) first = copy_into(address_of(staged->staging.data()), first, end);
    }
    return std::shared_ptr<const StagedItems>(staged);
}

Status Inputs::read(std::size_t item, File& file, WritableBytes to, std::uint64_t offset) {
    const Input& input = items_[item];
    if (input.place == Place::device) {
        const Span source = source_of(item).span_;
        return device_.download(to, source.subspan(input.start - source.address + offset));
    }
    if (!shared_file_.is_open() && !file.is_open()) {
        if (Verdict failure = file.open(source_of(item).file_->path)) {
            fail(item, *std::move(failure));
            return {};
        }
    }
    const File& from = shared_file_.is_open() ? shared_file_ : file;
    copiers_.for_each(detail::divide_up(to.size, copy_task_bytes), [&](u64 task) {
        const u64 skip = task * copy_task_bytes;
        const WritableBytes part{static_cast<char*>(to.data) + skip, min(copy_task_bytes, to.size - skip)};
        if (Verdict failure = from.read(part, input.start + offset + skip)) fail(item, *std::move(failure));
    });
    return {};
}

}  // namespace zlane::loading
