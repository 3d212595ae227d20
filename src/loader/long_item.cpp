#include "loader/long_item.hpp"

#include <bit>

#include "loader/deliver.hpp"
#include "loader/feeder.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane::loading {
namespace {

using namespace dialect;

/// Nothing overlaps the first piece, so it is of a moderate size. A GPU then takes the largest ones, since
/// the pieces of a frame are decoded one after another and each costs a fixed time. A CPU prefers what fits
/// its cache.
StreamSizes sizes_for(const Device& device, const Input& input, SubmissionSize largest) {
    const u64 moderate = min(stream_piece_size(device).content, largest.content);
    constexpr u64 ample_ratio = 6;  // Content over input, so that one piece takes most items whole.
    const u64 likely = std::bit_ceil(max(ample_ratio * input.size, SubmissionSize::smallest));
    const u64 most = detail::Access::backend(device).is_gpu() ? largest.content : moderate;
    const u64 first = min(likely, moderate);
    // Pieces of two sizes cannot reuse each other's memory, which is worth it only if they differ by much.
    return {.first = {4 * first > most ? most : first},
            .largest = {most},
            .input_bytes = detail::Pool::rounded(input.size)};
}

/// How much more content the item is likely to have.
u64 content_ahead(const Input& input, const Stream::Progress& progress, const Forecast& forecast) {
    if (input.sized) return input.most_output - min(input.most_output, progress.content);
    const u64 input_ahead = input.size - progress.input;
    if (input_ahead <= CHECKSUM_BYTES) return 0;
    // The blocks that a survey has counted are taken to be as full as those so far, if that is nearly full.
    if (input.most_output > progress.bound && progress.content >= progress.bound - progress.bound / 4)
        return input.most_output - progress.bound;
    // A frame's header is believed if what is left of the input could well be the rest of that frame: if it
    // states from a third of the forecast to a good deal more.
    const u64 guess = forecast.content_of(input_ahead);
    const bool believed = progress.stated_ahead >= guess / 3 &&
                          progress.stated_ahead <= 4 * guess + expected_ratio * input_ahead;
    return believed ? progress.stated_ahead : guess;
}

/// A long item, and what it is decoded with.
struct LongItem {
    Context& context;
    Forecast& forecast;
    std::size_t item;
    std::optional<Bytes> in_memory;
    SubmissionSize largest;
    u64 room;  ///< What the load's destination has left for it.

    /// Decodes it and places it as the item at `index` of an output. Unless it `is_last` there, an output
    /// that grows makes room for the load's other items too.
    Status stream_into(Output& output, std::size_t index, bool is_last);
};

Status LongItem::stream_into(Output& output, std::size_t index, bool is_last) {
    const Input& input = context.inputs[item];
    const StreamSizes sizes = sizes_for(context.device, input, largest);
    Stream stream(context.device,
                  {.output = Memory::device,
                   .max_window_bytes = context.load.max_window_bytes,
                   .max_output_bytes = min(room, context.load.max_output_bytes),
                   .verify_checksums = context.load.verify_checksums,
                   .dictionaries = context.load.dictionaries},
                  sizes);
    Feeder feeder(context.device, context.inputs, item, in_memory, sizes.first.content / 2);

    u64 counted = 0;  // How much of the item's input the load's progress includes.
    while (!stream.done() && !context.controls.stops()) {
        ZLANE_TRY(feeder.feed(stream));
        if (input.failed) break;
        const Stream::Progress before = stream.progress();
        const auto chunk = stream.read();
        if (const Status& failure = chunk.status(); !chunk) {
            if (detail::is_about_the_call(failure)) return failure;
            context.inputs.fail(item, failure.code() == Code::output_too_small
                                          ? context.inputs.too_large(stream.least_content(), room)
                                          : LoadFailure{.cause = failure});
            break;
        }
        if (chunk->size() == 0) continue;

        const Stream::Progress& now = stream.progress();
        context.controls.input_bytes += now.input - std::exchange(counted, now.input);
        context.controls.content_bytes += chunk->size();
        if (!output.keeps_content()) continue;
        forecast.observe(now.input - before.input, chunk->size());
        ZLANE_TRY(output.make_room(output.end_after(output.end(), now.content),
                                   output.end_after(output.end(), before.content),
                                   content_ahead(input, now, forecast) + (is_last ? 0 : forecast.ahead())));
        const detail::Move move{output.address(index, output.end()) + before.content, chunk->span.address,
                                chunk->size()};
        ZLANE_TRY(deliver(context.device, chunk->span, {&move, 1}, output.memory()));
    }
    context.controls.input_bytes += input.size - counted;
    output.place(input.failed ? 0 : stream.progress().content);
    return {};
}

}  // namespace

Status load_long_item(Context& context, Forecast& forecast, std::size_t item, std::optional<Bytes> in_memory,
                      SubmissionSize largest) {
    Output& output = context.output;
    LongItem long_item{context, forecast, item, in_memory, largest, output.room(item, output.end())};
    if (context.load.shuffle == Shuffle::none || !output.keeps_content())
        return long_item.stream_into(output, item, false);

    // Every element has a byte near the content's end, so nothing can be unshuffled until all of it is there.
    const Load alone{.max_output_bytes = context.load.max_output_bytes};
    Output shuffled(context.device, alone, 1);
    ZLANE_TRY(long_item.stream_into(shuffled, 0, true));
    if (context.controls.cancelled) return {};
    ZLANE_TRY(
        output.make_room(output.end_after(output.end(), shuffled.end()), output.end(), forecast.ahead()));
    const detail::Move move{output.address(item, output.end()), shuffled.address(0, 0), shuffled.end()};
    output.place(move.size);
    return deliver_unshuffled(context.device, context.load, {&move, 1}, output.memory());
}

}  // namespace zlane::loading
