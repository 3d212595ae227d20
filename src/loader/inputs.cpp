// Finding the items and judging their headers. Moving their bytes is in staging.cpp.
#include "loader/inputs.hpp"

#include <algorithm>

#include "kernel_list.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/listing.hpp"
#include "runtime/try.hpp"

namespace zlane::loading {

using namespace dialect;

/// An item with more headers than this is long, since one lane walks them, at about a microsecond each.
constexpr uint longest_walk = 32768;

/// An item on the device costs the host a few nanoseconds a pass, so it takes many to repay a thread.
constexpr std::size_t device_items_per_run = 16384;

Inputs::Inputs(const Device& device, const Load& load)
    : device_(device),
      load_(load),
      copiers_(detail::Access::state(device).copiers),
      host_addresses_(detail::Access::backend(device).traits.host_addresses),
      count_(item_count(load)),
      // Where the items are few, generous allotments cost less than a second submission would.
      slack_(4096 + (8 << 20) / (count_ + 1)),
      items_(detail::make_host_array<Input>(device, count_)) {}

void Inputs::fail(std::size_t item, LoadFailure failure) {
    failure.item = item;
    if (const auto& file = source_of(item).file_) failure.file = file->path;
    const std::lock_guard lock(mutex_);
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

    for (const ByteRange* range :
         {source.file_ ? &source.file_->range : nullptr, load_.ranges ? &(*load_.ranges)[item] : nullptr}) {
        if (!range) continue;
        const auto found = resolve(*range, input.size);
        input.size = found ? found->stop - found->start : 0;
        if (!found) return fail(item, {.cause = found.status()});
        input.start += found->start;
    }
}

/// Fails an item that its headers alone rule out, so that no memory or time is spent on content beyond the
/// caps. Otherwise it keeps what the planner needs of the survey.
void Inputs::screen(std::size_t item, const Survey& survey) {
    if (survey.status != STATUS_OK) {
        fail(item, {.cause = to_status({Code(survey.status), 0, 0, survey.position})});
    } else if (survey.longest_history > load_.max_window_bytes) {
        fail(item, {.cause = {Code::window_too_large,
                              "a frame needs a window of " + std::to_string(survey.longest_history) +
                                  " bytes, and the cap is " + std::to_string(load_.max_window_bytes)}});
    } else if (survey.least_output > load_.max_output_bytes) {
        fail(item, too_large(survey.least_output, 0));
    } else {
        const auto saturated = [](u64 count) { return uint(min(count, u64(UINT32_MAX))); };
        Input& input = items_[item];
        input.most_output = survey.most_output;
        // Without a stated size, `most_output` counts every block as full. Most are, so a bound that is in
        // step with the input is close to the truth. `cpu` then decodes in place, since closing a small gap
        // afterwards costs it less than copying all the content does.
        const bool is_close =
            survey.most_output <= max(expected_ratio / 2 * input.size, 2 * survey.least_output);
        input.sized = survey.exact != 0 || (is_close && !detail::runs_kernels(device_));
        const u64 expected = max(expected_ratio * input.size, survey.least_output) + slack_;
        input.allotment =
            std::min({survey.most_output, load_.max_output_bytes, input.sized ? UINT64_MAX : expected});
        input.longest_checksum = saturated(survey.longest_checksum);
        input.blocks = saturated(survey.blocks);
        input.sequences = saturated(survey.sequences);
        input.literals = saturated(survey.literals);
        input.long_walk = survey.steps > longest_walk;
    }
}

void Inputs::add_to_outlook(const Outlook& more) {
    const std::lock_guard lock(mutex_);
    outlook_ = {outlook_.input + more.input, outlook_.unknown_input + more.unknown_input,
                outlook_.stated_content + more.stated_content};
}

/// Calls `body(first, end)` for runs of `per_run` items, on several threads if there is more than one run.
void Inputs::in_runs(std::size_t count, std::size_t per_run,
                     const std::function<void(std::size_t, std::size_t)>& body) {
    copiers_.for_each(detail::divide_up(count, per_run),
                      [&](u64 run) { body(run * per_run, std::min<u64>(count, (run + 1) * per_run)); });
}

/// Does what the host can for these items. If the load has ranges, the last two arguments are what sizing
/// their one source gave.
void Inputs::inspect_on_host(std::size_t first, std::size_t end, const Verdict& shared_failure,
                             std::uint64_t shared_bytes) {
    const bool is_cpu = !detail::runs_kernels(device_);
    Outlook outlook;
    bool stages = false;
    bool on_device = false;
    for (std::size_t item = first; item < end; ++item) {
        const Source& source = source_of(item);
        Input& input = items_[item] = {};
        input.place = source.file_ ? Place::file : source.on_device_ && !is_cpu ? Place::device : Place::host;
        u64 source_bytes = load_.ranges ? shared_bytes : source.span_.size;
        const bool has_own_file = source.file_ && !load_.ranges;
        if (Verdict failure =
                has_own_file ? File::measure(source.file_->path, source_bytes) : shared_failure) {
            fail(item, *std::move(failure));
        } else {
            locate(item, source_bytes);
        }
        if (!input.failed && input.place == Place::host)
            screen(item, survey_item(input.start, input.size, UINT64_MAX));
        if (input.place != Place::device) outlook.add(input);
        stages = stages || needs_staging(input);
        on_device = on_device || input.place == Place::device;
    }
    add_to_outlook(outlook);
    const std::lock_guard lock(mutex_);
    any_needs_staging_ = any_needs_staging_ || stages;
    any_on_device_ = any_on_device_ || on_device;
}

Status Inputs::inspect(std::uint64_t most_bytes) {
    Verdict shared_failure;
    u64 shared_bytes = load_.ranges ? load_.sources[0].span_.size : 0;
    if (load_.ranges && load_.sources[0].file_) {
        const std::filesystem::path& path = load_.sources[0].file_->path;
        shared_failure = File::measure(path, shared_bytes);
        if (!shared_failure) shared_failure = shared_file_.open(path);
    }

    // An item on the host is a system call or a chain of cache misses, so even a few dozen repay a thread.
    const bool on_gpu = count_ != 0 && load_.sources[0].on_device_ && !host_addresses_;
    in_runs(count_, on_gpu ? device_items_per_run : std::clamp<std::size_t>(count_ / 64, 32, 1024),
            [&](std::size_t first, std::size_t end) {
                inspect_on_host(first, end, shared_failure, shared_bytes);
            });
    constexpr std::size_t per_submission = 1 << 18;
    for (std::size_t first = 0; any_on_device_ && first < count_; first += per_submission)
        ZLANE_TRY(survey_on_device(first, std::min(count_, first + per_submission), most_bytes));
    return {};
}

/// The kernel reads its ranges from pinned memory, and writes its surveys there. An item that is not to be
/// surveyed has an empty range.
Status Inputs::survey_on_device(std::size_t first, std::size_t end, std::uint64_t most_bytes) {
    const std::span items(&items_[first], end - first);
    const u64 range_bytes = items.size() * sizeof(DeviceRange);
    const auto table = device_.allocate_pooled(range_bytes + items.size() * sizeof(Survey), Memory::host);
    ZLANE_TRY(table);
    auto* ranges = static_cast<DeviceRange*>(table->data());
    const auto is_surveyed = [&](const Input& input) {
        return input.place == Place::device && !input.failed && input.size <= most_bytes;
    };
    in_runs(items.size(), device_items_per_run, [&](std::size_t start, std::size_t stop) {
        for (std::size_t i = start; i < stop; ++i)
            ranges[i] = {items[i].start, is_surveyed(items[i]) ? items[i].size : 0};
    });

    auto commands = detail::one_time_commands(device_);
    ZLANE_TRY(commands);
    detail::Recording& recording = detail::Access::recording(*commands);
    const auto footprint_of = [&](std::size_t i) {
        return detail::Footprint{{ranges[i].address, ranges[i].size}};
    };
    const auto survey_run = [&](std::size_t start, std::size_t stop, const Extents& extents) {
        const SurveyArgs args{DeviceRanges(table->address() + start * sizeof(DeviceRange)),
                              Surveys(table->address() + range_bytes + start * sizeof(Survey)),
                              uint(stop - start), longest_walk};
        return recording.record("survey", [&] {
            recording.writes(table->address(), table->size());
            recording.lists(&extents);
            recording.dispatch(kernels::survey_items,
                               recording.looping_groups(args.count, LOADER_THREADS, LOADER_THREADS), args);
        });
    };
    ZLANE_TRY(detail::for_each_run(recording.backend().traits, 1, items.size(), footprint_of, survey_run));
    ZLANE_TRY(commands->run());

    const auto* surveys = reinterpret_cast<const Survey*>(ranges + items.size());
    in_runs(items.size(), device_items_per_run, [&](std::size_t start, std::size_t stop) {
        Outlook outlook;
        for (std::size_t i = start; i < stop; ++i) {
            if (items[i].place != Place::device) continue;
            items[i].long_walk = items[i].size > most_bytes;
            if (is_surveyed(items[i])) screen(first + i, surveys[i]);
            outlook.add(items[i]);
        }
        add_to_outlook(outlook);
    });
    return {};
}

}  // namespace zlane::loading
