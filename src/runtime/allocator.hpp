// Memory from the caller's `Allocator`.
#pragma once

#include "runtime/backend.hpp"

namespace zlane::detail {

/// As `Backend::allocate`, but null if the allocator declines. What the allocator gives is checked. With
/// `Traits::mirrors_host`, host memory comes back with an empty span, for `Backend::mirror`.
Result<std::unique_ptr<Allocation>> allocate_by(const std::shared_ptr<const Allocator>& allocator,
                                                const std::shared_ptr<Backend>& backend, std::uint64_t bytes,
                                                Memory memory);

}  // namespace zlane::detail
