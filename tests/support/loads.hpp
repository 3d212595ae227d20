// Running a load from every kind of source into every kind of destination.
#pragma once

#include <deque>

#include "support/devices.hpp"

namespace zlane::test {

enum class From { host, pinned, device, file };
enum class To { pooled, pooled_on_host, vector, device, host, each_on_device, each_on_host };
constexpr std::size_t kinds_of_source = 4;
constexpr std::size_t kinds_of_destination = 7;

/// Keeps the memory and the files behind the sources that it makes.
class SourceMaker {
public:
    explicit SourceMaker(Device device);
    SourceMaker(const SourceMaker&) = delete;
    SourceMaker& operator=(const SourceMaker&) = delete;
    ~SourceMaker();

    /// Host memory is an allocation of just that size.
    Source make(From from, const Data& bytes);

    std::filesystem::path write_file(const Data& bytes);
    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

private:
    Device device_;
    std::filesystem::path folder_;
    std::size_t files_ = 0;
    std::deque<Data> copies_;
    std::vector<Buffer> buffers_;
};

struct LoadedItem {
    Code code = Code::ok;
    std::uint64_t offset = 0;
    Data content{};

    bool operator==(const LoadedItem&) const = default;
};

std::ostream& operator<<(std::ostream& stream, const LoadedItem& item);

/// Runs a load of so many items into a destination of that kind, and fails the test if a byte outside it
/// changes. A destination of the caller's has `room` bytes: for all the items, or for each.
std::vector<LoadedItem> run_load(const Device& device, Load load, std::size_t items, To to = To::pooled,
                                 std::size_t room = 0, const LoaderOptions& options = {});

/// From the message that refuses a smaller one. With it a submission takes one full block.
std::uint64_t least_loader_budget(const Device& device);

}  // namespace zlane::test
