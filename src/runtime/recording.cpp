#include "runtime/recording.hpp"

#include <algorithm>

#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {

Recording::Recording(std::shared_ptr<Backend> backend, std::unique_ptr<CommandList> list, Timing timing)
    : backend_(std::move(backend)), list_(std::move(list)), timing_(timing) {
    if (timing_ == Timing::total) timestamp("total");
}

Recording::~Recording() { static_cast<void>(wait()); }

Status Recording::begin() {
    if (submitted_) return {Code::invalid_argument, "these commands were submitted, and take no more work"};
    barrier();
    return status_;
}

void Recording::stage(const char* name) {
    if (timing_ == Timing::stages) timestamp(name);
}

void Recording::timestamp(const char* name) {
    if (status_) status_ = list_->timestamp();
    stages_.push_back(name);
    unordered_work_ = barrier_due_ = false;
}

void Recording::barrier() { barrier_due_ = unordered_work_; }

void Recording::dispatch_bytes(const Kernel& kernel, std::uint64_t groups, Bytes args) {
    if (groups == 0) return;
    if (status_ && groups > backend_->traits.max_groups) {
        status_ = {Code::invalid_argument, std::string("too many groups for ") + kernel.name};
    }
    if (start_dispatch()) status_ = list_->dispatch(kernel, static_cast<std::uint32_t>(groups), args);
}

void Recording::dispatch_bytes(const Kernel& kernel, Span groups, Bytes args) {
    if (start_dispatch()) status_ = list_->dispatch_indirect(kernel, groups, args);
}

bool Recording::start_dispatch() {
    if (status_ && barrier_due_) status_ = list_->barrier();
    barrier_due_ = false;
    unordered_work_ = true;
    return static_cast<bool>(status_);
}

void Recording::indirect_barrier() {
    if (status_) status_ = list_->indirect_barrier();
    unordered_work_ = barrier_due_ = false;
}

std::uint32_t Recording::looping_groups(std::uint64_t work, std::uint32_t per_group,
                                        std::uint32_t threads) const {
    const Traits& traits = backend_->traits;
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(
        {divide_up(work, per_group), divide_up(traits.resident_threads, threads), traits.max_groups}));
}

void Recording::copy(Span to, Span from) {
    if (status_ && from.size > 0) status_ = list_->copy(to, from);
}

void Recording::call(const std::function<void()>& task) {
    if (status_) status_ = list_->call(task);
}

Status Recording::submit() {
    if (!submitted_ && timing_ != Timing::none) timestamp("");
    submitted_ = true;
    ZLANE_TRY(status_);
    ZLANE_TRY(wait());
    status_ = list_->submit();
    running_ = static_cast<bool>(status_);
    return status_;
}

Status Recording::wait() {
    if (running_) status_ = list_->wait();
    running_ = false;
    return status_;
}

Result<std::vector<double>> Recording::timestamps() {
    if (timing_ == Timing::none) return Status(Code::invalid_argument, "these commands have Timing::none");
    if (!submitted_) return Status(Code::invalid_argument, "these commands have not been submitted");
    ZLANE_TRY(wait());
    return list_->timestamps();
}

Result<double> Recording::seconds() {
    const auto times = timestamps();
    ZLANE_TRY(times);
    return times->back();
}

Result<std::vector<StageTime>> Recording::stage_times() {
    if (timing_ != Timing::stages) return Status(Code::invalid_argument, "stage times need Timing::stages");
    const auto times = timestamps();
    ZLANE_TRY(times);
    std::vector<StageTime> stages;
    for (std::size_t i = 0; i + 1 < times->size(); ++i) {
        auto stage = std::find_if(stages.begin(), stages.end(),
                                  [&](const StageTime& known) { return known.name == stages_[i]; });
        if (stage == stages.end()) stage = stages.insert(stage, {stages_[i], 0});
        stage->seconds += (*times)[i + 1] - (*times)[i];
    }
    return stages;
}

}  // namespace zlane::detail
