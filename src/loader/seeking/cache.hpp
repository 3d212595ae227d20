// A range reader's recently decoded content. What has gone longest without use is dropped first.
#pragma once

#include <list>
#include <map>
#include <memory>

#include "loader/seeking/setting.hpp"
#include "runtime/host_array.hpp"

namespace zlane::seeking {

class Cache {
public:
    Cache(const Device& device, std::uint64_t capacity) : device_(device), capacity_(capacity) {}

    /// The content from this position to the end of the excerpt that has it, or nothing. It lasts until the
    /// next `add` or `make_way`.
    Excerpt find(std::uint64_t position) {
        auto found = by_start_.upper_bound(position);
        if (found == by_start_.begin()) return {};
        const Excerpt excerpt = (--found)->second->excerpt.from(position);
        if (excerpt.size() != 0) kept_.splice(kept_.end(), kept_, found->second);
        return excerpt;
    }

    /// Where the first excerpt after this position starts.
    [[nodiscard]] std::uint64_t next_after(std::uint64_t position) const {
        const auto found = by_start_.upper_bound(position);
        return found == by_start_.end() ? UINT64_MAX : found->first;
    }

    /// Drops excerpts until `bytes` more fit, and returns memory to decode into and then `add`.
    detail::HostArray<std::uint8_t> make_way(std::uint64_t bytes) {
        while (!kept_.empty() && held_ + bytes + bookkeeping > capacity_) drop(kept_.begin());
        return detail::make_host_array<std::uint8_t>(device_, bytes);
    }

    /// Keeps the content from `start` to `end`, in place of whatever that overlaps. It lies at the start of
    /// `memory`, all of whose `bytes` count against the capacity.
    void add(std::uint64_t start, std::uint64_t end, detail::HostArray<std::uint8_t> memory,
             std::uint64_t bytes) {
        if (start == end) return;
        for (auto after = by_start_.lower_bound(end);
             after != by_start_.begin() && std::prev(after)->second->excerpt.end > start;)
            drop(std::prev(after)->second);
        std::list<Kept> added;  // Apart at first, so that a failed allocation leaves no half of an entry.
        added.push_back({{start, end, memory.get()}, std::move(memory), bytes + bookkeeping});
        by_start_.emplace(start, added.begin());
        held_ += bytes + bookkeeping;
        kept_.splice(kept_.end(), added);
    }

    void add_copy(Excerpt excerpt) {
        if (excerpt.size() == 0 || find(excerpt.start).size() >= excerpt.size()) return;
        auto memory = make_way(excerpt.size());
        std::copy_n(excerpt.data, excerpt.size(), memory.get());
        add(excerpt.start, excerpt.end, std::move(memory), excerpt.size());
    }

private:
    /// About what the list and the map take for an excerpt.
    static constexpr std::uint64_t bookkeeping = 160;

    struct Kept {
        Excerpt excerpt;
        detail::HostArray<std::uint8_t> memory;
        std::uint64_t bytes;
    };

    void drop(std::list<Kept>::iterator kept) {
        held_ -= kept->bytes;
        by_start_.erase(kept->excerpt.start);
        kept_.erase(kept);
    }

    const Device& device_;
    const std::uint64_t capacity_;
    std::uint64_t held_ = 0;
    std::list<Kept> kept_;  ///< The least recently used is first.
    std::map<std::uint64_t, std::list<Kept>::iterator> by_start_;
};

}  // namespace zlane::seeking
