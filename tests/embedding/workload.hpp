// Every operation in one chain, on one range of device memory, with counts that only the device knows:
// decode values, compact them, sort and scan those that are kept, fill as many bytes, and copy the sums.
#pragma once

#include <array>
#include <memory>

#include "common.hpp"

namespace zlane::test {

using example::must;

class Workload {
public:
    static constexpr std::uint32_t count = 50'000;
    using Values = std::array<std::uint32_t, count>;

    /// The range, as the host writes and reads it.
    struct Image {
        Item item;
        ItemResult result;
        std::uint32_t kept;
        std::array<std::uint8_t, count> flags;
        Values frame, values, sorted, sums, copied;
    };

    /// The range is `sizeof(Image)` bytes, 8-byte aligned. The frame uses the dictionary, if it is given.
    explicit Workload(Span range, const Dictionaries& dictionary = {})
        : range_(range), options_{.dictionaries = dictionary} {}

    static Dictionaries dictionary(const Device& device);

    void prepare(const Device& device) const;
    [[nodiscard]] std::uint64_t scratch_bytes(const Device& device) const;
    void record(Commands& commands, Span scratch) const;

    /// New input, to put in the range.
    [[nodiscard]] std::unique_ptr<Image> input(std::uint32_t seed) const;

    /// Throws unless this is what the chain makes of `input(seed)`.
    static void check(const Image& image, std::uint32_t seed);

    static constexpr Limits limits{1, sizeof(Values), sizeof(Values)};
    [[nodiscard]] Batch batch() const;
    [[nodiscard]] Compact compaction() const;
    [[nodiscard]] Sort sorting() const;
    [[nodiscard]] Scan sums() const;
    [[nodiscard]] Fill filling() const;

private:
    [[nodiscard]] Count kept() const;

    Span range_;
    DecodeOptions options_;
};

}  // namespace zlane::test
