// Recently decoded content. What has gone longest without use makes way.
#pragma once

#include <list>
#include <map>
#include <memory>

#include "loader/seeking/setting.hpp"

namespace zlane::seeking {

class Cache {
public:
    explicit Cache(std::uint64_t capacity) : capacity_(capacity) {}

    /// What it has from this position on, in one piece. It lasts until the next `add` or `make_way`.
    Stretch find(std::uint64_t position) {
        auto found = by_start_.upper_bound(position);
        if (found == by_start_.begin()) return {};
        const Stretch stretch = (--found)->second->stretch.from(position);
        if (stretch.size() != 0) kept_.splice(kept_.end(), kept_, found->second);
        return stretch;
    }

    /// Where the first stretch after this position starts.
    [[nodiscard]] std::uint64_t next_after(std::uint64_t position) const {
        const auto found = by_start_.upper_bound(position);
        return found == by_start_.end() ? UINT64_MAX : found->first;
    }

    /// Memory for content that is to be added.
    std::unique_ptr<std::uint8_t[]> make_way(std::uint64_t bytes) {
        while (!kept_.empty() && held_ + bytes + bookkeeping > capacity_) drop(kept_.begin());
        return std::make_unique_for_overwrite<std::uint8_t[]>(bytes);
    }

    /// `memory` has `bytes`, and starts with this content. It replaces whatever that overlaps.
    void add(std::uint64_t start, std::uint64_t end, std::unique_ptr<std::uint8_t[]> memory,
             std::uint64_t bytes) {
        if (start == end) return;
        for (auto after = by_start_.lower_bound(end);
             after != by_start_.begin() && std::prev(after)->second->stretch.end > start;)
            drop(std::prev(after)->second);
        std::list<Kept> added;  // Apart at first, so that a failed allocation leaves no half of an entry.
        added.push_back({{start, end, memory.get()}, std::move(memory), bytes + bookkeeping});
        by_start_.emplace(start, added.begin());
        held_ += bytes + bookkeeping;
        kept_.splice(kept_.end(), added);
    }

    void add_copy(Stretch stretch) {
        if (stretch.size() == 0 || find(stretch.start).size() >= stretch.size()) return;
        auto memory = make_way(stretch.size());
        std::copy_n(stretch.data, stretch.size(), memory.get());
        add(stretch.start, stretch.end, std::move(memory), stretch.size());
    }

private:
    static constexpr std::uint64_t bookkeeping = 160;

    struct Kept {
        Stretch stretch;
        std::unique_ptr<std::uint8_t[]> memory;
        std::uint64_t bytes;
    };

    void drop(std::list<Kept>::iterator kept) {
        held_ -= kept->bytes;
        by_start_.erase(kept->stretch.start);
        kept_.erase(kept);
    }

    const std::uint64_t capacity_;
    std::uint64_t held_ = 0;
    std::list<Kept> kept_;  ///< The last was used last.
    std::map<std::uint64_t, std::list<Kept>::iterator> by_start_;
};

}  // namespace zlane::seeking
