// The way from the public handles to what is behind them.
#pragma once

#include <memory>
#include <mutex>

#include "runtime/recording.hpp"

namespace zlane::detail {

struct DeviceState {
    std::shared_ptr<Backend> backend;
    std::mutex staging_mutex;
    Buffer staging;  ///< Pinned memory that uploads and downloads pass through.
};

struct Access {
    static Device make_device(std::shared_ptr<Backend> backend) {
        Device device;
        device.state_ = std::make_shared<DeviceState>();
        device.state_->backend = std::move(backend);
        return device;
    }

    static Buffer make_buffer(std::unique_ptr<Allocation> allocation) {
        Buffer buffer;
        buffer.span_ = allocation->span;
        buffer.allocation_ = std::move(allocation);
        return buffer;
    }

    /// Commands over the user's own command buffer or stream.
    static Commands borrow(const Device& device, std::unique_ptr<CommandList> list) {
        Commands commands;
        commands.recording_ = std::make_unique<Recording>(device.state_->backend, std::move(list));
        return commands;
    }

    static Backend& backend(const Device& device) { return *device.state_->backend; }
    static Recording& recording(Commands& commands) { return *commands.recording_; }
};

}  // namespace zlane::detail
