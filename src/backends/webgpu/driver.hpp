// The WebGPU calls that the backend makes. wgpu/ makes them on wgpu-native, and browser/ on a page's own
// device.
#pragma once

#include <string>

#include "backends/slots/address_space.hpp"

namespace zlane::detail::webgpu {

using slots::Object;

/// What a device says of itself. The limits are WebGPU's.
struct Description {
    std::string name;
    std::string driver;
    std::uint32_t vendor_id = 0;  ///< On the PCI bus.
    bool software = false;
    bool in_browser = false;

    bool subgroups = false;
    bool subgroup_barrier = false;   ///< wgpu's extension of WGSL.
    bool wide_integers = false;      ///< Another, for 64 bits.
    std::uint32_t fewest_lanes = 0;  ///< In a subgroup; 0 if it does not say.
    std::uint32_t most_lanes = 0;

    std::uint64_t buffer_bytes = 0;
    std::uint64_t binding_bytes = 0;
    std::uint32_t storage_buffers = 0;
    std::uint32_t shared_bytes = 0;
    std::uint32_t group_threads = 0;
    std::uint32_t groups = 0;
    double seconds_per_tick = 0;  ///< 0 if it has no timestamps.
};

enum class Usage { storage, uniform, readback, timestamps };

struct BufferRange {
    void* buffer = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

struct Dispatch {
    Object pipeline;
    Object bind_group;
    std::uint32_t groups = 0;
};

/// Safe to call from any thread, but for an encoder. Offsets and sizes are multiples of 4.
class Driver {
public:
    Driver() = default;
    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;
    virtual ~Driver() = default;

    virtual Result<Object> create_buffer(std::uint64_t bytes, Usage usage) = 0;

    /// Takes a reference to one of the caller's buffers, which must be for storage.
    virtual Result<slots::NumberedBuffer> retain(void* buffer) = 0;

    /// Takes effect before whatever is submitted next.
    virtual Status write(void* buffer, std::uint64_t offset, Bytes from) = 0;

    /// From the start of a readback buffer, once the work that was submitted for it has ended.
    virtual Status read(void* buffer, WritableBytes to) = 0;

    /// Binding 0 is a uniform buffer, and `slots` storage buffers follow. A browser returns at once. If it
    /// `may_wait`, it builds in the background, and the next `create_encoder` waits for that. Otherwise it
    /// builds when the pipeline is first used.
    virtual Result<Object> create_pipeline(const char* name, const std::string& wgsl, std::size_t slots,
                                           bool may_wait) = 0;
    virtual Result<Object> create_bind_group(std::span<const BufferRange> bindings) = 0;

    virtual Result<Object> create_encoder() = 0;
    virtual Status compute_pass(void* encoder, std::span<const Dispatch> dispatches) = 0;
    virtual Status copy(void* encoder, BufferRange to, BufferRange from) = 0;

    /// Finishes the encoder, and returns a ticket for `wait`.
    virtual Result<std::uint64_t> submit(void* encoder) = 0;
    virtual Status wait(std::uint64_t ticket) = 0;

    /// These three only where there are timestamps. `resolve` writes 8 bytes for each.
    virtual Result<Object> create_queries(std::uint32_t /*count*/) { return no_timestamps(); }
    virtual Status timestamp(void* /*encoder*/, void* /*queries*/, std::uint32_t /*index*/) {
        return no_timestamps();
    }
    virtual Status resolve(void* /*encoder*/, void* /*queries*/, BufferRange /*to*/) {
        return no_timestamps();
    }

    static Status no_timestamps() {
        return {Code::device_unavailable, "this device has no timestamp queries"};
    }

    Description description;
};

}  // namespace zlane::detail::webgpu
