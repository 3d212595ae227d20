// The items of a load: where each one is, what its headers say, and which have failed.
#pragma once

#include <mutex>
#include <span>

#include "loader/file.hpp"
#include "loader/layout.hpp"

namespace zlane::loading {

enum class Place : std::uint8_t { host, device, file };

struct Input {
    dialect::Survey survey{};  ///< Of a file, all zero until it has been staged.
    std::uint64_t start = 0;   ///< An address, or an offset in the file.
    std::uint64_t size = 0;
    std::uint64_t staged_at = 0;  ///< In its window.
    Place place = Place::host;
    bool failed = false;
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

    /// Sizes the files, and surveys what is in memory. An item with more steps than `most_steps` may be left
    /// with a survey that says only that, and so may one on a GPU with more bytes than `most_bytes`.
    Status inspect(std::uint64_t most_steps, std::uint64_t most_bytes);

    [[nodiscard]] std::size_t count() const { return items_.size(); }
    [[nodiscard]] const Input& operator[](std::size_t item) const { return items_[item]; }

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
    void locate(std::size_t item, std::uint64_t source_bytes);
    void judge(std::size_t item, const dialect::Survey& survey);
    Status survey_on_device(std::span<const std::size_t> items, std::uint64_t most_steps);
    std::optional<Span> find_pinned(std::size_t first, std::size_t end);
    void stage_part(std::size_t item, const File* file, Address window, std::uint64_t offset,
                    std::uint64_t size);
    void copy_into(Address window, std::size_t first, std::size_t end);

    const Device& device_;
    const Load& load_;
    detail::Workers& copiers_;
    const bool host_addresses_;
    std::vector<Input> items_;
    File shared_file_;  ///< The source of all the ranges, if that is a file.
    std::mutex failures_mutex_;
    std::vector<LoadFailure> failures_;
};

}  // namespace zlane::loading
