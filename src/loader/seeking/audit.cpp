#include "loader/seeking/audit.hpp"

#include "loader/seeking/headers.hpp"
#include "runtime/try.hpp"

namespace zlane::seeking {
namespace {

/// Fails if the headers are at odds with the claim. False if they leave the content's size open.
Result<bool> headers_bear_out(Headers& headers, const Claim& claim) {
    bool sized = true;
    std::uint64_t stated = 0;
    const auto followed =
        headers.follow(claim.start.input, claim.end.input, Trailing::error, [&](const FrameInfo& frame) {
            sized = sized && (frame.skippable || frame.content_size);
            stated += std::min(frame.content_size.value_or(0), UINT64_MAX - stated);
        });
    const Code code = followed.status().code();
    if (!headers.input_failed() && (code == Code::truncated || code == Code::not_zstandard))
        return claim.misplaced(followed.status());
    ZLANE_TRY(followed);
    if (sized && stated != claim.content_bytes()) return claim.wrong_size(std::to_string(stated));
    return sized;
}

}  // namespace

/// The last frame, up to `target`, of the run of equal sizes that `frame` is in. Frames with no content, such
/// as skippable ones, are in no run and do not end one.
std::size_t Audit::last_of_run(std::size_t frame, std::size_t target) const {
    const SeekTable& table = setting_.table;
    const std::uint64_t size = table[frame].content_bytes();
    for (std::size_t next = frame + 1; size != 0 && next <= target && next < table.size(); ++next) {
        if (table[next].content_bytes() == size) {
            frame = next;
        } else if (table[next].content_bytes() != 0) {
            break;
        }
    }
    return frame;
}

Status Audit::check_before(std::size_t target, const Confirm& confirm) {
    if (refuted_ < target) return refutation_;
    if (checked_ >= target || setting_.options.seek_table == SeekTableUse::trust) return {};
    constexpr std::size_t most_witnesses = 1 << 16;
    Headers headers(setting_.input);
    while (checked_ < target) {
        std::vector<std::size_t> witnesses;
        std::uint64_t vouched_size = vouched_size_;
        std::size_t frame = checked_;
        for (; frame < target && witnesses.size() < most_witnesses; ++frame) {
            const Claim claim = setting_.table[frame];
            const auto sized = headers_bear_out(headers, claim);
            ZLANE_TRY(sized);
            const std::uint64_t size = claim.content_bytes();
            if (size != 0 && size == vouched_size) continue;
            if (size != 0) vouched_size = *sized ? 0 : size;
            if (!*sized) witnesses.push_back(last_of_run(frame, target));
        }
        std::ranges::sort(witnesses);
        ZLANE_TRY(confirm(witnesses));
        checked_ = frame;
        vouched_size_ = vouched_size;
    }
    return {};
}

}  // namespace zlane::seeking
