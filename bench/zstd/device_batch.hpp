// A workload in a device's memory, for any contender to decode.
#pragma once

#include "zstd/workloads.hpp"

namespace zlane::bench {

class DeviceBatch {
public:
    DeviceBatch(const Device& owner, const Workload& source);

    /// Overwrites the output.
    void poison() const;

    /// Throws unless every byte of the output is right.
    void verify() const;

    const Device& device;
    const Workload& workload;
    Buffer input;
    Buffer pinned_input;  ///< If the workload comes from the host.
    Buffer output;
    std::vector<Item> items;

private:
    Buffer window_;  ///< Host memory that poison and output pass through.
};

Measurement run_zlane(const DeviceBatch& batch, const Options& options);

/// `batch` is on the `cpu` device.
Measurement run_libzstd(const DeviceBatch& batch, const Options& options);
std::string describe_libzstd(const Options& options);

/// For these two, `batch` is on a `cuda` device.
Measurement run_zlane_on_stream(const DeviceBatch& batch, const Options& options);
Measurement run_nvcomp(const DeviceBatch& batch, const Options& options);
std::string describe_nvcomp();

}  // namespace zlane::bench
