// One row of the primitives' benchmark: its input, its right answer, and its arrays on a device.
#pragma once

#include "bench.hpp"

namespace zlane::bench {

enum class Primitive { scan, sort, compact, fill };

struct Recipe {
    const char* name;
    Primitive primitive;
    Type type = Type::u32;
    bool values = false;     ///< A sort has 32-bit values.
    bool skewed = false;     ///< Each key is the AND of four random ones.
    unsigned algorithm = 0;  ///< A ScanAlgorithm or SortAlgorithm.
};

struct Job {
    Job(const Recipe& what, std::uint64_t elements, unsigned threads);

    Recipe recipe;
    std::uint64_t count;
    std::vector<std::uint8_t> input;
    std::vector<std::uint8_t> extra;  ///< Values or flags.
    std::vector<std::uint8_t> expected;
    std::vector<std::uint8_t> expected_values;
};

constexpr std::uint8_t fill_byte = 0x5C;

class DeviceJob {
public:
    DeviceJob(const Device& owner, const Job& source);

    void poison() const;

    /// Throws unless every output is right.
    void verify() const;

    const Device& device;
    const Job& job;
    Buffer input;
    Buffer extra;
    Buffer output;
    Buffer extra_output;  ///< Values, or the count kept.
};

Measurement run_zlane(const DeviceJob& arrays, const Options& options);

/// `arrays` are on a `cuda` device. For a fill, the peer is cudaMemset.
Measurement run_cub(const DeviceJob& arrays, const Options& options);
std::string describe_cub();

void run_primitives_suite(const Options& options, const std::vector<Device>& devices, Report& report);

}  // namespace zlane::bench
