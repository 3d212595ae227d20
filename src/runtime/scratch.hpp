// Carving the caller's scratch. One routine per operation both sizes and
// carves it, so the two cannot disagree.
#pragma once

#include <string>

#include "runtime/arithmetic.hpp"
#include "zlane/memory.hpp"
#include "zlane/status.hpp"

namespace zlane::detail {

inline Status check_address(const char* what, Address address, std::uint64_t alignment) {
    if (address == 0) return {Code::invalid_argument, std::string(what) + " is null"};
    if (address % alignment == 0) return {};
    return {Code::invalid_argument,
            std::string(what) + " is not aligned to " + std::to_string(alignment) + " bytes"};
}

class ScratchCarver {
public:
    /// Without a range it only adds up sizes.
    explicit ScratchCarver(Span scratch = {}) : scratch_(scratch) {}

    Span take(std::uint64_t bytes) {
        constexpr std::uint64_t cache_line = 128;
        const Span part = scratch_.subspan(used_, bytes);
        used_ += round_up(bytes, cache_line);
        return part;
    }

    template <class T>
    Address take_array(std::uint64_t count) {
        return take(count * sizeof(T)).address;
    }

    [[nodiscard]] std::uint64_t used() const { return used_; }
    [[nodiscard]] Span taken() const { return scratch_.subspan(0, used_); }

    /// Whether the range holds all that was taken, and if asked, can give a dispatch its size.
    Status check(bool for_indirect = false) const {
        if (used_ == 0) return {};
        if (scratch_.size < used_) {
            return {Code::scratch_too_small, "the scratch has " + std::to_string(scratch_.size) +
                                                 " bytes, and " + std::to_string(used_) + " are needed"};
        }
        if (for_indirect && scratch_.buffer == 0) {
            return {Code::invalid_argument, "the scratch must name its VkBuffer, for indirect dispatches"};
        }
        return check_address("the scratch", scratch_.address, 16);
    }

private:
    Span scratch_;
    std::uint64_t used_ = 0;
};

}  // namespace zlane::detail
