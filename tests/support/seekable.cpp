#include "support/seekable.hpp"

#include "support/frames.hpp"

namespace zlane::test {

Seekable Seekable::of(Random& random, const std::vector<std::size_t>& sizes, const Compression& how) {
    Seekable made;
    for (const std::size_t size : sizes) made.add(sample_content(random, size), how);
    return made;
}

void Seekable::add(const Data& more, const Compression& how) {
    const Data frame = compress(more, how);
    // A frame ends with the same 32 bits of XXH64 that a table has, so libzstd can work them out.
    const Data summed = how.checksum ? frame : compress(more, {.level = 1});
    std::uint32_t checksum = 0;
    for (std::size_t i = 1; i <= 4; ++i) checksum = checksum << 8 | summed[summed.size() - i];
    entries.push_back({std::uint32_t(frame.size()), std::uint32_t(more.size()), checksum});
    frames.insert(frames.end(), frame.begin(), frame.end());
    content.insert(content.end(), more.begin(), more.end());
}

void Seekable::add_skippable(std::size_t bytes) {
    const Data frame = skippable_frame(Data(bytes));
    entries.push_back({std::uint32_t(frame.size())});
    frames.insert(frames.end(), frame.begin(), frame.end());
}

Data Seekable::table() const {
    Data body;
    const auto put = [&](std::size_t word) {
        for (int shift = 0; shift < 32; shift += 8) body.push_back(std::uint8_t(word >> shift));
    };
    for (const Entry& entry : entries) {
        put(entry.input);
        put(entry.content);
        if (has_checksums) put(entry.checksum);
    }
    put(entries.size());
    body.push_back(has_checksums ? 0x80 : 0);
    put(0x8F92EAB1);
    return skippable_frame(body, 0xE);
}

std::size_t Seekable::input_before(std::size_t frame) const {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < frame; ++i) bytes += entries[i].input;
    return bytes;
}

std::size_t Seekable::content_before(std::size_t frame) const {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < frame; ++i) bytes += entries[i].content;
    return bytes;
}

}  // namespace zlane::test
