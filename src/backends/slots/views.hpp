// Which parts of which buffers a dispatch binds.
//
// An operation declares the ranges that it uses. Those of one buffer are covered by as few views as
// possible, which do not overlap, since an API may forbid that. Each dispatch then takes the views that its
// kernel reaches.
//
//     a buffer:    ....aaaa..bb.........................cccccccccccccccccccccc.....
//     views:           [------]                         [--------------][----]
//                                                        <- slot_bytes ->
#pragma once

#include "backends/slots/address_space.hpp"

namespace zlane::detail::slots {

/// Stands for the addresses that a kernel reads from memory.
constexpr std::uint32_t stored_provenance = 1U << 16;

struct View : Extent {
    Touch listed = Touch::none;  ///< What a table may name it for: nothing, reading, or writing too.
    Touch touch = Touch::none;   ///< What the dispatch does to it.
    /// Which of the kernel's addresses lie in it: bit k for the argument at 8 * k, and `stored_provenance`.
    std::uint32_t provenances = 0;
};

class Views {
public:
    Views(const AddressSpace& space, const Traits& traits) : space_(space), traits_(traits) {}

    Status add(const Use& range);
    void clear();

    /// Those that a kernel reaches with these arguments, the atomic ones first. It fails if they are too
    /// many.
    Result<std::vector<View>> for_dispatch(const Kernel& kernel, Bytes arguments);

private:
    struct Range : Extent {
        bool writes = false;
        bool listed = false;
    };

    void cover();
    [[nodiscard]] Status too_many(std::size_t needed) const;

    const AddressSpace& space_;
    const Traits& traits_;
    std::vector<Range> ranges_;
    std::vector<View> views_;  ///< In order of address. Empty until the first dispatch.
    bool takes_everything_ = false;
};

}  // namespace zlane::detail::slots
