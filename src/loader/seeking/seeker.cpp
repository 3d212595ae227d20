#include "loader/seeking/seeker.hpp"

#include <cstring>

#include "runtime/try.hpp"

namespace zlane::seeking {
namespace {

std::size_t copy_out(Excerpt content, WritableBytes to) {
    const std::size_t bytes = std::min<std::uint64_t>(content.size(), to.size);
    if (bytes != 0) std::memcpy(to.data, content.data, bytes);
    return bytes;
}

}  // namespace

Seeker::Seeker(Setting setting, Loader loader, loading::StreamSizes stream_sizes)
    : setting_(std::move(setting)),
      stream_sizes_(stream_sizes),
      loader_(setting_, std::move(loader)),
      audit_(setting_),
      cache_(setting_.device, setting_.shares.cache),
      head_is_measured_(setting_.table.start().input == 0),
      frame_starts_{{0, 0}} {}

Result<std::size_t> Seeker::read_some(std::uint64_t position, WritableBytes to, std::size_t needed) {
    if (to.size == 0) return to.size;
    if (position != streak_.stop) streak_.start = position;
    auto count = fetch(position, to, std::clamp<std::size_t>(needed, 1, to.size));
    streak_.stop = position + (count ? *count : 0);
    return count;
}

Result<std::uint64_t> Seeker::reach(std::uint64_t position) {
    if (position > head_seen_ && !head_is_measured_) ZLANE_TRY(pass_through_head(position - 1));
    if (position <= head_seen_) return position;
    ZLANE_TRY(locate(position));
    return std::min(position, setting_.table.end().content);
}

Excerpt Seeker::at_hand(std::uint64_t position) {
    const Excerpt held = passage_ ? passage_->chunk().from(position) : Excerpt();
    return held.size() != 0 ? held : cache_.find(position);
}

/// Gives content from `position` on, by the cheapest way that applies: from what is at hand, by loading whole
/// frames straight into `to`, by loading them into the cache, or by a passage.
Result<std::size_t> Seeker::fetch(std::uint64_t position, WritableBytes to, std::size_t needed) {
    if (may_be_in_head(position)) {
        if (at_hand(position).size() == 0) ZLANE_TRY(pass_through_head(position));
        if (may_be_in_head(position)) return copy_out(at_hand(position), to);
    }
    // The audit comes before the look in the cache, which may have a frame whose place is in doubt.
    const auto frame = locate(position);
    ZLANE_TRY(frame);
    if (*frame == setting_.table.size()) return std::size_t{0};
    if (const Excerpt held = at_hand(position); held.size() != 0) return copy_out(held, to);

    // A load has a fixed cost, so a caller that reads straight on is given ever larger ones.
    const std::uint64_t most_ahead = std::min(stream_sizes_.largest.content, setting_.shares.cache / 2);
    const std::uint64_t ahead = std::min((position - streak_.start) / 2, most_ahead);
    const SeekTable& table = setting_.table;
    const std::uint64_t end = position + std::min<std::uint64_t>(needed, table.end().content - position);
    const Claim claim = table[*frame];
    constexpr std::uint64_t worth_a_load = 1 << 20;
    const bool direct = position == claim.start.content && claim.end.content <= end &&
                        end - position >= std::max(ahead, worth_a_load) && loader_.takes(claim);
    if (direct) {
        const auto loaded = load(whole_frames(*frame, end), static_cast<std::uint8_t*>(to.data));
        ZLANE_TRY(loaded);
        if (*loaded >= most_ahead) streak_.start = position + *loaded;  // Its own reads are large enough.
        if (*loaded != 0) return std::size_t(*loaded);
    } else if (fits_cache(*frame)) {
        const std::uint64_t last_end =
            end - position < worth_a_load ? table[table.find(end - 1)].end.content : 0;
        const auto loaded = load_into_cache(*frame, std::max(last_end, position + ahead));
        ZLANE_TRY(loaded);
        if (*loaded) return copy_out(cache_.find(position), to);
    }
    // If a load was tried above, the frame has failed in it. A passage to its end says just what is wrong.
    if (direct || fits_cache(*frame)) ZLANE_TRY(pass_through_frame(*frame, UINT64_MAX));
    ZLANE_TRY(pass_through_frame(*frame, position));
    return copy_out(at_hand(position), to);
}

/// The table's frame that has this byte, once the sizes that put it there have been checked.
Result<std::size_t> Seeker::locate(std::uint64_t position) {
    const SeekTable& table = setting_.table;
    if (std::min(position, table.end().content) > setting_.options.max_output_bytes)
        return setting_.past_the_cap();
    // A frame's last content can come a chunk ahead of the verdict on it.
    if (passage_ && passage_frame_ != head && !passage_->done() && position == passage_->chunk().end &&
        position == table[passage_frame_].end.content)
        ZLANE_TRY(pass_through_frame(passage_frame_, UINT64_MAX));

    const std::size_t frame = table.find(position);
    ZLANE_TRY(audit_.check_before(frame, [this, frame](const std::vector<std::size_t>& witnesses) {
        return confirm_sizes(witnesses, frame);
    }));
    return frame;
}

bool Seeker::fits_cache(std::size_t frame) const {
    const Claim claim = setting_.table[frame];
    return claim.content_bytes() <= setting_.shares.cache / 2 && loader_.takes(claim);
}

/// `first`, and the frames after it that can share its load and that end by this position.
std::vector<std::size_t> Seeker::whole_frames(std::size_t first, std::uint64_t end) const {
    const SeekTable& table = setting_.table;
    const std::size_t most = setting_.shares.input / 64;
    std::vector<std::size_t> frames{first};
    for (std::size_t next = first + 1; next < table.size() && frames.size() < most; ++next) {
        const Claim claim = table[next];
        if (claim.start.content >= end || claim.end.content > end || !loader_.takes(claim)) break;
        frames.push_back(next);
    }
    return frames;
}

/// Loads consecutive frames, and returns how much good content `room` then starts with.
Result<std::uint64_t> Seeker::load(const std::vector<std::size_t>& frames, std::uint8_t* room) {
    end_passage();
    const auto good = loader_.load(frames, room);
    ZLANE_TRY(good);
    if (*good == 0) return std::uint64_t{0};
    audit_.note_decoded(frames[0], frames[0] + *good);
    return setting_.table[frames[*good - 1]].end.content - setting_.table[frames[0]].start.content;
}

/// The frame `first`, and those after it up to about this position. False if the first one fails.
Result<bool> Seeker::load_into_cache(std::size_t first, std::uint64_t end) {
    end_passage();
    const std::uint64_t start = setting_.table[first].start.content;
    const auto frames =
        whole_frames(first, std::min({end, start + setting_.shares.cache / 2, cache_.next_after(start)}));
    const std::uint64_t bytes = setting_.table[frames.back()].end.content - start;
    auto memory = cache_.make_way(bytes);
    const auto loaded = load(frames, memory.get());
    ZLANE_TRY(loaded);
    cache_.add(start, start + *loaded, std::move(memory), bytes);
    return *loaded != 0;
}

/// Decodes an audit's witnesses. Only the content of `target` is kept, if it fits the cache.
Status Seeker::confirm_sizes(std::vector<std::size_t> frames, std::size_t target) {
    if (!frames.empty() && frames.back() == target && fits_cache(target)) {
        const auto loaded = load_into_cache(target, 0);
        ZLANE_TRY(loaded);
        if (*loaded) frames.pop_back();
    }
    const auto loadable = [&](std::size_t frame) { return loader_.takes(setting_.table[frame]); };
    for (std::span<const std::size_t> rest = frames; !rest.empty();) {
        if (const auto run = std::size_t(std::ranges::find_if_not(rest, loadable) - rest.begin()); run != 0) {
            end_passage();
            const auto good = loader_.load(rest.first(run), nullptr);
            ZLANE_TRY(good);
            rest = rest.subspan(*good);
            if (*good == run) continue;
        }
        ZLANE_TRY(pass_through_frame(rest.front(), UINT64_MAX));
        rest = rest.subspan(1);
    }
    return {};
}

/// Afterwards the passage's chunk has this byte, or else the head has been measured and does not.
Status Seeker::pass_through_head(std::uint64_t position) {
    const auto [content, input] = *std::prev(frame_starts_.upper_bound(position));
    const bool goes_on = passage_ && passage_frame_ == head && !passage_->broke_down() &&
                         passage_->chunk().start <= position && content <= passage_->chunk().end;
    if (!goes_on) {
        if (passage_ && !setting_.input.size())
            return {Code::invalid_argument,
                    "the input can be read only once, and has gone past that content"};
        end_passage();
        passage_frame_ = head;
        passage_.emplace(setting_, stream_sizes_, Place{input, content});
    }
    ZLANE_TRY(advance_to(position));
    if (passage_->done() && !std::exchange(head_is_measured_, true))
        setting_.table.put_behind(passage_->chunk().end);
    return {};
}

/// Afterwards the passage's chunk has this byte, or else the frame has borne out its claim to the end.
Status Seeker::pass_through_frame(std::size_t frame, std::uint64_t position) {
    if (!passage_ || passage_frame_ != frame || passage_->broke_down() ||
        passage_->chunk().start > position) {
        end_passage();
        passage_frame_ = frame;
        passage_.emplace(setting_, stream_sizes_, setting_.table[frame]);
    }
    Status advanced = advance_to(position);
    if (passage_->refutes_size()) audit_.refute(frame, passage_->verdict());
    ZLANE_TRY(advanced);
    if (passage_->done()) audit_.note_decoded(frame, frame + 1);
    return {};
}

Status Seeker::advance_to(std::uint64_t position) {
    while (passage_->chunk().end <= position && !passage_->done()) {
        keep_around(position);
        ZLANE_TRY(passage_->advance());
        if (passage_frame_ != head) continue;
        head_seen_ = std::max(head_seen_, passage_->chunk().end);
        const Place frame_end = passage_->last_frame_end();
        if (setting_.input.size()) frame_starts_.emplace(frame_end.content, frame_end.input);
    }
    return {};
}

void Seeker::end_passage() {
    if (passage_) keep_around(streak_.stop);
    passage_.reset();
}

/// Keeps what the passage's chunk has near a position, so that a short step back does not start it again.
void Seeker::keep_around(std::uint64_t position) {
    const std::uint64_t margin = setting_.shares.cache / 64;
    const Excerpt chunk = passage_->chunk();
    if (position - std::min(position, margin) < chunk.end)
        cache_.add_copy(chunk.between(position - std::min(position, margin), position + margin));
}

}  // namespace zlane::seeking
