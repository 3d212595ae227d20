// One row of the primitives' benchmark: its input, its right answer, and its arrays on a device.
#pragma once

#include "bench.hpp"

namespace zlane::bench {

enum class Primitive { scan, sort, compact, fill, unshuffle };

struct Recipe {
    const char* name;
    Primitive primitive;
    Type type = Type::u32;
    bool values = false;     ///< A sort has 32-bit values.
    bool skewed = false;     ///< Each key is the AND of four random ones.
    unsigned algorithm = 0;  ///< A ScanAlgorithm or SortAlgorithm.
    Shuffle shuffle = Shuffle::none;
    std::uint32_t element_bytes = 1;  ///< Of the shuffle. A row's count is of 4-byte words all the same.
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

/// The size of each item of an `unshuffle`: a block as Blosc makes them, or all of a shorter input.
inline std::uint64_t shuffled_item_bytes(const Job& job) {
    return std::min<std::uint64_t>(job.input.size(), 256 << 10);
}

class DeviceJob {
public:
    DeviceJob(const Device& owner, const Job& source);

    void poison() const;

    /// Throws unless every output is right.
    void verify() const;

    /// Throws unless the output is the input.
    void verify_copy() const;

    const Device& device;
    const Job& job;
    Buffer input;
    Buffer extra;
    Buffer output;
    Buffer extra_output;  ///< Values, or the count kept.
};

Measurement run_zlane(const DeviceJob& arrays, const Options& options);

/// `arrays` are on a `cuda` device. For a fill, the peer is cudaMemset, and for an unshuffle, cudaMemcpy.
Measurement run_cub(const DeviceJob& arrays, const Options& options);
std::string describe_cub();

void run_primitives_suite(const Options& options, const std::vector<Device>& devices, Report& report);

}  // namespace zlane::bench
