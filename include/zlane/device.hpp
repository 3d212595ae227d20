// Finding and opening devices, and moving bytes to and from them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "zlane/memory.hpp"
#include "zlane/status.hpp"

namespace zlane {

namespace detail {
struct DeviceState;
}

enum class DeviceKind { cpu, cuda, vulkan, webgpu, d3d12 };

/// A set of operations; all of them unless one is turned off. `decode` stands for loads and streams too.
struct Operations {
    bool decode = true;
    bool scan = true;  ///< With `ScanAlgorithm::automatic`. Also `reduce`.
    bool sort = true;
    bool compact = true;  ///< Also `runs`.
    bool fill = true;     ///< Also `write_arguments`, `unshuffle` and `copy_boxes`.
};

struct ZLANE_ABI DeviceInfo {
    DeviceKind kind = DeviceKind::cpu;
    std::string id;                      ///< What `Device::open` takes: "cpu", "cuda:0", "vulkan:1".
    std::string name;                    ///< What the driver calls it.
    std::uint32_t wave_size = 1;         ///< Lanes that run in step.
    std::uint64_t memory_bytes = 0;      ///< 0 if unknown.
    std::uint64_t max_buffer_bytes = 0;  ///< The largest single allocation.
    bool software = false;               ///< A GPU API that runs on the CPU, such as lavapipe.
    std::string problem;                 ///< Why it cannot be opened; empty if it can.
    Operations operations{};             ///< What it can run. None if it has a `problem`.
    std::string limitation{};  ///< Why it opens and yet lacks some `operations`; empty if it has all.
    std::string driver{};      ///< On Vulkan, WebGPU and Direct3D 12, the driver's name and version.
};

/// Every device, `cpu` last. An API that has no device at all gets one entry, whose `problem` says why.
/// This starts the GPU drivers, which can take half a second, and tests those whose promises are not enough.
/// Empty if the host is out of memory.
ZLANE_API std::vector<DeviceInfo> list_devices();

struct DeviceOptions {
    unsigned threads = 0;  ///< Threads of the `cpu` device; 0 for one a core.
};

/// Memory that an `Allocator` has provided.
struct AllocatedMemory {
    /// At least the bytes that were asked for, at a multiple of 16. On Vulkan it comes from `vulkan::span`,
    /// of a buffer with `scratch_usage` and both transfer usages. On WebGPU and Direct3D 12 it comes from
    /// `wrap`.
    Span span;
    void* data = nullptr;    ///< The host's pointer: for `Memory::host`, and for all memory of `cpu`.
    void* handle = nullptr;  ///< The allocator's own.
};

/// Provides the memory of a device's buffers: the caller's, and those in which loads, streams, range
/// readers, dictionaries and transfers work. Any thread may call these, several at a time. They must not
/// throw, nor own the `Device`.
struct Allocator {
    /// `bytes` is a multiple of 16, and not 0. An empty span leaves this request to zlane, but for
    /// `Memory::host` on WebGPU: there the span is always empty, and `data`, if it is set, is the memory, at
    /// a multiple of 16. After `out_of_memory` the pool gives up its idle memory, and asks again.
    std::function<Result<AllocatedMemory>(std::uint64_t bytes, Memory memory)> allocate{};
    std::function<void(const AllocatedMemory& allocated, Memory memory)> free{};
};

/// A shared handle to an open device. Copies are cheap, and any number of threads may use one at a time.
class ZLANE_API Device {
public:
    /// Opens "cpu", or "cuda", "vulkan", "webgpu" or "d3d12" with or without ":N", or says why it cannot.
    /// "auto" is the first of CUDA, a Vulkan GPU, a WebGPU one and `cpu` that works; no other name falls
    /// back.
    static Result<Device> open(std::string_view id = "auto", const DeviceOptions& options = {});

    [[nodiscard]] const DeviceInfo& info() const;

    /// Uninitialised memory. A size of zero is allowed.
    Result<Buffer> allocate(std::uint64_t bytes, Memory memory = Memory::device) const;

    /// The same from the device's pool, which takes the memory back when the buffer is destroyed. Once the
    /// pool is warm, neither step calls the driver. It keeps at most an eighth of a GPU's memory idle, or
    /// 256 MiB on other devices, and gives that up before an allocation fails.
    Result<Buffer> allocate_pooled(std::uint64_t bytes, Memory memory = Memory::device) const;

    /// Frees the pool's idle memory, and returns how many bytes that was.
    std::uint64_t trim_pool() const;

    /// Later memory comes from it, or with neither function from the driver again. Memory goes back to where
    /// it came from. The pool is trimmed.
    Status set_allocator(Allocator allocator) const;

    /// A new buffer that holds a copy of `from`.
    Result<Buffer> upload(Bytes from) const;

    /// Copies all of `from` to the start of `to`, and waits for the copy. Pageable memory is staged by
    /// several threads, and pinned memory is copied from where it lies. `download` does the same.
    Status upload(Span to, Bytes from) const;

    /// Fills all of `to` from the start of `from`, and waits for the copy.
    /// Work that writes `from` must have finished.
    Status download(WritableBytes to, Span from) const;

private:
    friend struct detail::Access;
    Device() = default;
    std::shared_ptr<detail::DeviceState> state_;
};

}  // namespace zlane
