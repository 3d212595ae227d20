// Choosing a device for each job, and --list-devices.
#pragma once

#include "options.hpp"
#include "zlane/dictionary.hpp"

namespace zlane::cli {

struct Engine {
    Device device;
    Dictionaries dictionaries;
};

class Engines {
public:
    /// Reads the dictionary, and opens the device that was named. For "auto" that is `cpu`.
    explicit Engines(const Options& options);

    [[nodiscard]] const Engine& usual() const { return usual_; }

    /// For "auto", a GPU if the file is large enough to repay starting one.
    const Engine& for_file(std::uint64_t bytes);

    /// A patch's window may be as large as its old file.
    [[nodiscard]] std::uint64_t max_window_bytes() const;

private:
    [[nodiscard]] Engine open(const std::string& id) const;

    const Options& options_;
    std::string dictionary_;
    Engine usual_;
    std::optional<Engine> best_;
};

void print_devices(const std::vector<DeviceInfo>& devices);

}  // namespace zlane::cli
