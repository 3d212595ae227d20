#include "runtime/recording.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {
namespace {

/// A kernel's arguments by value, for a command that may be held.
class Arguments {
public:
    explicit Arguments(Bytes from) : size_(from.size) { std::memcpy(bytes_.data(), from.data, size_); }
    [[nodiscard]] Bytes bytes() const { return {bytes_.data(), size_}; }

private:
    std::size_t size_;
    std::array<std::byte, max_argument_bytes> bytes_{};
};

}  // namespace

Recording::Recording(std::shared_ptr<Backend> backend, std::unique_ptr<CommandList> list, Timing timing)
    : backend_(std::move(backend)), list_(std::move(list)), timing_(timing) {
    if (timing_ == Timing::total) timestamp("total");
}

Recording::Recording(std::shared_ptr<Backend> backend, std::unique_ptr<CommandList> list, Timing timing,
                     Borrowed /*tag*/)
    : backend_(std::move(backend)), list_(std::move(list)), timing_(timing), held_(Held{}) {}

Recording::~Recording() {
    static_cast<void>(within_memory([&] { return running_ ? wait() : Status(); }));
}

template <class Command>
void Recording::append(const Command& command) {
    if (held_) {
        held_->commands.emplace_back(command);
    } else if (status_) {
        status_ = command();
    }
}

Status Recording::begin(const Operation& operation) {
    if (submitted_) return {Code::invalid_argument, "these commands were submitted, and take no more work"};
    ZLANE_TRY(status_);
    if (held_) held_ = Held{{}, nullptr, unordered_work_};
    if (held_ && timing_ == Timing::total) timestamp("total");
    barrier();
    append(
        [this, name = operation.name] { return list_->begin_label((std::string("zlane ") + name).c_str()); });
    start_stage(operation.first_stage);
    return {};
}

Status Recording::end(const Operation& operation) {
    append([this] { return list_->end_label(); });  // The last stage's.
    append([this] { return list_->end_label(); });
    if (held_ && timing_ != Timing::none) timestamp("");
    append([this] { return list_->end_operation(); });
    if (!held_) return status_;
    if (held_->unprepared) {
        unordered_work_ = held_->unordered_work_before;
        return {Code::invalid_argument,
                std::string("call ") + operation.preparation +
                    " before recording into your own command buffer or stream: the kernel " +
                    held_->unprepared->name + " has not been built"};
    }
    for (const auto& command : held_->commands) {
        if (status_) status_ = command();
    }
    return status_;
}

void Recording::use(const Use& range) {
    if (backend_->traits.slots == 0 || range.size == 0) return;
    if (range.address != 0 || range.size == Use::everything().size)
        append([this, range] { return list_->use(range); });
}

void Recording::reads(const Count& count) {
    reads(count.address, sizeof(std::uint32_t));
    writes(count.clamped, sizeof(std::uint32_t));
}

void Recording::lists(const Extents* extents) {
    if (!extents) return use(Use::everything());
    for (const Span& input : extents->inputs) lists_input(input);
    for (const Span& output : extents->outputs) lists_output(output);
}

void Recording::stage(const char* name) {
    append([this] { return list_->end_label(); });
    start_stage(name);
}

void Recording::start_stage(const char* name) {
    if (timing_ == Timing::stages) timestamp(name);
    append([this, name] { return list_->begin_label(name); });
}

void Recording::timestamp(const char* name) {
    append([this, name] {
        return within_memory([&] {
            stages_.push_back(name);
            return list_->timestamp();
        });
    });
    unordered_work_ = barrier_due_ = false;
}

void Recording::barrier() { barrier_due_ = unordered_work_; }

void Recording::dispatch_bytes(const Kernel& kernel, std::uint64_t groups, Bytes args) {
    if (groups == 0) return;
    if (status_ && groups > backend_->traits.max_groups) {
        status_ = {Code::invalid_argument, std::string("too many groups for ") + kernel.name};
    }
    start_dispatch(kernel);
    append([this, &kernel, groups, kept = Arguments(args)] {
        return list_->dispatch(kernel, static_cast<std::uint32_t>(groups), kept.bytes());
    });
}

void Recording::dispatch_bytes(const Kernel& kernel, Span groups, Bytes args) {
    start_dispatch(kernel);
    append([this, &kernel, groups, kept = Arguments(args)] {
        return list_->dispatch_indirect(kernel, groups, kept.bytes());
    });
}

void Recording::start_dispatch(const Kernel& kernel) {
    if (held_ && !held_->unprepared && !backend_->is_prepared(kernel)) held_->unprepared = &kernel;
    if (barrier_due_) append([this] { return list_->barrier(); });
    barrier_due_ = false;
    unordered_work_ = true;
}

void Recording::indirect_barrier() {
    append([this] { return list_->indirect_barrier(); });
    unordered_work_ = barrier_due_ = false;
}

std::uint32_t Recording::looping_groups(std::uint64_t work, std::uint32_t per_group,
                                        std::uint32_t threads) const {
    const Traits& traits = backend_->traits;
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(
        {divide_up(work, per_group), divide_up(traits.resident_threads, threads), traits.max_groups}));
}

void Recording::copy(Span to, Span from) {
    if (from.size > 0) append([this, to, from] { return list_->copy(to, from); });
}

void Recording::call(const std::function<void()>& task) {
    if (status_) status_ = list_->call(task);
}

Status Recording::submit() {
    if (held_) return list_->submit();
    if (!std::exchange(submitted_, true) && timing_ != Timing::none) timestamp("");
    ZLANE_TRY(status_);
    ZLANE_TRY(wait());
    status_ = within_memory([&] { return list_->submit(); });
    running_ = static_cast<bool>(status_);
    return status_;
}

Status Recording::wait() {
    if (held_) return list_->wait();
    if (running_) status_ = within_memory([&] { return list_->wait(); });
    running_ = false;
    return status_;
}

Result<std::vector<double>> Recording::timestamps() {
    if (timing_ == Timing::none) return Status(Code::invalid_argument, "these commands have Timing::none");
    if (held_) {
        ZLANE_TRY(status_);
        return stages_.empty() ? std::vector<double>() : list_->timestamps();
    }
    if (!submitted_) return Status(Code::invalid_argument, "these commands have not been submitted");
    ZLANE_TRY(wait());
    return list_->timestamps();
}

Result<double> Recording::seconds() {
    const auto times = timestamps();
    ZLANE_TRY(times);
    double total = 0;
    for (std::size_t i = 0; i + 1 < times->size(); ++i) {
        if (*stages_[i] != 0) total += (*times)[i + 1] - (*times)[i];
    }
    return total;
}

Result<std::vector<StageTime>> Recording::stage_times() {
    if (timing_ != Timing::stages) return Status(Code::invalid_argument, "stage times need Timing::stages");
    const auto times = timestamps();
    ZLANE_TRY(times);
    std::vector<StageTime> stages;
    for (std::size_t i = 0; i + 1 < times->size(); ++i) {
        if (*stages_[i] == 0) continue;
        auto stage = std::find_if(stages.begin(), stages.end(),
                                  [&](const StageTime& known) { return known.name == stages_[i]; });
        if (stage == stages.end()) stage = stages.insert(stage, {stages_[i], 0});
        stage->seconds += (*times)[i + 1] - (*times)[i];
    }
    return stages;
}

}  // namespace zlane::detail
