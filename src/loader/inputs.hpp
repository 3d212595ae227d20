// The items of a load: where each one is, what its headers say, and which have failed.
#pragma once

#include <mutex>
#include <span>

#include "loader/file.hpp"
#include "loader/layout.hpp"
#include "loader/sizing.hpp"
#include "runtime/host_array.hpp"

namespace zlane::loading {

inline std::size_t item_count(const Load& load) {
    return load.ranges ? load.ranges->size() : load.sources.size();
}

enum class Place : std::uint8_t { host, device, file };

/// One item. The planner passes over all of them several times, so this is kept small, and its 32-bit counts
/// saturate. What comes from a file's headers is 0 until the file has been staged.
struct Input {
    std::uint64_t start;  ///< An address, or an offset in the file.
    std::uint64_t size;
    std::uint64_t most_output;       ///< The most content that its headers allow.
    std::uint64_t allotment;         ///< The room that it is first decoded into: enough, if it is `sized`.
    std::uint32_t staged_at;         ///< Its offset in `StagedItems::bytes`.
    std::uint32_t longest_checksum;  ///< A bound on the content that any one of its checksums covers.
    std::uint32_t blocks;
    std::uint32_t sequences;
    std::uint32_t literals;
    Place place;
    bool failed;
    bool sized;      ///< Its content has `most_output` bytes, or on `cpu` near enough to place it by that.
    bool long_walk;  ///< It has too many headers for one lane to walk, or was too long to survey.

    /// Whether its size was known when the load started. A file's never is, as its headers are read later.
    [[nodiscard]] bool stated() const { return sized && place != Place::file; }
};

/// Sums over items, which say how much content to expect of them.
struct Outlook {
    std::uint64_t input = 0;
    std::uint64_t unknown_input = 0;  ///< The part of `input` in items that are not `stated`.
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

/// A run of items that are ready for bundles. The bytes of those that need staging lie together in pinned
/// memory, from where the device can fetch them. The bundles that use them share ownership of this.
struct StagedItems {
    std::size_t end = 0;  ///< The item after its last.
    Buffer staging;       ///< Empty if the bytes were pinned already.
    Span bytes;           ///< The pinned memory, as the device addresses it.
};

class Inputs {
public:
    Inputs(const Device& device, const Load& load);

    /// Sizes the files, and *surveys* the items in memory, which is to read their headers. An item in device
    /// memory with more than `most_bytes` is too long for a bundle whatever it holds, and is only marked as
    /// such.
    Status inspect(std::uint64_t most_bytes);

    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] const Input& operator[](std::size_t item) const { return items_[item]; }

    /// These two are about all the items, as `inspect` found them.
    [[nodiscard]] const Outlook& outlook() const { return outlook_; }
    [[nodiscard]] bool any_needs_staging() const { return any_needs_staging_; }

    /// Whether the device cannot decode an item from where it lies.
    [[nodiscard]] bool needs_staging(const Input& input) const {
        return !input.failed && input.size != 0 &&
               (input.place == Place::file || (input.place == Place::host && !host_addresses_));
    }

    /// Stages these items, and surveys the files among them. Staging memory has at least `least_bytes`, so
    /// that it comes in one size, and the pool can hand it out again for the next items.
    Result<std::shared_ptr<const StagedItems>> stage(std::size_t first, std::size_t end,
                                                     std::uint64_t least_bytes);

    /// Fills `to` from `offset` on, for a long item in a file or on the device. A file that cannot be read
    /// fails the item, and not the call. `file` is opened by the first call, and kept for the others.
    Status read(std::size_t item, File& file, WritableBytes to, std::uint64_t offset);

    /// Records that an item has failed, unless it had already. Any thread may call this.
    void fail(std::size_t item, LoadFailure failure);

    /// The failure of an item whose content has at least `least` bytes, and does not fit `room`.
    [[nodiscard]] LoadFailure too_large(std::uint64_t least, std::uint64_t room) const;

    std::vector<LoadFailure> take_failures();

private:
    /// What one thread stages: some small items, or a part of a large one.
    struct Task {
        std::size_t first;
        std::size_t end;
        std::uint64_t offset = 0;  ///< Where the part starts in its item.
        const File* file = nullptr;
    };

    [[nodiscard]] const Source& source_of(std::size_t item) const {
        return load_.sources[load_.ranges ? 0 : item];
    }
    void in_runs(std::size_t count, std::size_t per_run,
                 const std::function<void(std::size_t, std::size_t)>& body);
    void add_to_outlook(const Outlook& more);
    void locate(std::size_t item, std::uint64_t source_bytes);
    void screen(std::size_t item, const dialect::Survey& survey);
    void inspect_on_host(std::size_t first, std::size_t end, const Verdict& shared_failure,
                         std::uint64_t shared_bytes);
    Status survey_on_device(std::size_t first, std::size_t end, std::uint64_t most_bytes);
    std::optional<Span> find_pinned(std::size_t first, std::size_t end);
    void stage_range(std::size_t item, const File* file, Address staging, std::uint64_t offset,
                     std::uint64_t size);
    std::size_t copy_into(Address staging, std::size_t first, std::size_t end);

    const Device& device_;
    const Load& load_;
    detail::Workers& copiers_;
    const bool host_addresses_;
    const std::size_t count_;
    const std::uint64_t slack_;             ///< What an allotment has beyond the expected content.
    const detail::HostArray<Input> items_;  ///< Each is first written by the thread that inspects it.
    Outlook outlook_;
    bool any_needs_staging_ = false;
    bool any_on_device_ = false;
    File shared_file_;  ///< The source of all the ranges, if that is a file.
    std::mutex mutex_;  ///< For the failures, and for the sums while threads add to them.
    std::vector<LoadFailure> failures_;
};

}  // namespace zlane::loading
