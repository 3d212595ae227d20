#include "frame_reader.hpp"

#include <algorithm>

#include "failure.hpp"
#include "formats.hpp"

namespace zlane::cli {
namespace {

constexpr const char* shrank = "truncated: it shrank while it was being read";

}  // namespace

const char* FrameReader::bytes_at(std::uint64_t position, std::size_t needed) {
    if (position < page_start_ || position + needed > page_start_ + page_size_) {
        page_start_ = position;
        for (page_size_ = 0; page_size_ < needed;) {
            const WritableBytes room{&page_[page_size_], page_.size() - page_size_};
            const std::int64_t count = read_some_at(file_.descriptor(), room, position + page_size_);
            if (count < 0) fail_with_errno("cannot read it");
            if (count == 0) throw Failure(shrank);
            page_size_ += static_cast<std::size_t>(count);
        }
    }
    return page_.data() + (position - page_start_);
}

std::optional<FrameInfo> FrameReader::next() {
    const std::uint64_t left = size_ - position_;
    if (left == 0) {
        // The content of the last block was stepped over, so no read would have missed it.
        if (status_of(file_.descriptor()).value_or(FileStatus{}).size < size_) throw Failure(shrank);
        return std::nullopt;
    }
    if (position_ == 0) {
        const std::size_t signature = std::min<std::uint64_t>(left, longest_signature);
        if (const auto format = other_format({bytes_at(0, signature), signature}))
            throw Failure("it is " + *format);
    }
    std::string unreadable;
    auto frame = read_frame(position_, size_, [&](std::uint64_t position, std::size_t bytes) -> const void* {
        try {
            return bytes_at(position, bytes);
        } catch (const Failure& failure) {
            unreadable = failure.what();
            return nullptr;
        }
    });
    if (!frame) throw Failure(unreadable.empty() ? frame.status().message() : unreadable);
    position_ += frame->size;
    return *std::move(frame);
}

}  // namespace zlane::cli
