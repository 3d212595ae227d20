// A device's pipelines: which one serves a dispatch, and building them.
//
// A driver can take seconds over each. So choosing a pipeline only *orders* it, and all those that an
// operation has ordered are then built side by side.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "backends/webgpu/shaders.hpp"

namespace zlane::detail::webgpu {

/// It stays where it is for as long as its device is open.
struct Pipeline {
    Pipeline(const Kernel& of, Shape its_shape) : kernel(of), shape(std::move(its_shape)) {}

    const Kernel& kernel;
    const Shape shape;
    std::mutex building;
    std::atomic<bool> is_built = false;
    Object object;  ///< Read it only once `is_built`.
};

/// Safe to call from any thread. Only `build` waits for a build.
class Pipelines {
public:
    using WriteSource = std::function<std::string(const Kernel&, const Shape&)>;

    Pipelines(Driver& driver, const Traits& traits, WriteSource write_source)
        : driver_(driver), traits_(traits), write_source_(std::move(write_source)) {}

    /// A general one with the slots that are needed. If any such is built, this is.
    Pipeline& general(const Kernel& kernel, const Shape& need);

    /// The best for a dispatch. An exact one is ordered only for one that is large, and that `may_wait`.
    Pipeline& best_for(const Kernel& kernel, std::uint32_t groups, std::span<const slots::View> views,
                       bool may_wait);

    /// Builds those that are not built yet. One that fails is tried again by the next call that names it.
    Status build(std::vector<Pipeline*> wanted, bool may_wait);

    [[nodiscard]] bool has_general(const Kernel& kernel) const;

    /// Only while nothing refers to any of them.
    void clear() { pipelines_.clear(); }

    /// The least that makes a dispatch large. Small ones come in many more roles, and gain too little to pay
    /// for their pipelines. Tests lower these.
    struct {
        std::uint64_t bytes = 0;  ///< In its views.
        std::uint64_t threads = 0;
    } large_dispatch;

private:
    // These three are called with `mutex_` held.
    [[nodiscard]] Pipeline* find(const Kernel& kernel, const Shape& need) const;
    [[nodiscard]] bool has_room_for_exact(const Kernel& kernel) const;
    Pipeline& order(const Kernel& kernel, Shape shape);

    Status build_one(Pipeline& pipeline, bool may_wait);

    Driver& driver_;
    const Traits& traits_;
    const WriteSource write_source_;
    mutable std::mutex mutex_;
    std::multimap<const Kernel*, std::unique_ptr<Pipeline>> pipelines_;
};

}  // namespace zlane::detail::webgpu
