// Finding the items and judging their headers. Moving their bytes is in staging.cpp.
#include "loader/inputs.hpp"

#include <algorithm>

#include "kernel_list.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::loading {

using namespace dialect;

Inputs::Inputs(const Device& device, const Load& load)
    : device_(device),
      load_(load),
      copiers_(detail::Access::state(device).copiers),
      host_addresses_(detail::Access::backend(device).traits.host_addresses),
      items_(load.ranges ? load.ranges->size() : load.sources.size()) {}

void Inputs::fail(std::size_t item, LoadFailure failure) {
    failure.item = item;
    if (const auto& file = source_of(item).file_) failure.file = file->path;
    const std::lock_guard lock(failures_mutex_);
    if (!std::exchange(items_[item].failed, true)) failures_.push_back(std::move(failure));
}

LoadFailure Inputs::too_large(std::uint64_t least, std::uint64_t room) const {
    const std::string limit = least > load_.max_output_bytes
                                  ? "the cap is " + std::to_string(load_.max_output_bytes)
                                  : "the destination has room for " + std::to_string(room);
    const std::string message = "the content has at least " + std::to_string(least) + " bytes, and " + limit;
    return {.cause = {Code::output_too_small, message}, .least_content = least};
}

std::vector<LoadFailure> Inputs::take_failures() {
    std::ranges::sort(failures_, {}, &LoadFailure::item);
    return std::move(failures_);
}

/// Narrows the whole source to the item: by the file's own range, and then by the load's.
void Inputs::locate(std::size_t item, std::uint64_t source_bytes) {
    const Source& source = source_of(item);
    Input& input = items_[item];
    input.start = source.span_.address;
    input.size = source_bytes;
    const bool on_gpu = source.on_device_ && device_.info().kind != DeviceKind::cpu;
    input.place = source.file_ ? Place::file : on_gpu ? Place::device : Place::host;

    for (const ByteRange* range :
         {source.file_ ? &source.file_->range : nullptr, load_.ranges ? &(*load_.ranges)[item] : nullptr}) {
        if (!range) continue;
        const u64 stop = range->stop == UINT64_MAX ? max(input.size, range->start) : range->stop;
        if (range->start > stop || stop > input.size) {
            return fail(item, {.cause = {Code::truncated, "truncated: bytes " + std::to_string(range->start) +
                                                              " to " + std::to_string(stop) +
                                                              " are not among the source's " +
                                                              std::to_string(input.size)}});
        }
        input.start += range->start;
        input.size = stop - range->start;
    }
}

/// What the headers alone rule out. This also keeps the memory and the time in step with the cap.
void Inputs::judge(std::size_t item, const Survey& survey) {
    items_[item].survey = survey;
    if (survey.status != STATUS_OK) {
        fail(item, {.cause = to_status({Code(survey.status), 0, 0, survey.position})});
    } else if (survey.longest_history > load_.max_window_bytes) {
        fail(item, {.cause = {Code::window_too_large,
                              "a frame needs a window of " + std::to_string(survey.longest_history) +
                                  " bytes, and the cap is " + std::to_string(load_.max_window_bytes)}});
    } else if (survey.least_output > load_.max_output_bytes) {
        fail(item, too_large(survey.least_output, 0));
    }
}

Status Inputs::inspect(std::uint64_t most_steps, std::uint64_t most_bytes) {
    Verdict shared_failure;
    u64 shared_bytes = load_.ranges ? load_.sources[0].span_.size : 0;
    if (load_.ranges && load_.sources[0].file_) {
        const std::filesystem::path& path = load_.sources[0].file_->path;
        shared_failure = File::measure(path, shared_bytes);
        if (!shared_failure) shared_failure = shared_file_.open(path);
    }

    // Each item is a system call, or a chain of cache misses, so even a few dozen repay a thread.
    const u64 per_task = std::clamp<u64>(count() / 64, 32, 1024);
    copiers_.for_each(detail::divide_up(count(), per_task), [&](u64 task) {
        for (std::size_t item = task * per_task; item < min(u64(count()), (task + 1) * per_task); ++item) {
            const Source& source = source_of(item);
            u64 bytes = load_.ranges ? shared_bytes : source.span_.size;
            const bool own_file = source.file_ && !load_.ranges;
            if (Verdict failure = own_file ? File::measure(source.file_->path, bytes) : shared_failure) {
                fail(item, *std::move(failure));
                continue;
            }
            locate(item, bytes);
            const Input& input = items_[item];
            if (!input.failed && input.place == Place::host)
                judge(item, survey_item(input.start, input.size, UINT64_MAX));
        }
    });

    constexpr std::size_t per_submission = 1 << 16;
    std::vector<std::size_t> on_device;
    for (std::size_t item = 0; item < count(); ++item) {
        Input& input = items_[item];
        if (input.failed || input.place != Place::device) continue;
        if (input.size > most_bytes) {
            input.survey.steps = most_steps + 1;
        } else {
            on_device.push_back(item);
        }
        if (on_device.size() == per_submission)
            ZLANE_TRY(survey_on_device(std::exchange(on_device, {}), most_steps));
    }
    return on_device.empty() ? Status() : survey_on_device(on_device, most_steps);
}

/// The kernel reads its ranges from pinned memory, and writes its surveys there.
Status Inputs::survey_on_device(std::span<const std::size_t> items, std::uint64_t most_steps) {
    const u64 range_bytes = items.size() * sizeof(DeviceRange);
    const auto table = device_.allocate_pooled(range_bytes + items.size() * sizeof(Survey), Memory::host);
    ZLANE_TRY(table);
    auto* ranges = static_cast<DeviceRange*>(table->data());
    for (std::size_t i = 0; i < items.size(); ++i)
        ranges[i] = {items_[items[i]].start, items_[items[i]].size};

    auto commands = detail::one_time_commands(device_);
    ZLANE_TRY(commands);
    detail::Recording& recording = detail::Access::recording(*commands);
    const SurveyArgs args{DeviceRanges(table->address()), Surveys(table->address() + range_bytes),
                          uint(items.size()), uint(most_steps)};
    ZLANE_TRY(recording.record("survey", [&] {
        recording.dispatch(kernels::survey_items,
                           recording.looping_groups(items.size(), LOADER_THREADS, LOADER_THREADS), args);
    }));
    ZLANE_TRY(commands->run());

    const auto* surveys = reinterpret_cast<const Survey*>(ranges + items.size());
    for (std::size_t i = 0; i < items.size(); ++i) judge(items[i], surveys[i]);
    return {};
}

}  // namespace zlane::loading
