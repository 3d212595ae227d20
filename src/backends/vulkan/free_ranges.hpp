// Which parts of some blocks of memory are in use. It knows nothing of Vulkan.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>

namespace zlane::detail::vulkan {

/// Best fit, with free neighbours joined, in logarithmic time. Giving back allocates nothing and cannot fail.
/// If taking throws for lack of host memory, nothing has changed.
class FreeRanges {
public:
    struct Range;
    using Handle = std::list<Range>::iterator;
    using BySize = std::multimap<std::uint64_t, Handle>;

    struct Range {
        const void* block = nullptr;
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
        /// A range in use holds the node that will list it once it is free. A free one has none.
        BySize::node_type node;
        BySize::iterator listed;  ///< Only of a free range.
    };

    /// The start of the smallest free range that has `size` bytes, if any has.
    std::optional<Handle> take(std::uint64_t size);

    /// Adds a block, and takes its first `size` bytes.
    Handle take_from_new(const void* block, std::uint64_t block_size, std::uint64_t size);

    /// Returns whether all of the range's block is now free. If so the block is forgotten.
    bool give_back(Handle range);

private:
    static std::list<Range> make_range(const void* block, std::uint64_t offset, std::uint64_t size);
    void keep_rest(Handle range, std::list<Range>& rest);
    void list_as_free(Handle range);

    std::list<Range> ranges_;  ///< Those of one block are adjacent, and in the order of their offsets.
    BySize free_;
};

}  // namespace zlane::detail::vulkan
