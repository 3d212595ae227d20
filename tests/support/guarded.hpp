// Ranges of one device buffer, with guard bytes between them.
#pragma once

#include "support/devices.hpp"

namespace zlane::test {

class GuardedRanges {
public:
    /// Plans a range that starts `misalignment` bytes past a multiple of 16, and returns its number.
    std::size_t add(std::size_t size, std::size_t misalignment = 0);

    /// The same, with content.
    std::size_t add(Bytes content, std::size_t misalignment = 0);

    /// Creates the buffer. What has no content is dirty.
    void upload(const Device& device);

    /// Reads the buffer back, and fails the test if a guard has changed.
    void download(const Device& device);

    [[nodiscard]] Span span(std::size_t range) const;

    [[nodiscard]] Span whole() const { return buffer_; }

    /// As last downloaded.
    template <class T = std::uint8_t>
    [[nodiscard]] std::vector<T> content(std::size_t range) const {
        std::vector<T> values(ranges_[range].size / sizeof(T));
        std::copy_n(&image_[ranges_[range].start], values.size() * sizeof(T),
                    reinterpret_cast<std::uint8_t*>(values.data()));
        return values;
    }

    static constexpr std::uint8_t dirt = 0xA7;

private:
    struct Range {
        std::size_t start;
        std::size_t size;
    };

    [[nodiscard]] std::vector<Range> guards() const;

    std::vector<Range> ranges_;
    Data image_ = Data(32, dirt);
    Buffer buffer_;
};

}  // namespace zlane::test
