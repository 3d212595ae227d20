// The planner. It takes a load's items in order, and packs the short ones into bundles, whose steps overlap:
//
//     this thread, with the copiers:  stage 1 | stage 2 | stage 3, settle 1 | stage 4, settle 2 | ...
//     the drivers and the device:             | upload 1, decode 1 |
//                                                       | upload 2, decode 2 |
//
// Bundles are settled in order, because an item's place depends on the sizes of all those before it. A long
// item waits until all are settled, runs with none of this load's bundles beside it, and overlaps its own
// pieces in the same way.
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

/// Bounds the tables of a bundle that `cpu` decodes in place, which has no other limit on its items.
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
        output_.take_over();
        ZLANE_TRY(inputs_.inspect(largest_.input()));
        ZLANE_TRY(output_.make_room(min(load.expected_bytes, no_limit), 0, 0));
        forecast_.emplace(inputs_, load);
        choose_bundle_size();

        // A step may do no more than make room, or settle what is running. `next_` then stays where it is,
        // and the loop tries again.
        std::shared_ptr<const StagedItems> staged;
        while (next_ < inputs_.count() && !context_.controls.stops()) {
            if (staged && next_ == staged->end) staged.reset();
            ZLANE_TRY(staged ? decode_next(staged) : stage_next(staged));
        }
        while (!running_.empty() && !context_.controls.stops()) ZLANE_TRY(settle_oldest());
        if (context_.controls.cancelled) return cancellation();
        return output_.finish(inputs_.take_failures());
    }

private:
    /// Nothing overlaps the staging of the first bundle or the decoding of the last, so a load that needs
    /// staging is cut into about four. Each also costs a GPU a fixed time, so they are not made small.
    void choose_bundle_size() {
        constexpr u64 bundles = 4;
        constexpr u64 least = 32 << 20;
        constexpr u64 generous_ratio = 4;  // Content over input: a guess, since files are still unread.
        const u64 share = std::bit_floor(max(generous_ratio * inputs_.outlook().input / bundles, least));
        const bool is_cut = stands_alone_ && inputs_.any_needs_staging() && !on_cpu_;
        bundle_size_ = {is_cut ? min(share, largest_.content) : largest_.content};
    }

    /// Whether an item of `input` bytes, with a checksum over `checksummed`, is better treated as long. A GPU
    /// hashes all of a bundle's frames side by side, each slowly. The host is about six times as fast, but
    /// takes long items one at a time, so its time is multiplied by the number of such items that the load's
    /// input would make. The constants are an H100's, in seconds and in bytes a second.
    [[nodiscard]] bool hashes_sooner_on_host(u64 checksummed, u64 input) const {
        constexpr u64 longest_on_device = 64 << 20;  // More could trip the GPU's watchdog.
        constexpr u64 negligible = 512 << 10;
        if (checksummed <= negligible || on_cpu_ || !context_.load.verify_checksums) return false;
        constexpr double submission = 2.5e-3;
        const double on_device = submission + double(checksummed) / 2e9;
        const double on_host = 1.25 * submission + double(checksummed) / 12e9;
        return checksummed > longest_on_device ||
               on_host * double(inputs_.outlook().input) / double(input) < on_device;
    }

    /// Whether an item goes through a stream, and not into a bundle.
    [[nodiscard]] bool is_long(const Input& input) const {
        if (input.failed) return false;
        return input.long_walk || !BundleSums().with(input, input.most_output).fits(largest_) ||
               hashes_sooner_on_host(input.longest_checksum, input.size);
    }

    /// A long item is read piece by piece, so staging it whole would be wasted. A file's headers are still
    /// unread here. It is taken to be what `zstd` writes: one checksum, over about three times its size.
    [[nodiscard]] bool is_too_long_to_stage(const Input& input) const {
        if (!inputs_.needs_staging(input)) return false;
        return is_long(input) ||
               (input.place == Place::file && hashes_sooner_on_host(3 * input.size, input.size));
    }

    /// The end of the items to stage next, which are meant to make one bundle. It is `next_` if that item is
    /// too long to stage.
    [[nodiscard]] std::size_t plan_staging() const {
        if (!inputs_.any_needs_staging()) return inputs_.count();
        // No staging overlaps the last bundle's upload, so less is staged at a time towards the end: five
        // eighths of the input that is left, but at least a sixth of the full amount.
        const u64 input_left = forecast_->input_ahead();
        const u64 most_input =
            on_cpu_ || !stands_alone_
                ? bundle_size_.content / 2
                : std::clamp(input_left * 5 / 8, bundle_size_.content / 12, bundle_size_.content / 2);
        // How much content files hold is not known yet, so they are limited to the input that is forecast to
        // fill a bundle.
        constexpr u64 sample = 1024;  // Enough input for the forecast to give its ratio in whole bytes.
        const u64 most_file_input =
            bundle_size_.content * sample / max(forecast_->content_of(sample), u64(1));
        std::size_t end = next_;
        u64 bytes = 0;
        for (u64 content = 0; end < inputs_.count() && !is_too_long_to_stage(inputs_[end]); ++end) {
            const Input& input = inputs_[end];
            if (!inputs_.needs_staging(input)) continue;
            content += input.allotment;
            const u64 most = input.place == Place::file ? min(most_input, most_file_input) : most_input;
            if (bytes != 0 && (bytes + input.size > most || content > bundle_size_.content ||
                               end - next_ >= bundle_size_.blocks()))
                break;
            bytes += input.size;
        }
        return end;
    }

    /// Stages the next items, or loads the next one as a long item. If `staged` is still empty afterwards,
    /// the caller tries again.
    Status stage_next(std::shared_ptr<const StagedItems>& staged) {
        const std::size_t end = plan_staging();
        if (end == next_) return load_next_as_long(nullptr);

        const bool is_only = next_ == 0 && end == inputs_.count();
        ZLANE_TRY(settle_until_free(is_only ? 0 : bundle_size_.input()));
        auto brought = inputs_.stage(next_, end, is_only ? 0 : bundle_size_.input());
        if (!brought)
            return retreat_after(brought.status(), is_only ? inputs_.outlook().input : bundle_size_.content);
        staged = std::move(*brought);
        return {};
    }

    /// The longest run of the staged items that can be one bundle. It is empty if the next item is long.
    [[nodiscard]] BundlePlan plan_bundle(const StagedItems& staged) const {
        BundlePlan plan{.first = next_, .end = next_};
        // A direct bundle needs to know where the content before it will end. That cannot be foreseen while a
        // bundle that is not direct is running.
        const BundlePlan* last = running_.empty() ? nullptr : &running_.back()->plan();
        plan.direct = output_.keeps_content() && output_.memory() == Memory::device &&
                      context_.load.shuffle == Shuffle::none && (!last || last->direct);
        plan.output_start = plan.output_end = last ? last->output_end : output_.end();

        // On a device with slots, a bundle also ends where its items' memory would need too many. It takes
        // these for itself: the scratch, the tables, the upload, the holding buffer, and two for
        // dictionaries.
        constexpr std::uint32_t own_slots = 6;
        detail::Listing listing(Access::backend(context_.device).traits, own_slots);
        for (; plan.end < staged.end; ++plan.end) {
            const Input& input = inputs_[plan.end];
            const u64 allotment = input.allotment;
            // The bundle stays direct only while all of its items are. One item of unknown size makes the
            // whole bundle not direct.
            const bool direct =
                plan.direct && (input.failed || goes_straight_to_its_place(input, plan.end, plan.output_end));
            const BundleSums totals = plan.totals.with(input, allotment);
            // `cpu` has no watchdog, and needs no memory for what it decodes in place.
            const bool unbounded =
                on_cpu_ && direct && totals.blocks <= MAX_BLOCKS && totals.items <= most_items_on_cpu;
            if (!unbounded && (is_long(input) || (plan.end != plan.first && !totals.fits(bundle_size_))))
                break;
            const Span source{input.start, input.place == Place::device && !input.failed ? input.size : 0};
            const Span target{direct ? output_.address(plan.end, plan.output_end) : 0,
                              direct ? allotment : 0};
            if (!listing.try_add({source, target})) break;
            plan.totals = totals;
            plan.outlook.add(input);
            plan.largest_bound = max(plan.largest_bound, input.most_output);
            if (inputs_.needs_staging(input)) {
                plan.staged_range = {min(plan.staged_range.start, u64(input.staged_at)),
                                     max(plan.staged_range.stop, input.staged_at + input.size)};
            }
            plan.direct = direct;
            plan.output_end = output_.end_after(plan.output_end, allotment);
        }
        if (plan.first != 0 || plan.end != inputs_.count()) plan.standard = bundle_size_;
        return plan;
    }

    /// Whether an item can be decoded straight to its place, after content that ends at `end`.
    [[nodiscard]] bool goes_straight_to_its_place(const Input& input, std::size_t item, u64 end) const {
        const u64 size = input.most_output;
        // A header can overstate the size. That is cheap while untouched room costs no memory, but a vector
        // fills its room, and so is grown only for a size that is plausible.
        const bool believed = !output_.fills_its_room() || size <= expected_ratio * input.size + (1 << 20);
        return input.sized && believed &&
               size <= min(output_.room(item, end), context_.load.max_output_bytes);
    }

    /// Starts the next bundle, or else does what has to come first and leaves the caller to try again.
    Status decode_next(const std::shared_ptr<const StagedItems>& staged) {
        const BundlePlan plan = plan_bundle(*staged);
        // The next item is long. But on `cpu` it may yet be decoded in place, once the running bundles have
        // settled and its place is known.
        if (plan.end == next_) return running_.empty() ? load_next_as_long(staged.get()) : settle_all();
        // The destination cannot move to more memory while bundles are writing to it.
        if (plan.direct && output_.must_move_for(plan.output_end) && !running_.empty()) return settle_all();

        auto bundle = std::make_unique<Bundle>(context_, plan, staged);
        ZLANE_TRY(settle_until_free(bundle->memory()));
        if (Status allocated = bundle->allocate(); !allocated) {
            bundle.reset();
            return retreat_after(allocated, plan.standard ? bundle_size_.content : plan.totals.content);
        }
        forecast_->leave_behind(plan.end - plan.first, plan.outlook);
        if (plan.direct) {
            forecast_->observe(plan.totals.input, plan.output_end - plan.output_start);
            ZLANE_TRY(output_.make_room(plan.output_end, output_.end(), forecast_->ahead()));
        }
        next_ = plan.end;
        held_bytes_ += bundle->memory();
        running_.push_back(std::move(bundle));
        running_.back()->start(has_better_to_do(plan, *staged));
        return {};
    }

    /// Whether this thread should leave a bundle's submission to a driver: so that it can get on with the
    /// next bundle, or keep asking whether to stop. Otherwise waking a driver would only add a delay.
    [[nodiscard]] bool has_better_to_do(const BundlePlan& plan, const StagedItems& staged) const {
        constexpr u64 decoded_in_a_moment = 32 << 20;
        constexpr u64 described_in_a_moment = 16384;  // Items.
        if (plan.end != inputs_.count())
            return on_cpu_ || staged.staging.size() != 0 || plan.totals.items > described_in_a_moment;
        return on_cpu_ && context_.controls.should_stop && plan.totals.content > decoded_in_a_moment;
    }

    /// `staged` is given if the item has been staged, which spares a file from being read twice.
    Status load_next_as_long(const StagedItems* staged) {
        ZLANE_TRY(settle_all());
        const Input& input = inputs_[next_];
        std::optional<Bytes> in_memory;
        if (input.place == Place::host) in_memory = {&object_at<const char>(input.start), input.size};
        if (input.place == Place::file && staged)
            in_memory = {static_cast<const char*>(staged->staging.data()) + input.staged_at, input.size};
        Outlook outlook;
        outlook.add(input);
        forecast_->leave_behind(1, outlook);
        return load_long_item(context_, *forecast_, next_++, in_memory, largest_);
    }

    /// Settles the bundles that are decoded already, and as many more as it takes to make way for one that
    /// needs `bytes` of the budget.
    Status settle_until_free(u64 bytes) {
        // Two bundles keep every core busy, and a GPU runs no more than eight side by side.
        const std::size_t most_running = on_cpu_ ? 2 : 8;
        while (!running_.empty() && (held_bytes_ + bytes > budget_ || running_.size() >= most_running ||
                                     running_.front()->is_decoded()))
            ZLANE_TRY(settle_oldest());
        return {};
    }

    Status settle_oldest() {
        Bundle& bundle = *running_.front();
        const BundlePlan& plan = bundle.plan();
        const u64 before = output_.end();
        const u64 running_input = input_running() - plan.totals.input;
        ZLANE_TRY(bundle.settle(forecast_->ahead() + forecast_->content_of(running_input)));
        if (!plan.direct) forecast_->observe(plan.totals.input, output_.end() - before);
        context_.controls.input_bytes += plan.outlook.input;
        held_bytes_ -= bundle.memory();
        running_.pop_front();
        return {};
    }

    [[nodiscard]] u64 input_running() const {
        u64 bytes = 0;
        for (const auto& bundle : running_) bytes += bundle->plan().totals.input;
        return bytes;
    }

    Status settle_all() {
        while (!running_.empty()) ZLANE_TRY(settle_oldest());
        return {};
    }

    /// Answers a failure to allocate for work on `content` bytes: first by running fewer bundles at a time,
    /// and then by making them smaller. Success means that the step is worth another try.
    Status retreat_after(const Status& failure, u64 content) {
        if (failure.code() != Code::out_of_memory) return failure;
        if (!running_.empty()) {
            budget_ = held_bytes_;
            return settle_all();
        }
        if (min(content, largest_.content) <= least_worth_shrinking) return failure;
        bundle_size_ = largest_ = SubmissionSize{min(content, largest_.content)}.halved();
        return {};
    }

    Context context_;
    Inputs& inputs_;
    Output& output_;
    const bool on_cpu_;
    const bool stands_alone_;
    u64 budget_;
    // Neither of these limits a direct bundle on `cpu`, which needs no memory for its content.
    SubmissionSize largest_;      ///< An item that exceeds this is long.
    SubmissionSize bundle_size_;  ///< The limit on a bundle of more than one item.
    std::optional<Forecast> forecast_;

    std::size_t next_ = 0;  ///< The first item that is in no bundle yet.
    u64 held_bytes_ = 0;    ///< What the running bundles hold of the budget.
    /// The oldest is first. It is the last member, so that the bundles end before what they use does.
    std::deque<std::unique_ptr<Bundle>> running_;
};

}  // namespace

bool Controls::stops() {
    if (should_stop && !cancelled && std::chrono::steady_clock::now() >= last_asked + asking_interval) {
        if (should_stop()) cancelled = true;  // Another thread may have cancelled it meanwhile.
        last_asked = std::chrono::steady_clock::now();
    }
    return cancelled;
}

Result<Budget> Budget::of(const Device& device, const LoaderOptions& options) {
    const detail::Backend& backend = Access::backend(device);
    ZLANE_TRY(backend.require_waves("decode"));
    constexpr u64 gib = 1 << 30;
    // A GPU with 4 GiB or more keeps this much in its pool, so that a second load allocates nothing.
    const u64 usual =
        backend.is_gpu() ? std::clamp(backend.info.memory_bytes / 10, gib / 2, 8 * gib) : 2 * gib;
    const u64 bytes = options.memory_budget != 0 ? options.memory_budget : usual;
    // A long item's stream has several submissions of this size at once, so that is what must fit.
    const auto largest = fit_to_budget(device, largest_submission(device), Memory::device, bytes, "a loader");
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
