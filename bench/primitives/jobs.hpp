// One row of the primitives' benchmark: its input, its right answer, and its arrays on a device.
#pragma once

#include <array>

#include "bench.hpp"

namespace zlane::bench {

enum class Primitive { scan, reduce, sort, compact, runs, fill, unshuffle };

/// What a sort moves beside its keys. Both are of 32 bits.
enum class Payload { none, values, indices };

struct Recipe {
    const char* name;
    Primitive primitive;
    Type type = Type::u32;
    Operator op = Operator::sum;
    Payload payload = Payload::none;
    bool skewed = false;       ///< Each key is the AND of four random ones.
    unsigned algorithm = 0;    ///< A ScanAlgorithm or SortAlgorithm.
    bool below_65536 = false;  ///< Keys have only their low 16 bits set, and the sort is not told so.
    FloatOrder float_order = FloatOrder::total;
    /// Of a sort's rows, or 0; with `segments`, the most in one. Of runs, their mean.
    std::uint32_t length = 0;
    bool segments = false;                       ///< Their lengths are spread evenly over the powers of two.
    std::array<std::uint32_t, 3> item_bytes{4};  ///< Of a compaction's arrays; 0 after the last.
    bool bit_flags = false;
    Shuffle shuffle = Shuffle::none;
    std::uint32_t element_bytes = 1;  ///< Of the shuffle. A row's count is of 4-byte words all the same.
};

/// | Primitive | Inputs | Outputs |
/// | sort      | Keys, values, the offsets of rows or segments | Keys, values |
/// | compact   | Three arrays, flags | Three arrays, the count |
/// | runs      | Keys | Keys, lengths, nothing, the count |
///
/// The others have one of each.
template <class Array>
using JobArrays = std::array<Array, 4>;

struct Job {
    Job(const Recipe& what, std::uint64_t elements, unsigned threads);

    [[nodiscard]] std::uint64_t segment_count() const { return inputs[2].size() / 4 - 1; }

    Recipe recipe;
    std::uint64_t count;
    JobArrays<std::vector<std::uint8_t>> inputs;
    JobArrays<std::vector<std::uint8_t>> expected;
};

constexpr std::uint8_t fill_byte = 0x5C;

/// The size of each item of an `unshuffle`: a block as Blosc makes them, or all of a shorter input.
inline std::uint64_t shuffled_item_bytes(const Job& job) {
    return std::min<std::uint64_t>(job.inputs[0].size(), 256 << 10);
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
    JobArrays<Buffer> inputs;
    JobArrays<Buffer> outputs;
};

Measurement run_zlane(const DeviceJob& arrays, const Options& options);

/// `arrays` are on a `cuda` device. For a fill, the peer is cudaMemset, and for an unshuffle, cudaMemcpy.
Measurement run_cub(const DeviceJob& arrays, const Options& options);
std::string describe_cub();

void run_primitives_suite(const Options& options, const std::vector<Device>& devices, Report& report);

}  // namespace zlane::bench
