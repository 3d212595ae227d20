// The way from the public handles to what is behind them.
#pragma once

#include <memory>

#include "runtime/pool.hpp"
#include "runtime/recording.hpp"
#include "runtime/workers.hpp"

namespace zlane::detail {

/// All that uses a device shares its memory pool and its threads. A thread waits only for those of the sets
/// listed before its own, so the sets cannot deadlock however many callers there are.
struct DeviceState {
    explicit DeviceState(std::shared_ptr<Backend> opened);

    const std::shared_ptr<Backend> backend;
    const std::shared_ptr<Pool> pool;
    Workers copiers;   ///< Read, copy and hash.
    Workers drivers;   ///< Submit to the device, and wait for it.
    Workers planners;  ///< Run a loader's jobs.
};

struct Access {
    static Device make_device(std::shared_ptr<Backend> backend) {
        Device device;
        device.state_ = std::make_shared<DeviceState>(std::move(backend));
        return device;
    }

    static Buffer make_buffer(std::unique_ptr<Allocation> allocation) {
        Buffer buffer;
        buffer.span_ = allocation->span;
        buffer.allocation_ = std::move(allocation);
        return buffer;
    }

    /// Commands over the user's own command buffer or stream.
    static Commands borrow(const Device& device, std::unique_ptr<CommandList> list, Timing timing) {
        Commands commands;
        commands.recording_ = std::make_unique<Recording>(device.state_->backend, std::move(list), timing,
                                                          Recording::Borrowed{});
        return commands;
    }

    /// Commands over a list of zlane's own.
    static Commands own(const Device& device, std::unique_ptr<CommandList> list,
                        Timing timing = Timing::none) {
        Commands commands;
        commands.recording_ = std::make_unique<Recording>(device.state_->backend, std::move(list), timing);
        return commands;
    }

    static DeviceState& state(const Device& device) { return *device.state_; }
    static Backend& backend(const Device& device) { return *device.state_->backend; }
    static Recording& recording(Commands& commands) { return *commands.recording_; }
};

inline bool runs_kernels(const Device& device) { return Access::backend(device).traits.runs_kernels; }

}  // namespace zlane::detail
