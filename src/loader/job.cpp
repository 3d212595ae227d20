// The planner. It takes a load's items in order, and packs the short ones into groups:
//
//     this thread, with the copiers:  stage 1 | stage 2 | stage 3, settle 1 | stage 4, settle 2 | ...
//     the drivers and the device:             | upload 1, decode 1 |
//                                                       | upload 2, decode 2 |
//
// A long item has the device to itself, and overlaps its own pieces in the same way.
#include "loader/job.hpp"

#include <algorithm>
#include <bit>
#include <deque>

#include "loader/long_item.hpp"
#include "primitives/unshuffle/check.hpp"
#include "runtime/access.hpp"
#include "runtime/listing.hpp"
#include "runtime/try.hpp"
#include "zstd/dictionary.hpp"

namespace zlane::loading {
namespace {

using namespace dialect;
using detail::Access;

/// A submission below this size is not made smaller for want of memory.
constexpr u64 least_worth_shrinking = 1 << 20;

/// Bounds the tables of a group that `cpu` decodes in place, which has no other limit on its items.
constexpr u64 most_items_on_cpu = 65536;

class Job {
public:
    Job(const Device& device, const Budget& budget, const Load& load, Controls& controls)
        : context_{device, load, controls, Inputs(device, load), Output(device, load, item_count(load))},
          inputs_(context_.inputs),
          output_(context_.output),
          on_cpu_(!detail::runs_kernels(device)),
          stands_alone_(budget.stands_alone),
          budget_(budget.bytes),
          largest_(budget.largest) {}

    Result<Loaded> run() {
        const Load& load = context_.load;
        ZLANE_TRY(output_.check());
        ZLANE_TRY(detail::check_shuffle("Load", load.shuffle, load.element_bytes));
        if (load.wait_for) ZLANE_TRY(load.wait_for());
        ZLANE_TRY(inputs_.inspect(largest_.input()));
        ZLANE_TRY(output_.make_room(min(load.expected_bytes, no_limit), 0, 0));
        forecast_.emplace(inputs_, load);
        choose_size();

        std::shared_ptr<const Window> window;
        while (next_ < inputs_.count() && !context_.controls.stops()) {
            if (window && next_ == window->end) window.reset();
            ZLANE_TRY(window ? decode_next(window) : open_window(window));
        }
        while (!running_.empty() && !context_.controls.stops()) ZLANE_TRY(settle_oldest());
        if (context_.controls.cancelled) return cancellation();
        return output_.finish(inputs_.take_failures());
    }

private:
    /// What is staged first and what is decoded last overlap with nothing, so a load is cut into several
    /// groups. But a GPU takes a fixed time for a group besides, so they are not small.
    void choose_size() {
        constexpr u64 groups = 4;
        constexpr u64 least = 32 << 20;
        constexpr u64 generous_ratio = 4;  // Of content to input, since files have not been read yet.
        const u64 share = std::bit_floor(max(generous_ratio * inputs_.outlook().input / groups, least));
        const bool is_cut = stands_alone_ && inputs_.any_needs_staging() && !on_cpu_;
        size_ = {is_cut ? min(share, largest_.content) : largest_.content};
    }

    /// A GPU hashes all of a group's frames side by side, and slowly. The host is ten times as fast, but
    /// takes long items one at a time. These are an H100's figures, in seconds, and the load's other items
    /// are taken to be like this one.
    [[nodiscard]] bool hashes_sooner_on_host(u64 checksummed, u64 input) const {
        constexpr u64 longest_on_device = 64 << 20;  // For the watchdog's sake.
        constexpr u64 negligible = 512 << 10;
        if (checksummed <= negligible || on_cpu_ || !context_.load.verify_checksums) return false;
        constexpr double submission = 2.5e-3;
        const double on_device = submission + double(checksummed) / 1.3e9;
        const double on_host = 1.25 * submission + double(checksummed) / 12e9;
        return checksummed > longest_on_device ||
               on_host * double(inputs_.outlook().input) / double(input) < on_device;
    }

    [[nodiscard]] bool is_long(const Input& input) const {
        if (input.failed) return false;
        return input.long_walk || !Totals().with(input, input.most_output).fits(largest_) ||
               hashes_sooner_on_host(input.longest_checksum, input.size);
    }

    /// Of a file only the size is known by now. `zstd` gives it one checksum, over about three times that.
    [[nodiscard]] bool is_too_long_to_stage(const Input& input) const {
        if (!inputs_.needs_staging(input)) return false;
        return is_long(input) ||
               (input.place == Place::file && hashes_sooner_on_host(3 * input.size, input.size));
    }

    /// Where the next window ends. Its items should make one group.
    [[nodiscard]] std::size_t plan_window() const {
        if (!inputs_.any_needs_staging()) return inputs_.count();
        // The last group's upload overlaps nothing, so the windows shrink towards the end: each takes five
        // eighths of the input that is left, but no less than a sixth of a full window.
        const u64 input_left = forecast_->input_ahead();
        const u64 most_input = on_cpu_ || !stands_alone_
                                   ? size_.content / 2
                                   : std::clamp(input_left * 5 / 8, size_.content / 12, size_.content / 2);
        // The content of files is not known yet, and is better overestimated. This is the input that is
        // forecast to fill a group.
        const u64 most_file_input = size_.content * 1024 / max(forecast_->content_of(1024), u64(1));
        std::size_t end = next_;
        u64 bytes = 0;
        for (u64 content = 0; end < inputs_.count() && !is_too_long_to_stage(inputs_[end]); ++end) {
            const Input& input = inputs_[end];
            if (!inputs_.needs_staging(input)) continue;
            content += input.slot;
            const u64 most = input.place == Place::file ? min(most_input, most_file_input) : most_input;
            if (bytes != 0 &&
                (bytes + input.size > most || content > size_.content || end - next_ >= size_.blocks()))
                break;
            bytes += input.size;
        }
        return end;
    }

    Status open_window(std::shared_ptr<const Window>& window) {
        const std::size_t end = plan_window();
        if (end == next_) return stream_next(nullptr);

        const bool is_only = next_ == 0 && end == inputs_.count();
        ZLANE_TRY(make_way(is_only ? 0 : size_.input()));
        auto staged = inputs_.stage(next_, end, is_only ? 0 : size_.input());
        if (!staged) return relieve(staged.status(), is_only ? inputs_.outlook().input : size_.content);
        window = std::move(*staged);
        return {};
    }

    /// The longest run of the window's items that can be one group. It is empty if the next item is long.
    [[nodiscard]] GroupPlan plan_group(const Window& window) const {
        GroupPlan plan{.first = next_, .end = next_};
        // Behind a group that is not direct, no place can be foreseen.
        const GroupPlan* last = running_.empty() ? nullptr : &running_.back()->plan();
        plan.direct = output_.keeps_content() && output_.memory() == Memory::device &&
                      context_.load.shuffle == Shuffle::none && (!last || last->direct);
        plan.output_start = plan.output_end = last ? last->output_end : output_.end();

        // The scratch, the tables, the upload, the buffer, and two for dictionaries.
        constexpr std::uint32_t own_slots = 6;
        detail::Listing listing(Access::backend(context_.device).traits, own_slots);
        for (; plan.end < window.end; ++plan.end) {
            const Input& input = inputs_[plan.end];
            const u64 slot = input.slot;
            const bool direct = plan.direct && (input.failed || lands(input, plan.end, plan.output_end));
            const Totals totals = plan.totals.with(input, slot);
            // `cpu` has no watchdog, and needs no memory for what it decodes in place.
            const bool unbounded =
                on_cpu_ && direct && totals.blocks <= MAX_BLOCKS && totals.items <= most_items_on_cpu;
            if (!unbounded && (is_long(input) || (plan.end != plan.first && !totals.fits(size_)))) break;
            const Span source{input.start, input.place == Place::device && !input.failed ? input.size : 0};
            const Span target{direct ? output_.address(plan.end, plan.output_end) : 0, direct ? slot : 0};
            if (!listing.try_add({source, target})) break;
            plan.totals = totals;
            plan.outlook.add(input);
            plan.largest_bound = max(plan.largest_bound, input.most_output);
            if (inputs_.needs_staging(input)) {
                plan.staged = {min(plan.staged.start, u64(input.staged_at)),
                               max(plan.staged.stop, input.staged_at + input.size)};
            }
            plan.direct = direct;
            plan.output_end = output_.end_after(plan.output_end, slot);
        }
        if (plan.first != 0 || plan.end != inputs_.count()) plan.standard = size_;
        return plan;
    }

    /// Whether an item can be decoded straight to its place, after content that ends at `end`.
    [[nodiscard]] bool lands(const Input& input, std::size_t item, u64 end) const {
        const u64 size = input.most_output;
        // A header can lie. That costs nothing until the room is touched.
        const bool believed = !output_.fills_its_room() || size <= expected_ratio * input.size + (1 << 20);
        return input.sized && believed &&
               size <= min(output_.room(item, end), context_.load.max_output_bytes);
    }

    Status decode_next(const std::shared_ptr<const Window>& window) {
        const GroupPlan plan = plan_group(*window);
        // With the running groups settled the item's place is known, which may be all that it lacks.
        if (plan.end == next_) return running_.empty() ? stream_next(window.get()) : settle_all();
        if (plan.direct && output_.must_move_for(plan.output_end) && !running_.empty()) return settle_all();

        auto group = std::make_unique<Group>(context_, plan, window);
        ZLANE_TRY(make_way(group->memory()));
        if (Status allocated = group->allocate(); !allocated) {
            group.reset();
            return relieve(allocated, plan.standard ? size_.content : plan.totals.content);
        }
        forecast_->pass(plan.end - plan.first, plan.outlook);
        if (plan.direct) {
            forecast_->observe(plan.totals.input, plan.output_end - plan.output_start);
            ZLANE_TRY(output_.make_room(plan.output_end, output_.end(), forecast_->ahead()));
        }
        next_ = plan.end;
        held_ += group->memory();
        running_.push_back(std::move(group));
        running_.back()->start(has_better_to_do(plan, *window));
        return {};
    }

    /// Whether this thread should leave a group to another: to get on with the next, or to keep asking
    /// whether to stop.
    [[nodiscard]] bool has_better_to_do(const GroupPlan& plan, const Window& window) const {
        constexpr u64 decoded_in_a_moment = 32 << 20;
        constexpr u64 described_in_a_moment = 16384;  // Items.
        if (plan.end != inputs_.count())
            return on_cpu_ || window.staging.size() != 0 || plan.totals.items > described_in_a_moment;
        return on_cpu_ && context_.controls.should_stop && plan.totals.content > decoded_in_a_moment;
    }

    Status stream_next(const Window* window) {
        ZLANE_TRY(settle_all());
        const Input& input = inputs_[next_];
        std::optional<Bytes> in_memory;
        if (input.place == Place::host) in_memory = {&object_at<const char>(input.start), input.size};
        if (input.place == Place::file && window)
            in_memory = {static_cast<const char*>(window->staging.data()) + input.staged_at, input.size};
        Outlook outlook;
        outlook.add(input);
        forecast_->pass(1, outlook);
        return load_long_item(context_, *forecast_, next_++, in_memory, largest_);
    }

    /// Settles the groups that are decoded, and as many more as it takes to have this much of the budget
    /// free.
    Status make_way(u64 bytes) {
        // Two groups keep every core busy, and a GPU runs no more than eight side by side.
        const std::size_t most_running = on_cpu_ ? 2 : 8;
        while (!running_.empty() &&
               (held_ + bytes > budget_ || running_.size() >= most_running || running_.front()->is_decoded()))
            ZLANE_TRY(settle_oldest());
        return {};
    }

    Status settle_oldest() {
        Group& group = *running_.front();
        const GroupPlan& plan = group.plan();
        const u64 before = output_.end();
        const u64 running_input = input_running() - plan.totals.input;
        ZLANE_TRY(group.settle(forecast_->ahead() + forecast_->content_of(running_input)));
        if (!plan.direct) forecast_->observe(plan.totals.input, output_.end() - before);
        context_.controls.input_bytes += plan.outlook.input;
        held_ -= group.memory();
        running_.pop_front();
        return {};
    }

    [[nodiscard]] u64 input_running() const {
        u64 bytes = 0;
        for (const auto& group : running_) bytes += group->plan().totals.input;
        return bytes;
    }

    Status settle_all() {
        while (!running_.empty()) ZLANE_TRY(settle_oldest());
        return {};
    }

    /// After a failure to allocate for work of this size. Short of memory, a load settles for fewer groups at
    /// a time, and then for smaller ones. Success means that the step is worth another try.
    Status relieve(const Status& failure, u64 content) {
        if (failure.code() != Code::out_of_memory) return failure;
        if (!running_.empty()) {
            budget_ = held_;
            return settle_all();
        }
        if (min(content, largest_.content) <= least_worth_shrinking) return failure;
        size_ = largest_ = PieceSize{min(content, largest_.content)}.halved();
        return {};
    }

    Context context_;
    Inputs& inputs_;
    Output& output_;
    const bool on_cpu_;
    const bool stands_alone_;
    u64 budget_;
    PieceSize largest_;  ///< An item that exceeds this is long.
    PieceSize size_;     ///< Of a group, unless it is one item.
    std::optional<Forecast> forecast_;

    std::size_t next_ = 0;                        ///< The first item that is in no group yet.
    u64 held_ = 0;                                ///< By the running groups.
    std::deque<std::unique_ptr<Group>> running_;  ///< Last, since they use the rest.
};

}  // namespace

bool Controls::stops() {
    if (should_stop && !cancelled && std::chrono::steady_clock::now() >= last_asked + asking_interval) {
        cancelled = should_stop();
        last_asked = std::chrono::steady_clock::now();
    }
    return cancelled;
}

Result<Budget> Budget::of(const Device& device, const LoaderOptions& options) {
    const detail::Backend& backend = Access::backend(device);
    ZLANE_TRY(backend.require_waves("decode"));
    constexpr u64 gib = 1 << 30;
    // Less than the pool keeps, so that a second load allocates nothing.
    const u64 usual =
        backend.is_gpu() ? std::clamp(backend.info.memory_bytes / 10, gib / 2, 8 * gib) : 2 * gib;
    const u64 bytes = options.memory_budget != 0 ? options.memory_budget : usual;
    const auto largest = fit_to_budget(device, largest_piece_size(device), Memory::device, bytes, "a loader");
    ZLANE_TRY(largest);
    return Budget{bytes, *largest};
}

Result<Loaded> run_job(const Device& device, const Budget& budget, const Load& load, Controls& controls) {
    return detail::within_memory([&]() -> Result<Loaded> {
        if (load.ranges && load.sources.size() != 1) {
            return Status(Code::invalid_argument,
                          "ranges need one source, and there are " + std::to_string(load.sources.size()));
        }
        ZLANE_TRY(zstd::DictionarySet::presets_on(Access::backend(device), load.dictionaries));
        return Job(device, budget, load, controls).run();
    });
}

}  // namespace zlane::loading
