// A frame's place in the content is the sum of the sizes that the seek table gives the frames before it. An
// audit checks those sizes, each once, and decodes as few of the frames as it can.
//
// Headers show where a frame ends, and its size if it states one. The format's own library writes frames that
// state none, but gives them all one size. So of a run of such frames with one size in the table, one is
// decoded, and vouches for the rest. Damage to an entry takes it out of its run.
#pragma once

#include "loader/seeking/setting.hpp"

namespace zlane::seeking {

class Audit {
public:
    /// Succeeds if these frames decode to the sizes that the table gives them.
    using Confirm = std::function<Status(const std::vector<std::size_t>& frames)>;

    explicit Audit(const Setting& setting) : setting_(setting) {}

    /// Checks the sizes of the frames before `target`, and has `confirm` decode the *witnesses* that this
    /// takes. If `target` can be the witness of its run it is, since it is about to be decoded anyway.
    Status check_before(std::size_t target, const Confirm& confirm);

    /// Takes note that these frames have been decoded, and bore out their claims.
    void note_decoded(std::size_t first, std::size_t end) {
        if (first > checked_ || end <= checked_) return;
        checked_ = end;
        vouched_size_ = setting_.table[end - 1].content_bytes();
    }

    /// Takes note that a frame has shown another size than the table's, so that no later one has a known
    /// place.
    void refute(std::size_t frame, const Status& verdict) {
        if (frame >= refuted_) return;
        refutation_ = verdict;
        refuted_ = frame;
    }

private:
    [[nodiscard]] std::size_t last_of_run(std::size_t frame, std::size_t target) const;

    const Setting& setting_;
    std::size_t checked_ = 0;         ///< All the frames before this one have their true sizes.
    std::uint64_t vouched_size_ = 0;  ///< A frame of this size at `checked_` needs no witness; 0 if all do.
    std::size_t refuted_ = SIZE_MAX;
    Status refutation_;
};

}  // namespace zlane::seeking
