// What a WebGPU device can do, and its buffers.
#include "backends/webgpu/backend.hpp"

#include <algorithm>
#include <bit>

#include "backends/cpu/host_list.hpp"
#include "backends/probes/probes.hpp"
#include "backends/tuning.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/listing.hpp"

namespace zlane::detail::webgpu {
namespace {

class BufferAllocation final : public Allocation {
public:
    BufferAllocation(std::shared_ptr<WebGpuBackend> backend, slots::BufferRef buffer)
        : backend_(std::move(backend)), buffer_(std::move(buffer)) {
        span = {buffer_->address, buffer_->size, reinterpret_cast<std::uintptr_t>(buffer_->object.get()), 0};
        host = buffer_->host ? buffer_->host->host : nullptr;
    }

    void set_idle(bool idle) override { backend_->space->set_idle(*buffer_, idle); }

private:
    std::shared_ptr<WebGpuBackend> backend_;
    slots::BufferRef buffer_;
};

/// Why only the kernels that use no waves can run; empty if all can.
std::string wave_problem_of(const Description& device) {
    if (!device.subgroups) return "it lacks the WebGPU feature subgroups";
    if (device.shared_bytes >= 32 * 1024) return {};
    return "its maxComputeWorkgroupStorageSize is " + std::to_string(device.shared_bytes) +
           ", and 32768 is needed";
}

}  // namespace

DeviceInfo describe(const Description& device, std::string id) {
    DeviceInfo info;
    info.kind = DeviceKind::webgpu;
    info.id = std::move(id);
    info.name = device.name;
    info.driver = device.driver;
    info.software = device.software;
    info.max_buffer_bytes =
        std::min(device.buffer_bytes, slots::largest_buffer) / slot_alignment * slot_alignment;
    if (device.group_threads < 256) {
        info.problem = "its workgroups have fewer than 256 invocations";
    } else if (device.storage_buffers < 8) {
        info.problem = "its shaders have fewer than 8 storage buffers";
    }
    return info;
}

Result<std::shared_ptr<WebGpuBackend>> WebGpuBackend::create(std::shared_ptr<Driver> driver, std::string id) {
    auto backend = std::make_shared<WebGpuBackend>(std::move(driver), std::move(id));
    ZLANE_TRY(backend->start());
    return backend;
}

WebGpuBackend::WebGpuBackend(std::shared_ptr<Driver> opened, std::string id)
    : driver(std::move(opened)), pipelines(*driver, traits, [this](const Kernel& kernel, const Shape& shape) {
          return shader_text(kernel, shape, *this, driver->description, wave_is_subgroup_);
      }) {
    const Description& device = driver->description;
    info = describe(device, std::move(id));
    guess_size(traits, device.software);
    traits.mirrors_host = true;
    traits.max_groups = device.groups;
    traits.shared_bytes = device.shared_bytes - spare_shared_bytes;
    traits.slots = std::min(device.storage_buffers, most_slots);
    traits.slot_bytes =
        std::min(device.binding_bytes, slots::largest_buffer) / slot_alignment * slot_alignment;
    // The decoder's stages with a thread for each item take little of its time, though they bind as much.
    pipelines.large_dispatch = {32 << 20, traits.resident_threads / 8};
    // `indirect` stays off: a dispatch may not take its size from a buffer that it writes, as the scratch is.
}

Status WebGpuBackend::start() {
    if (!info.problem.empty()) return {Code::device_unavailable, info.problem};
    const auto tuning = choose_tuning(driver->description.vendor_id);
    ZLANE_TRY(tuning);
    traits.tuning = for_webgpu(*tuning);
    auto buffer = driver->create_buffer(most_slots * slot_alignment, Usage::storage);
    ZLANE_TRY(buffer);
    placeholder = std::move(*buffer);
    if (info.software) ZLANE_TRY(check_long_loops(*this));
    return examine_waves();
}

/// Chooses a wave that no subgroup is narrower than: see dialect/wgsl/waves.wgsl. Where a vendor's compiler
/// picks a size for each kernel, its row of tuning has the narrowest.
Status WebGpuBackend::examine_waves() {
    const Description& device = driver->description;
    std::string problem = wave_problem_of(device);
    if (problem.empty()) {
        const bool one_size = device.fewest_lanes != 0 && device.fewest_lanes == device.most_lanes;
        info.wave_size = 32;
        wave_is_subgroup_ = true;  // The probe then sees the subgroup's own lanes.
        const auto lanes = one_size ? device.fewest_lanes : find_subgroup_size(*this);
        ZLANE_TRY(lanes);
        pipelines.clear();

        info.wave_size = std::bit_floor(std::min({*lanes, traits.tuning.wave_size, 32U}));
        const bool is_steady = one_size || device.software || device.vendor_id == nvidia_tuning.vendor_id;
        wave_is_subgroup_ = is_steady && info.wave_size == *lanes;
        const auto found =
            *lanes < 4 ? std::string("its subgroups have fewer than 4 lanes") : find_wave_problem(*this);
        ZLANE_TRY(found);
        problem = *found;
    }
    if (!problem.empty()) rule_out_waves(info, traits, problem);
    return {};
}

std::unique_ptr<Allocation> WebGpuBackend::enter(slots::NumberedBuffer buffer) {
    return std::make_unique<BufferAllocation>(std::static_pointer_cast<WebGpuBackend>(shared_from_this()),
                                              space->add(std::move(buffer)));
}

Result<std::unique_ptr<Allocation>> WebGpuBackend::allocate(std::uint64_t bytes, Memory memory) {
    Result<std::unique_ptr<Allocation>> host = std::unique_ptr<Allocation>();
    if (memory == Memory::host) host = allocate_on_host(round_up(bytes, 16));
    ZLANE_TRY(host);
    return mirror(bytes, *host);
}

/// With a null `host`, this is plain device memory.
Result<std::unique_ptr<Allocation>> WebGpuBackend::mirror(std::uint64_t bytes,
                                                          std::unique_ptr<Allocation>& host) {
    bytes = round_up(bytes, 16);
    auto object = driver->create_buffer(bytes, Usage::storage);
    ZLANE_TRY(object);
    return enter({.object = std::move(*object), .size = bytes, .host = std::move(host)});
}

Result<Buffer> WebGpuBackend::wrap(void* handle) {
    auto buffer = driver->retain(handle);
    ZLANE_TRY(buffer);
    if (buffer->size > slots::largest_buffer) {
        return Status(Code::invalid_argument, "the buffer has " + std::to_string(buffer->size) +
                                                  " bytes, and addresses stop at " +
                                                  std::to_string(slots::largest_buffer));
    }
    buffer->size -= buffer->size % 4;
    return Access::make_buffer(enter(std::move(*buffer)));
}

Status WebGpuBackend::prepare_all(KernelSet kernels) {
    std::vector<Pipeline*> wanted;
    for (const Kernel* kernel : kernels) wanted.push_back(&pipelines.general(*kernel, {}));
    return pipelines.build(std::move(wanted), true);
}

Status WebGpuBackend::read_later(void* encoder, BufferRange from, Readback& readback) {
    auto taken = take_readback(from.size);
    ZLANE_TRY(taken);
    readback = std::move(*taken);
    return driver->copy(encoder, {readback.buffer.get(), 0, from.size}, from);
}

Status WebGpuBackend::read(Readback& readback, WritableBytes to) {
    ZLANE_TRY(driver->read(readback.buffer.get(), to));
    give_back(std::exchange(readback, {}));
    return {};
}

Result<WebGpuBackend::Readback> WebGpuBackend::take_readback(std::uint64_t bytes) {
    const std::uint64_t size =
        std::min(std::bit_ceil(std::max<std::uint64_t>(bytes, 4096)), info.max_buffer_bytes);
    {
        const std::lock_guard lock(readbacks_mutex_);
        if (auto idle = idle_readbacks_.extract(size)) return Readback{std::move(idle.mapped()), size};
    }
    auto buffer = driver->create_buffer(std::max(size, bytes), Usage::readback);
    ZLANE_TRY(buffer);
    return Readback{std::move(*buffer), size};
}

void WebGpuBackend::give_back(Readback readback) {
    constexpr std::uint64_t largest_kept = 64 << 20;
    constexpr std::size_t kept_of_a_size = 2;
    const std::lock_guard lock(readbacks_mutex_);
    if (readback.size <= largest_kept && idle_readbacks_.count(readback.size) < kept_of_a_size)
        idle_readbacks_.emplace(readback.size, std::move(readback.buffer));
}

}  // namespace zlane::detail::webgpu
