// A bundle: consecutive whole items that are decoded in one submission.
//
// Each item is decoded into an *allotment*. If every item's size is known and the decoder can write to the
// destination, the bundle can be *direct*: the allotments are then the places that the items have there if
// none fails. Otherwise they are in a holding buffer, and each item is moved from there once its size and its
// verdict are known. When B fails:
//
//                  direct                        not direct
//     decoded      |AAAA|BBB|CCCCC|              |AAAA....|BBB.....|CCCCC...|   the holding buffer
//     settled      |AAAA|CCCCC|                  |AAAA|CCCCC|                   the destination
//
// An item that outgrows its allotment reports its true size. It and those after it are then decoded again.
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

/// The sums of some items' surveys and allotments.
struct BundleSums {
    std::uint64_t items = 0;
    std::uint64_t input = 0;
    std::uint64_t content = 0;
    std::uint64_t largest_content = 0;
    std::uint64_t blocks = 0;
    std::uint64_t sequences = 0;
    std::uint64_t literals = 0;

    [[nodiscard]] BundleSums with(const Input& item, std::uint64_t allotment) const {
        return {items + 1,
                input + (item.failed ? 0 : item.size),
                content + allotment,
                std::max(largest_content, allotment),
                blocks + item.blocks,
                sequences + item.sequences,
                literals + item.literals};
    }
    [[nodiscard]] bool fits(SubmissionSize size) const {
        return content <= size.content && input <= size.input() && std::max(items, blocks) <= size.blocks() &&
               dialect::RECORD_BYTES * sequences + literals <= size.pool();
    }
    [[nodiscard]] Limits limits() const {
        return {items, input, content, blocks, sequences, literals, largest_content};
    }
};

/// What the planner has decided about the bundle of items `first` to `end`.
struct BundlePlan {
    std::size_t first = 0;
    std::size_t end = 0;
    BundleSums totals{};
    Outlook outlook{};
    std::uint64_t largest_bound = 0;        ///< The most content that any one of its items could have.
    ByteRange staged_range{UINT64_MAX, 0};  ///< The part of `StagedItems::bytes` that it uses.
    bool direct = false;                    ///< Whether it decodes straight into the destination.
    std::uint64_t output_start = 0;         ///< If direct, where the content before it is expected to end,
    std::uint64_t output_end = 0;           ///< and where its own is.
    /// Its buffers are at least large enough for this, so that the pool can hand them on to the next bundle.
    /// It is empty if the load has only one.
    std::optional<SubmissionSize> standard{};
};

class Bundle {
public:
    Bundle(Context& context, const BundlePlan& plan, std::shared_ptr<const StagedItems> staged);
    Bundle(const Bundle&) = delete;
    Bundle& operator=(const Bundle&) = delete;
    ~Bundle();  ///< Waits for the decoding.

    [[nodiscard]] const BundlePlan& plan() const { return plan_; }

    /// What it takes of the budget once it is allocated. The staging memory counts in full, even if other
    /// bundles share it.
    [[nodiscard]] std::uint64_t memory() const;

    Status allocate();

    /// Starts to upload and decode it. Submitting takes a while, and on `cpu` is all of the work, so one of
    /// the device's drivers does that if this thread has something `better_to_do`.
    void start(bool better_to_do);

    /// Whether the decoding has ended. For a bundle that this thread submitted it stays false, as only
    /// waiting would tell.
    [[nodiscard]] bool is_decoded() const;

    /// Waits for the decoding, and then places the items, which must be next in the output. `expected` is how
    /// much content is likely to follow them.
    Status settle(std::uint64_t expected);

private:
    struct Sizes {
        std::uint64_t upload, tables, scratch, holding;
    };

    [[nodiscard]] std::size_t count() const { return plan_.end - plan_.first; }
    [[nodiscard]] const Input& input(std::size_t index) const { return context_.inputs[plan_.first + index]; }
    [[nodiscard]] Item* items() const { return static_cast<Item*>(tables_.data()); }
    [[nodiscard]] ItemResult* results() const { return reinterpret_cast<ItemResult*>(items() + count()); }

    [[nodiscard]] Sizes measure_buffers() const;
    void describe_items();
    Status submit(std::size_t first, const BundleSums& totals, bool with_upload);
    std::uint64_t judge(std::size_t index, std::uint64_t end);
    void fail(std::size_t item, const ItemResult& result, std::uint64_t room);
    [[nodiscard]] bool overflowed(std::size_t index) const;
    Result<std::size_t> place_from(std::size_t first, std::size_t end, std::uint64_t expected);
    Result<std::size_t> decode_again(std::size_t first);

    Context& context_;
    const BundlePlan plan_;
    const std::shared_ptr<const StagedItems> staged_;
    const std::uint64_t staged_start_;
    Sizes sizes_{};

    Buffer uploaded_;        ///< The staged bytes, on a device that has memory of its own.
    Buffer tables_;          ///< An Item for each item, and then an ItemResult for each, on the host.
    Buffer scratch_;         ///< On a GPU it starts with a copy of the tables.
    Buffer holding_;         ///< The items' allotments. It is empty if the bundle is direct.
    Buffer larger_scratch_;  ///< Stands in for `scratch_` if decoding again needs more.
    std::optional<Commands> commands_;
    std::future<Status> decoded_;
};

}  // namespace zlane::loading
