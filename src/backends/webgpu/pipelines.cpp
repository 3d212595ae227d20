#include "backends/webgpu/pipelines.hpp"

#include <algorithm>
#include <thread>

#include "runtime/try.hpp"
#include "runtime/workers.hpp"

namespace zlane::detail::webgpu {
namespace {

/// A program that keeps changing its buffers' roles must not keep building pipelines.
constexpr std::ptrdiff_t most_exact_for_a_kernel = 8;

/// A few kernels take most of the time, so more threads would mostly add to the compiler's memory.
constexpr unsigned most_builders = 8;

/// One that is built comes first, and then one with fewer slots.
bool is_better(const Pipeline& one, const Pipeline& other) {
    const bool is_built = one.is_built;
    return is_built != other.is_built ? is_built : other.shape.holds(one.shape);
}

}  // namespace

Pipeline* Pipelines::find(const Kernel& kernel, const Shape& need) const {
    Pipeline* best = nullptr;
    for (auto [entry, end] = pipelines_.equal_range(&kernel); entry != end; ++entry) {
        Pipeline& pipeline = *entry->second;
        if (pipeline.shape.holds(need) && (!best || is_better(pipeline, *best))) best = &pipeline;
    }
    return best;
}

bool Pipelines::has_room_for_exact(const Kernel& kernel) const {
    const auto [first, end] = pipelines_.equal_range(&kernel);
    return std::count_if(first, end, [](const auto& entry) { return entry.second->shape.is_exact(); }) <
           most_exact_for_a_kernel;
}

Pipeline& Pipelines::order(const Kernel& kernel, Shape shape) {
    return *pipelines_.emplace(&kernel, std::make_unique<Pipeline>(kernel, std::move(shape)))->second;
}

bool Pipelines::has_general(const Kernel& kernel) const {
    const std::lock_guard lock(mutex_);
    const Pipeline* found = find(kernel, {});
    return found && found->is_built;
}

Pipeline& Pipelines::general(const Kernel& kernel, const Shape& need) {
    const std::lock_guard lock(mutex_);
    Pipeline* found = find(kernel, need);
    return found ? *found : order(kernel, wider_shape(usual_shape(kernel, traits_), need, traits_));
}

Pipeline& Pipelines::best_for(const Kernel& kernel, std::uint32_t groups, std::span<const slots::View> views,
                              bool may_wait) {
    std::uint64_t bytes = 0;
    for (const slots::View& view : views) bytes += view.size;
    const bool is_worth_waiting = may_wait && bytes >= large_dispatch.bytes &&
                                  std::uint64_t{groups} * kernel.threads >= large_dispatch.threads;
    Shape exact = exact_shape_for(views);
    {
        const std::lock_guard lock(mutex_);
        Pipeline* found = find(kernel, exact);
        if (found && (found->is_built || is_worth_waiting)) return *found;
        if (is_worth_waiting && has_room_for_exact(kernel)) return order(kernel, std::move(exact));
    }
    return general(kernel, shape_for(views));
}

Status Pipelines::build_one(Pipeline& pipeline, bool may_wait) {
    const std::lock_guard lock(pipeline.building);
    if (pipeline.is_built) return {};
    auto object = driver_.create_pipeline(
        pipeline.kernel.name, write_source_(pipeline.kernel, pipeline.shape), pipeline.shape.slots, may_wait);
    ZLANE_TRY(object);
    pipeline.object = std::move(*object);
    pipeline.is_built = true;
    return {};
}

Status Pipelines::build(std::vector<Pipeline*> wanted, bool may_wait) {
    std::erase_if(wanted, [](const Pipeline* pipeline) { return pipeline->is_built.load(); });
    if (wanted.empty()) return {};

    // The longest start first, so that none of them is left to run alone at the end.
    const auto length = [](const Pipeline* pipeline) {
        return std::pair(pipeline->kernel.lowered.wgsl.size(), reinterpret_cast<std::uintptr_t>(pipeline));
    };
    std::ranges::sort(wanted, std::greater(), length);
    wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());

    std::vector<Status> verdicts(wanted.size());
    Workers builders(std::clamp(std::thread::hardware_concurrency(), 1U, most_builders) - 1);
    builders.for_each(wanted.size(),
                      [&](std::uint64_t index) { verdicts[index] = build_one(*wanted[index], may_wait); });
    for (const Status& verdict : verdicts) ZLANE_TRY(verdict);
    return {};
}

}  // namespace zlane::detail::webgpu
