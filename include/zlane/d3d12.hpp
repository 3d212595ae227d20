// Inside a Direct3D 12 engine: its device, its buffers and its command lists.
#pragma once

#include "zlane/commands.hpp"

// As in d3d12.h, which may be included before this or after it.
struct ID3D12Device;
struct ID3D12GraphicsCommandList;
struct ID3D12Resource;

namespace zlane::d3d12 {

/// A device on the caller's, to which it keeps a reference. That needs shader model 6.0, 64-bit integers and
/// resource binding tier 3, and the error names what it lacks. `Device::info` says what it can run.
///
/// zlane creates a compute queue of its own, for `Commands::create`, `upload`, `download`, dictionaries,
/// loads and streams. Here it submits a few small dispatches to that, which test the driver, and waits for
/// them. The Device must outlive the work that was recorded.
ZLANE_API Result<Device> adopt(ID3D12Device* device);

/// Gives addresses to a range of one of the caller's buffers, for as long as the result lives, and keeps a
/// reference to it. Keep the result until the work that uses it has run.
///
/// The buffer has D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS, which rules out upload and readback heaps.
/// `offset` is a multiple of 16. The range ends with the buffer at the latest, has at most
/// `DeviceInfo::max_buffer_bytes`, and leaves out the bytes after its last multiple of 4.
ZLANE_API Result<Buffer> wrap(const Device& device, ID3D12Resource* buffer, std::uint64_t offset = 0,
                              std::uint64_t size = UINT64_MAX);

/// The buffer in which a range lies, at `range.offset`. zlane's own are in D3D12_RESOURCE_STATE_COMMON
/// between submissions, and may be transitioned like any other.
inline ID3D12Resource* resource_of(Span range) {
    return reinterpret_cast<ID3D12Resource*>(static_cast<std::uintptr_t>(range.buffer));
}

/// Commands that go into the caller's direct or compute list, which is open and outside a render pass. Making
/// them is cheap. `submit`, `wait` and `run` fail: those are the caller's business.
///
/// Recording never submits, waits, creates a resource or a descriptor, or builds a pipeline, so call
/// `prepare` or `prepare_decode` first. An operation that has not been prepared fails, and records nothing.
///
/// **Resource states.** Every buffer that an operation is given, counts, tables and scratch included, is in
/// D3D12_RESOURCE_STATE_UNORDERED_ACCESS, or in COMMON to be promoted to that. It stays so: zlane transitions
/// none of them. That holds for `Commands::copy` too, which is a dispatch.
///
/// **First and last access.** Both are reads and writes of a compute shader, through unordered access views.
/// zlane records no barrier before the first or after the last, so place a transition or a UAV barrier there.
/// The operations of one `Commands` are ordered among themselves, and can share scratch. The barriers inside
/// them name no resource, and so wait for all unordered access before them, yours included.
///
/// **State.** Each operation sets the pipeline state, the compute root signature with all its arguments, and
/// the descriptor heaps: zlane's own for views, and none for samplers. Afterwards set your heaps again, and
/// then your descriptor tables, those for graphics too.
///
/// **Queues.** A resource in that state belongs, whole, to one queue at a time, even if it is only read.
/// zlane's own queue counts: let an upload or a load end before your list uses any of the same resources,
/// such as a dictionary's. The sizes of indirect dispatches pass through a buffer of the Device's, which has
/// one for direct lists and one for compute lists. So for two queues of one type that run at once, adopt
/// twice.
inline Result<Commands> commands(const Device& device, ID3D12GraphicsCommandList* list);

/// The same with a timing. They create query heaps and readback buffers. Ticks are read at the frequency of
/// zlane's own compute queue.
ZLANE_API Result<Commands> timed_commands(const Device& device, ID3D12GraphicsCommandList* list,
                                          Timing timing);

inline Result<Commands> commands(const Device& device, ID3D12GraphicsCommandList* list) {
    return timed_commands(device, list, Timing::none);
}

}  // namespace zlane::d3d12
