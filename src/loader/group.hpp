// A run of whole items that is decoded in one submission.
//
// If every item's size is known, the group is *direct*: it is decoded straight into the destination, at the
// places that the items have if none fails. Otherwise each item gets a slot in a buffer, and is moved from
// there once its size and its verdict are known.
#pragma once

#include <future>

#include "loader/inputs.hpp"
#include "loader/job.hpp"
#include "loader/output.hpp"
#include "loader/sizing.hpp"

namespace zlane::loading {

/// What the parts of a running load share.
struct Context {
    const Device& device;
    const Load& load;
    Controls& controls;
    Inputs inputs;
    Output output;
};

/// The sum of some items' surveys.
struct Totals {
    std::uint64_t items = 0;
    std::uint64_t input = 0;
    std::uint64_t content = 0;
    std::uint64_t largest_content = 0;
    std::uint64_t blocks = 0;
    std::uint64_t sequences = 0;
    std::uint64_t literals = 0;

    [[nodiscard]] Totals with(const Input& item, std::uint64_t slot) const {
        return {items + 1,
                input + (item.failed ? 0 : item.size),
                content + slot,
                std::max(largest_content, slot),
                blocks + item.blocks,
                sequences + item.sequences,
                literals + item.literals};
    }
    [[nodiscard]] bool fits(PieceSize size) const {
        return content <= size.content && input <= size.input() && std::max(items, blocks) <= size.blocks() &&
               dialect::RECORD_BYTES * sequences + literals <= size.pool();
    }
    [[nodiscard]] Limits limits() const {
        return {items, input, content, blocks, sequences, literals, largest_content};
    }
};

struct GroupPlan {
    std::size_t first = 0;
    std::size_t end = 0;
    Totals totals{};
    Outlook outlook{};
    std::uint64_t largest_bound = 0;  ///< The most content that any one of its items could have.
    ByteRange staged{UINT64_MAX, 0};  ///< The part of the window that it uses.
    bool direct = false;
    std::uint64_t output_start = 0;  ///< If direct, where the content before it is expected to end,
    std::uint64_t output_end = 0;    ///< and where its own is.
    /// Its buffers are as large as this at least, so that a load's groups can share theirs. Nothing for a
    /// load that has only one.
    std::optional<PieceSize> standard{};
};

class Group {
public:
    Group(Context& context, const GroupPlan& plan, std::shared_ptr<const Window> window);
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;
    ~Group();  ///< Waits for the decoding.

    [[nodiscard]] const GroupPlan& plan() const { return plan_; }

    /// What it holds once it is allocated, with its share of the window.
    [[nodiscard]] std::uint64_t memory() const;

    Status allocate();

    /// Starts to upload and decode it. Submitting takes a while, and on `cpu` is all of the work, so one of
    /// the device's threads does that if this one has something `better_to_do`.
    void start(bool better_to_do);

    /// Whether the decoding has ended. For a group that this thread submitted it stays false, as only waiting
    /// would tell.
    [[nodiscard]] bool is_decoded() const;

    /// Waits for the decoding, and then places the items, which must be next in the output. `expected` is how
    /// much content is likely to follow them.
    Status settle(std::uint64_t expected);

private:
    struct Sizes {
        std::uint64_t upload, tables, scratch, buffer;
    };

    [[nodiscard]] std::size_t count() const { return plan_.end - plan_.first; }
    [[nodiscard]] const Input& input(std::size_t index) const { return context_.inputs[plan_.first + index]; }
    [[nodiscard]] Item* items() const { return static_cast<Item*>(tables_.data()); }
    [[nodiscard]] ItemResult* results() const { return reinterpret_cast<ItemResult*>(items() + count()); }

    [[nodiscard]] Sizes measure_buffers() const;
    void describe_items();
    Status submit(std::size_t first, const Totals& totals, bool with_upload);
    std::uint64_t judge(std::size_t index, std::uint64_t end);
    void fail(std::size_t item, const ItemResult& result, std::uint64_t room);
    [[nodiscard]] bool overflowed(std::size_t index) const;
    Result<std::size_t> place_from(std::size_t first, std::size_t end, std::uint64_t expected);
    Result<std::size_t> decode_again(std::size_t first);

    Context& context_;
    const GroupPlan plan_;
    const std::shared_ptr<const Window> window_;
    const std::uint64_t staged_start_;
    Sizes sizes_{};

    Buffer uploaded_;
    Buffer tables_;   ///< An Item for each item, and then an ItemResult for each, on the host.
    Buffer scratch_;  ///< On a GPU it starts with a copy of the tables.
    Buffer buffer_;
    Buffer larger_scratch_;
    std::optional<Commands> commands_;
    std::future<Status> decoded_;
};

}  // namespace zlane::loading
