#include "arrays/pass.hpp"

#include <cstring>

#include "loader/deliver.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::arrays {

Pass::~Pass() {
    controls_.cancelled = true;
    if (outcome_.valid()) outcome_.wait();
}

std::vector<Recipe> Pass::read_recipes() {
    std::vector<Recipe> recipes(chunks_.size());
    const auto* gathered = static_cast<const std::uint8_t*>(gathered_.data());
    // Chunks of plain Zstandard have no headers to read here, and are not worth a thread.
    const std::vector<Filter>& filters = reading_.format.filters;
    const bool is_plain = filters.empty() || filters.back().kind == Filter::Kind::zstd;
    const auto read_one = [&](std::uint64_t index) {
        Located& chunk = chunks_[index];
        if (!chunk.has_content()) return;
        auto recipe = read_recipe(reading_.format, {gathered + chunk.gathered_at, chunk.size},
                                  reading_.read.chunks[chunk.listed].skipped_filters);
        if (!recipe) return chunk.fail({.cause = recipe.status()});
        recipes[index] = *std::move(recipe);
    };
    const auto helpers = unsigned(is_plain ? 0 : gathered_.size() / detail::copy_task_bytes);
    detail::Access::state(reading_.device).copiers.for_each(chunks_.size(), read_one, helpers);
    return recipes;
}

/// Gives each chunk its memory, and adds it to the steps. It needs room for one copy of its content unless it
/// is decoded in place, and for another if it has shuffles to undo. The steps' inputs are offsets in
/// `gathered_`, since the loader takes them as ranges of that.
Status Pass::plan(const std::vector<Recipe>& recipes) {
    const std::uint64_t stride = detail::round_up(reading_.format.content_bytes, 16);
    std::uint64_t copies = 0;
    Placement placement;
    content_.resize(chunks_.size());
    for (std::size_t index = 0; index < chunks_.size(); ++index) {
        if (!chunks_[index].has_content()) continue;
        reading_.grid.find(reading_.read.chunks[chunks_[index].listed].place, placement);
        if (placement.in_place) content_[index] = reading_.read.destination.address + placement.target;
        copies += (placement.in_place ? 0U : 1U) + (recipes[index].layers.empty() ? 0U : 1U);
    }
    if (copies != 0) {
        auto taken = reading_.device.allocate_pooled(copies * stride);
        ZLANE_TRY(taken);
        intermediate_ = std::move(*taken);
    }

    Address unused = intermediate_.address();
    const auto take_room = [&] { return std::exchange(unused, unused + stride); };
    for (std::size_t index = 0; index < chunks_.size(); ++index) {
        if (!chunks_[index].has_content()) continue;
        if (content_[index] == 0) content_[index] = take_room();
        const Address spare = recipes[index].layers.empty() ? 0 : take_room();
        steps_.add_chunk(index, recipes[index], chunks_[index].gathered_at, content_[index], spare);
    }
    return {};
}

/// The loader uploads and decodes the frames. A kernel fetches the uncompressed parts over the bus itself.
Status Pass::decode() {
    std::vector<detail::Move> uncompressed = steps_.uncompressed();
    for (detail::Move& move : uncompressed) move.from += gathered_.address();
    ZLANE_TRY(loading::deliver(reading_.device, gathered_, uncompressed, Memory::device));

    const std::vector<Item>& frames = steps_.frames();
    if (frames.empty()) return {};
    Load load{.sources = {Source::host({gathered_.data(), gathered_.size()})}};
    load.ranges.emplace().reserve(frames.size());
    load.destinations.reserve(frames.size());
    load.max_output_bytes = reading_.format.content_bytes;
    for (const Item& frame : frames) {
        load.ranges->push_back({frame.input, frame.input + frame.input_size});
        load.destinations.push_back(Destination::device({frame.output, frame.output_capacity}));
    }
    const auto loaded = loading::run_job(reading_.device, reading_.budget, load, controls_);
    ZLANE_TRY(loaded);

    auto failed = loaded->failures.begin();
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        const LoadFailure* failure =
            failed != loaded->failures.end() && failed->item == frame ? &*failed++ : nullptr;
        const auto verdict = failure ? steps_.judge(frame, failure->cause, failure->least_content)
                                     : steps_.judge(frame, {}, loaded->sizes[frame]);
        if (verdict) chunks_[verdict->item].fail(*verdict);
    }
    return {};
}

/// A box whose source is 0 takes the fill value. A chunk that was decoded in place needs none.
void Pass::add_boxes() {
    const ArrayRead& read = reading_.read;
    steps_.set_elements({.dimensions = std::uint32_t(read.chunk_shape.size()),
                         .element_bytes = read.element_bytes,
                         .swap_bytes = read.swap_bytes});
    Placement placement;
    for (std::size_t index = 0; index < chunks_.size(); ++index) {
        reading_.grid.find(read.chunks[chunks_[index].listed].place, placement);
        const bool fills = !chunks_[index].has_content();
        if (placement.in_place && !fills) continue;
        steps_.add_box(
            {fills ? 0 : content_[index] + placement.source, read.destination.address + placement.target},
            placement.axes);
    }
}

/// Every thread of a kernel reads the tables, so they are copied to the device first.
Status Pass::unshuffle_and_place() {
    const Device& device = reading_.device;
    const std::vector<std::uint8_t> tables = steps_.tables(reading_.read.fill);
    if (tables.empty()) return {};
    const auto pinned = device.allocate_pooled(tables.size(), Memory::host);
    ZLANE_TRY(pinned);
    const auto on_device = device.allocate_pooled(tables.size());
    ZLANE_TRY(on_device);
    std::memcpy(pinned->data(), tables.data(), tables.size());
    auto commands = detail::one_time_commands(device);
    ZLANE_TRY(commands);
    ZLANE_TRY(commands->copy(*on_device, *pinned));
    ZLANE_TRY(steps_.record(*commands, *on_device));
    return commands->run();
}

Status Pass::run(std::function<bool()> should_stop) {
    controls_.should_stop = std::move(should_stop);
    return detail::within_memory([&]() -> Status {
        ZLANE_TRY(plan(read_recipes()));
        ZLANE_TRY(decode());
        add_boxes();
        return unshuffle_and_place();
    });
}

void Pass::start() {
    const auto task = std::make_shared<std::packaged_task<Status()>>([this] { return run(); });
    const std::function<void()> run_task = [task] { (*task)(); };
    outcome_ = task->get_future();
    detail::Access::state(reading_.device).planners.post(run_task);
}

}  // namespace zlane::arrays
