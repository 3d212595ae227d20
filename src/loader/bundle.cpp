#include "loader/bundle.hpp"

#include <algorithm>

#include "loader/deliver.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"
#include "zstd/dictionary.hpp"
#include "zstd/request.hpp"

namespace zlane::loading {

using namespace dialect;
using detail::Access;

constexpr u64 table_bytes_per_item = sizeof(Item) + sizeof(ItemResult);

// Vulkan's fast copy needs addresses that are multiples of 16, so the upload starts at one.
Bundle::Bundle(Context& context, const BundlePlan& plan, std::shared_ptr<const StagedItems> staged)
    : context_(context),
      plan_(plan),
      staged_(std::move(staged)),
      staged_start_(min(plan.staged_range.start, plan.staged_range.stop) / 16 * 16),
      sizes_(measure_buffers()) {}

Bundle::~Bundle() {
    if (decoded_.valid()) decoded_.wait();
}

Bundle::Sizes Bundle::measure_buffers() const {
    const Device& device = context_.device;
    const bool copies = !Access::backend(device).traits.host_addresses;
    Sizes sizes{.upload = copies ? plan_.staged_range.stop - staged_start_ : 0,
                .tables = count() * table_bytes_per_item,
                .scratch = *decode_scratch_bytes(device, plan_.totals.limits()),
                // Any one item has to fit the holding buffer, whatever its size.
                .holding = plan_.direct ? 0
                                        : max(plan_.totals.content,
                                              min(plan_.largest_bound, context_.load.max_output_bytes))};
    if (const auto& standard = plan_.standard) {
        if (sizes.upload != 0) sizes.upload = max(sizes.upload, standard->input());
        if (!plan_.direct) sizes.holding = max(sizes.holding, standard->content);
        sizes.tables = max(sizes.tables, standard->blocks() * table_bytes_per_item);
        sizes.scratch = max(sizes.scratch, standard->scratch(device));
    }
    sizes.tables = detail::round_up(sizes.tables, 256);
    if (copies) sizes.scratch += sizes.tables;
    return sizes;
}

std::uint64_t Bundle::memory() const {
    const u64 bytes =
        staged_->staging.size() + sizes_.upload + sizes_.tables + sizes_.scratch + sizes_.holding;
    return bytes + bytes / 8;  // The pool rounds sizes up.
}

Status Bundle::allocate() {
    using Need = std::tuple<Buffer*, u64, Memory>;
    for (const auto& [buffer, bytes, memory] :
         {Need{&uploaded_, sizes_.upload, Memory::device}, Need{&tables_, sizes_.tables, Memory::host},
          Need{&scratch_, sizes_.scratch, Memory::device}, Need{&holding_, sizes_.holding, Memory::device}}) {
        if (bytes == 0) continue;
        auto taken = context_.device.allocate_pooled(bytes, memory);
        ZLANE_TRY(taken);
        *buffer = std::move(*taken);
    }
    return {};
}

/// Fills in the decoder's table of items. One that has failed already is described as empty.
void Bundle::describe_items() {
    const Address staging = sizes_.upload != 0 ? uploaded_.address() - staged_start_ : staged_->bytes.address;
    u64 end = plan_.direct ? plan_.output_start : 0;
    for (std::size_t index = 0; index < count(); ++index) {
        const Input& item = input(index);
        const u64 allotment = item.allotment;
        items()[index] = {
            .input = context_.inputs.needs_staging(item) ? staging + item.staged_at : item.start,
            .input_size = item.failed ? 0 : item.size,
            .output =
                plan_.direct ? context_.output.address(plan_.first + index, end) : holding_.address() + end,
            .output_capacity = allotment};
        end = plan_.direct ? context_.output.end_after(end, allotment) : end + allotment;
    }
}

/// Submits `totals.items` items, from the one at index `first` in the bundle.
Status Bundle::submit(std::size_t first, const BundleSums& totals, bool with_upload) {
    const Device& device = context_.device;
    const bool copies = !Access::backend(device).traits.host_addresses;
    const auto items_in = [&](Span tables) {
        return tables.subspan(first * sizeof(Item), totals.items * sizeof(Item));
    };
    const auto results_in = [&](Span tables) {
        return tables.subspan(count() * sizeof(Item) + first * sizeof(ItemResult),
                              totals.items * sizeof(ItemResult));
    };
    const Span tables = copies ? scratch_ : tables_;
    Span scratch = scratch_.span().subspan(copies ? sizes_.tables : 0);

    // Decoding again can make more content than the first submission did, and so need more scratch.
    if (const u64 needed = *decode_scratch_bytes(device, totals.limits()); needed > scratch.size) {
        larger_scratch_ = Buffer();
        auto larger = device.allocate_pooled(needed);
        ZLANE_TRY(larger);
        scratch = larger_scratch_ = std::move(*larger);
    }

    auto commands = detail::one_time_commands(device);
    ZLANE_TRY(commands);
    if (with_upload && sizes_.upload != 0)
        ZLANE_TRY(commands->copy(
            uploaded_, staged_->bytes.subspan(staged_start_, plan_.staged_range.stop - staged_start_)));
    if (copies) ZLANE_TRY(commands->copy(items_in(tables), items_in(tables_)));
    const Extents extents =
        zstd::extents_of(Access::backend(device), {items() + first, std::size_t(totals.items)});
    const zstd::Request request{
        .batch = {items_in(tables).address, results_in(tables).address, totals.items, &extents},
        .capacity = *zstd::capacity_of(totals.limits()),
        .scratch = scratch,
        .verify_checksums = context_.load.verify_checksums,
        .presets = *zstd::DictionarySet::presets_on(Access::backend(device), context_.load.dictionaries),
        .histories = {zstd::DictionarySet::contents_of(context_.load.dictionaries)},
        .cancelled = &context_.controls.cancelled};
    ZLANE_TRY(zstd::record(Access::recording(*commands), request));
    if (copies) ZLANE_TRY(commands->copy(results_in(tables_), results_in(tables)));
    return commands_.emplace(std::move(*commands)).submit();
}

void Bundle::start(bool better_to_do) {
    const auto submit_all = [this] {
        describe_items();
        return submit(0, plan_.totals, true);
    };
    const auto wait = [this](const Status& submitted) { return submitted ? commands_->wait() : submitted; };
    if (!better_to_do) {
        // This submits now. Only the wait is deferred, until `settle` asks for the outcome.
        decoded_ = std::async(std::launch::deferred, wait, submit_all());
        return;
    }
    const auto task = std::make_shared<std::packaged_task<Status()>>([=] { return wait(submit_all()); });
    const std::function<void()> run = [task] { (*task)(); };
    decoded_ = task->get_future();
    Access::state(context_.device).drivers.post(run);
}

bool Bundle::is_decoded() const {
    return decoded_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

/// Whether an item's allotment was too small for content that may yet be wanted.
bool Bundle::overflowed(std::size_t index) const {
    const ItemResult& result = results()[index];
    return !plan_.direct && !input(index).failed && result.status == Code::output_too_small &&
           result.size <= min(input(index).most_output, context_.load.max_output_bytes);
}

/// How much content an item adds to an output that ends at `end`. If it fails, this records that and gives 0.
std::uint64_t Bundle::judge(std::size_t index, std::uint64_t end) {
    if (input(index).failed) return 0;
    const std::size_t item = plan_.first + index;
    const ItemResult& result = results()[index];
    const u64 room = context_.output.room(item, end);
    if (result.status == Code::ok && result.size <= room) return result.size;
    fail(item, result, room);
    return 0;
}

/// The item's room and its scratch were sized from its headers. So if it lacked either, and was within the
/// caller's limits, its bytes are no longer those that were surveyed.
void Bundle::fail(std::size_t item, const ItemResult& result, std::uint64_t room) {
    const bool has_size = result.status == Code::ok || result.status == Code::output_too_small;
    if (has_size && result.size > min(room, context_.load.max_output_bytes)) {
        context_.inputs.fail(item, context_.inputs.too_large(result.size, room));
    } else if (has_size || result.status == Code::scratch_too_small) {
        context_.inputs.fail(item,
                             {.cause = {Code::corrupt, "the input changed while it was being decoded"}});
    } else {
        context_.inputs.fail(item, {.cause = to_status(result)});
    }
}

/// Places the items from `first` on, and returns where it stopped: at `end`, or at an item that overflowed.
/// It judges them all first, so that the destination grows only once, and then moves their content.
Result<std::size_t> Bundle::place_from(std::size_t first, std::size_t end, std::uint64_t expected) {
    Output& output = context_.output;
    u64 content_end = output.end();
    std::size_t stop = first;
    for (; stop < end; ++stop) {
        if (overflowed(stop) && results()[stop].size <= output.room(plan_.first + stop, content_end)) break;
        content_end = output.end_after(content_end, judge(stop, content_end));
    }
    for (std::size_t later = stop; later < count(); ++later) expected += results()[later].size;
    ZLANE_TRY(output.make_room(content_end, output.end(), expected));

    const bool unshuffles = context_.load.shuffle != Shuffle::none;
    std::vector<detail::Move> moves;
    u64 content = 0;
    for (std::size_t index = first; index < stop; ++index) {
        const detail::Move move{output.address(plan_.first + index, output.end()), items()[index].output,
                                input(index).failed ? 0 : results()[index].size};
        if (unshuffles) {
            moves.push_back(move);
        } else if (!plan_.direct || move.to != move.from) {
            detail::append_move(moves, move);
        }
        output.place(move.size);
        content += move.size;
    }
    context_.controls.content_bytes += content;
    if (!output.keeps_content()) return stop;
    // This bundle's submission has ended, so its scratch is spare.
    ZLANE_TRY(unshuffles
                  ? deliver_unshuffled(context_.device, context_.load, moves, output.memory(), scratch_)
              : plan_.direct ? close_gaps(context_.device, moves, scratch_)
                             : deliver(context_.device, holding_, moves, output.memory(), scratch_));
    return stop;
}

/// Decodes as many items from `first` on as the holding buffer takes, and returns their end. The first
/// submission has found every size, so this time each item gets just the room that it needs.
Result<std::size_t> Bundle::decode_again(std::size_t first) {
    BundleSums totals;
    std::size_t end = first;
    for (; end < count(); ++end) {
        const bool sound = results()[end].status == Code::ok || overflowed(end);
        const u64 allotment = sound ? results()[end].size : items()[end].output_capacity;
        if (totals.content + allotment > holding_.size()) break;
        items()[end].output = holding_.address() + totals.content;
        items()[end].output_capacity = allotment;
        totals = totals.with(input(end), allotment);
    }
    ZLANE_TRY(submit(first, totals, false));
    ZLANE_TRY(commands_->wait());
    return end;
}

Status Bundle::settle(std::uint64_t expected) {
    while (decoded_.wait_for(asking_interval) == std::future_status::timeout) context_.controls.stops();
    ZLANE_TRY(decoded_.get());
    // The items from `next` to `end` have content from the latest submission. Any beyond have only their
    // sizes, from the first. After a cancellation the results mean nothing, and the load is about to say so.
    for (std::size_t next = 0, end = count(); !context_.controls.stops();) {
        const auto stop = place_from(next, end, expected);
        ZLANE_TRY(stop);
        if (*stop == count()) break;
        next = *stop;
        const auto decoded = decode_again(next);
        ZLANE_TRY(decoded);
        end = *decoded;
    }
    return {};
}

}  // namespace zlane::loading
