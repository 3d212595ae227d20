// What a `RangeReader` is. It chooses how to get at each part of the content:
//
//     |  the head, which no table covers  |  the frames of the seek table                         |
//        a passage, from the nearest         whole frames by the loader, straight to the caller or
//        known start of a frame              to the cache; a passage through one that is too large
//
// Most inputs have only one of the two.
#pragma once

#include "loader/seeking/audit.hpp"
#include "loader/seeking/cache.hpp"
#include "loader/seeking/frame_loader.hpp"
#include "loader/seeking/passage.hpp"

namespace zlane::seeking {

class Seeker {
public:
    Seeker(Setting setting, Loader loader, loading::StreamSizes stream_sizes);

    /// These two do what `RangeReader`'s do.
    Result<std::size_t> read_some(std::uint64_t position, WritableBytes to, std::size_t needed);
    Result<std::uint64_t> reach(std::uint64_t position);

    [[nodiscard]] const Setting& setting() const { return setting_; }

private:
    /// The value of `passage_frame_` while the passage is in the head, and in no frame of the table.
    static constexpr std::size_t head = SIZE_MAX;

    [[nodiscard]] bool may_be_in_head(std::uint64_t position) const {
        return !head_is_measured_ || position < setting_.table.start().content;
    }

    Excerpt at_hand(std::uint64_t position);
    Result<std::size_t> fetch(std::uint64_t position, WritableBytes to, std::size_t needed);
    Result<std::size_t> locate(std::uint64_t position);

    [[nodiscard]] bool fits_cache(std::size_t frame) const;
    [[nodiscard]] std::vector<std::size_t> whole_frames(std::size_t first, std::uint64_t end) const;
    Result<std::uint64_t> load(const std::vector<std::size_t>& frames, std::uint8_t* room);
    Result<bool> load_into_cache(std::size_t first, std::uint64_t end);
    Status confirm_sizes(std::vector<std::size_t> frames, std::size_t target);

    Status pass_through_head(std::uint64_t position);
    Status pass_through_frame(std::size_t frame, std::uint64_t position);
    Status advance_to(std::uint64_t position);
    void end_passage();
    void keep_around(std::uint64_t position);

    Setting setting_;
    const loading::StreamSizes stream_sizes_;
    FrameLoader loader_;
    Audit audit_;
    Cache cache_;

    std::optional<Passage> passage_;
    std::size_t passage_frame_ = head;

    /// Whether the size of the head's content is known. Until it is, the table's frames have no places.
    bool head_is_measured_;
    std::uint64_t head_seen_ = 0;  ///< The head has at least this much content.
    /// Some starts of the head's frames, where a passage can begin. It maps from content to input.
    std::map<std::uint64_t, std::uint64_t> frame_starts_;

    ByteRange streak_{0, 0};  ///< What the latest reads have covered, each starting where the last one ended.
};

}  // namespace zlane::seeking
