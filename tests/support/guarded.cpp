#include "support/guarded.hpp"

#include <algorithm>

#include "runtime/arithmetic.hpp"

// Sanitized builds have only devices whose addresses are host pointers.
#if defined(ZLANE_SANITIZE)
#include <sanitizer/asan_interface.h>
#define FORBID(address, size) ASAN_POISON_MEMORY_REGION(reinterpret_cast<void*>(address), size)
#define ALLOW(address, size) ASAN_UNPOISON_MEMORY_REGION(reinterpret_cast<void*>(address), size)
#else
#define FORBID(address, size) static_cast<void>(address), static_cast<void>(size)
#define ALLOW(address, size) FORBID(address, size)
#endif

namespace zlane::test {

std::size_t GuardedRanges::add(std::size_t size, std::size_t misalignment) {
    constexpr std::size_t guard_bytes = 32;
    const std::size_t start = detail::round_up(image_.size(), 16) + misalignment;
    image_.resize(start + size + guard_bytes, dirt);
    ranges_.push_back({start, size});
    return ranges_.size() - 1;
}

std::size_t GuardedRanges::add(Bytes content, std::size_t misalignment) {
    const std::size_t range = add(content.size, misalignment);
    std::copy_n(static_cast<const std::uint8_t*>(content.data), content.size, &image_[ranges_[range].start]);
    return range;
}

std::vector<GuardedRanges::Range> GuardedRanges::guards() const {
    std::vector<Range> between;
    std::size_t end = 0;
    for (const Range& range : ranges_) {
        between.push_back({end, range.start - end});
        end = range.start + range.size;
    }
    between.push_back({end, image_.size() - end});
    return between;
}

void GuardedRanges::upload(const Device& device) {
    buffer_ = must(device.upload(image_));
    for (const Range& guard : guards()) FORBID(buffer_.address() + guard.start, guard.size);
}

void GuardedRanges::download(const Device& device) {
    ALLOW(buffer_.address(), buffer_.size());
    must(device.download(image_, buffer_));
    for (const Range& guard : guards()) {
        const auto* first = &image_[guard.start];
        ASSERT_EQ(std::count(first, first + guard.size, dirt), guard.size) << "the guard at " << guard.start;
    }
}

Span GuardedRanges::span(std::size_t range) const {
    return buffer_.span().subspan(ranges_[range].start, ranges_[range].size);
}

}  // namespace zlane::test
