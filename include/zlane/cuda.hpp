// Inside a CUDA program: its context, its streams and its graphs. This header needs none of CUDA's.
#pragma once

#include <functional>

#include "zlane/commands.hpp"

struct CUctx_st;     // What a CUcontext points to.
struct CUstream_st;  // What a cudaStream_t or a CUstream points to.

/// In a build without CUDA these functions exist, and fail with `device_unavailable`.
namespace zlane::cuda {

/// A device on the caller's context, or with null on the one that is current in this thread. The context must
/// outlive it. (`Device::open("cuda:N")` uses the primary context, which is the CUDA runtime's.)
ZLANE_API Result<Device> adopt(CUctx_st* context = nullptr);

/// Commands that go to the caller's stream, which belongs to the context of `device`: any device of kind
/// `cuda`. Null is the legacy default stream. Making them is cheap, and calls no CUDA function.
///
/// Each operation is launched as it is recorded, so a stream that is being captured captures it. That is
/// kernel launches alone, or for `Commands::copy` one asynchronous copy: nothing synchronizes or allocates.
/// Loading a kernel could do both, so call `prepare` or `prepare_decode` first. An operation that has not
/// been prepared fails, and launches nothing.
///
/// Waiting is the caller's business: `submit`, `wait` and `run` fail, and the destructor does not wait.
/// The device and the memory must outlive the work, and any graph that holds it.
inline Result<Commands> commands(const Device& device, CUstream_st* stream);

/// The same with a timing, which records events, and is not for a stream that is being captured.
ZLANE_API Result<Commands> timed_commands(const Device& device, CUstream_st* stream, Timing timing);

inline Result<Commands> commands(const Device& device, CUstream_st* stream) {
    return timed_commands(device, stream, Timing::none);
}

/// Marks the work that is on the stream now. The function that comes back waits for that work, and for none
/// that is queued later. It suits `Load::wait_for`.
ZLANE_API Result<std::function<Status()>> mark(const Device& device, CUstream_st* stream);

}  // namespace zlane::cuda
