// The items of a load: where each one is, what its headers say, and which have failed.
#pragma once

#include <mutex>
#include <span>

#include "loader/file.hpp"
#include "loader/layout.hpp"
#include "loader/sizing.hpp"

namespace zlane::loading {

inline std::size_t item_count(const Load& load) {
    return load.ranges ? load.ranges->size() : load.sources.size();
}

enum class Place : std::uint8_t { host, device, file };

/// The planner passes over all the items several times, so this is kept small. Its counts saturate, and of a
/// file they are 0 until it has been staged.
struct Input {
    std::uint64_t start;  ///< An address, or an offset in the file.
    std::uint64_t size;
    std::uint64_t most_output;
    std::uint64_t slot;       ///< The room that it gets at first: all that it needs, if it is `sized`.
    std::uint32_t staged_at;  ///< In its window.
    std::uint32_t longest_checksum;
    std::uint32_t blocks;
    std::uint32_t sequences;
    std::uint32_t literals;
    Place place;
    bool failed;
    bool sized;      ///< It has `most_output` bytes of content, or near enough to be placed by that.
    bool long_walk;  ///< Its headers are too many for one lane.

    /// Whether its size was known when the load started.
    [[nodiscard]] bool stated() const { return sized && place != Place::file; }
};

/// Sums over items, which say how much content to expect of them.
struct Outlook {
    std::uint64_t input = 0;
    std::uint64_t unknown_input = 0;  ///< Of those whose size is not stated.
    std::uint64_t stated_content = 0;

    void add(const Input& item) {
        input += item.size;
        if (item.stated()) {
            stated_content += item.most_output;
        } else {
            unknown_input += item.size;
        }
    }
};

/// A run of items whose bytes lie together in pinned memory, but for those that the device can reach already.
struct Window {
    std::size_t end = 0;  ///< The item after its last.
    Buffer staging;       ///< Empty if the bytes were pinned already.
    Span bytes;           ///< As the device sees them.
};

class Inputs {
public:
    Inputs(const Device& device, const Load& load);

    /// Sizes the files, and surveys what is in memory. An item on a GPU with more than `most_bytes` is too
    /// long for a group whatever it holds, and is only marked as such.
    Status inspect(std::uint64_t most_bytes);

    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] const Input& operator[](std::size_t item) const { return items_[item]; }

    /// These two are about all the items, as `inspect` found them.
    [[nodiscard]] const Outlook& outlook() const { return outlook_; }
    [[nodiscard]] bool any_needs_staging() const { return any_needs_staging_; }

    /// Whether an item has to be in a window to be decoded.
    [[nodiscard]] bool needs_staging(const Input& input) const {
        return !input.failed && input.size != 0 &&
               (input.place == Place::file || (input.place == Place::host && !host_addresses_));
    }

    /// Brings these items into a window, and surveys the files among them. Staging memory has at least
    /// `least_bytes`, so that a load's windows can share theirs.
    Result<std::shared_ptr<const Window>> stage(std::size_t first, std::size_t end,
                                                std::uint64_t least_bytes);

    /// Fills `to` with an item's bytes from `offset` on. What comes back is about the device: if the item is
    /// a file that cannot be read, it has failed. `file` is opened by the first call, and kept for the
    /// others.
    Status read(std::size_t item, File& file, WritableBytes to, std::uint64_t offset);

    /// Any thread may call this. An item's first failure counts.
    void fail(std::size_t item, LoadFailure failure);

    /// The failure of an item whose content has at least `least` bytes, and does not fit `room`.
    [[nodiscard]] LoadFailure too_large(std::uint64_t least, std::uint64_t room) const;

    std::vector<LoadFailure> take_failures();

private:
    /// What one thread stages: some small items, or a slice of a large one.
    struct Task {
        std::size_t first;
        std::size_t end;
        std::uint64_t offset = 0;  ///< Of the slice.
        const File* file = nullptr;
    };

    [[nodiscard]] const Source& source_of(std::size_t item) const {
        return load_.sources[load_.ranges ? 0 : item];
    }
    void in_runs(std::size_t count, std::size_t per_run,
                 const std::function<void(std::size_t, std::size_t)>& body);
    void add_to_outlook(const Outlook& more);
    void locate(std::size_t item, std::uint64_t source_bytes);
    void judge(std::size_t item, const dialect::Survey& survey);
    void inspect_on_host(std::size_t first, std::size_t end, const Verdict& shared_failure,
                         std::uint64_t shared_bytes);
    Status survey_on_device(std::size_t first, std::size_t end, std::uint64_t most_bytes);
    std::optional<Span> find_pinned(std::size_t first, std::size_t end);
    void stage_part(std::size_t item, const File* file, Address window, std::uint64_t offset,
                    std::uint64_t size);
    void copy_into(Address window, std::size_t first, std::size_t end);

    const Device& device_;
    const Load& load_;
    detail::Workers& copiers_;
    const bool host_addresses_;
    const std::size_t count_;
    const std::uint64_t allowance_;         ///< What a slot has beyond the expected content.
    const std::unique_ptr<Input[]> items_;  ///< Each is first written by the thread that inspects it.
    Outlook outlook_;
    bool any_needs_staging_ = false;
    bool any_on_device_ = false;
    File shared_file_;  ///< The source of all the ranges, if that is a file.
    std::mutex mutex_;  ///< For the failures, and for the sums while threads add to them.
    std::vector<LoadFailure> failures_;
};

}  // namespace zlane::loading
