// Naming outputs, and deciding whether they may be written.
#pragma once

#include <memory>
#include <set>

#include "inputs.hpp"
#include "output.hpp"

namespace zlane::cli {

class Destinations {
public:
    Destinations(const Options& options, const std::vector<Input>& inputs, Console& console);

    /// The one output that all inputs go to; null if each has its own.
    std::unique_ptr<Output> open_common();

    std::unique_ptr<Output> open_for(const Input& input);

    /// Publishes an output from `open_for`, and sees to it that no later one replaces it.
    void publish(Output& output, bool durable);

private:
    [[nodiscard]] std::string path_for(const Input& input) const;
    [[nodiscard]] std::unique_ptr<Output> open_standard() const;
    std::unique_ptr<Output> open(const std::string& path, const std::string& model);

    const Options& options_;
    Console& console_;
    std::size_t input_count_;
    std::set<FileStatus::Identity> inputs_;
    std::set<FileStatus::Identity> written_;
};

}  // namespace zlane::cli
