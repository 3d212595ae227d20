#include "loader/seeking/headers.hpp"

#include "runtime/try.hpp"
#include "zstd/trailing.hpp"

namespace zlane {
namespace seeking {

const void* Headers::fetch(std::uint64_t position, std::size_t bytes) {
    if (input_.data()) return static_cast<const char*>(input_.data()) + position;
    if (position < page_start_ || position + bytes > page_start_ + page_size_) {
        const auto count = input_.read(position, page_);
        page_start_ = position;
        page_size_ = count ? *count : 0;
        failure_ = count.status();
        if (!count) return nullptr;
    }
    return page_.data() + (position - page_start_);
}

Result<FrameInfo> Headers::frame_at(std::uint64_t position, std::uint64_t end) {
    failure_ = {};
    auto frame =
        read_frame(position, end, [this](std::uint64_t at, std::size_t bytes) { return fetch(at, bytes); });
    if (frame.status().code() == Code::out_of_memory) failure_ = frame.status();
    ZLANE_TRY(failure_);
    return frame;
}

Result<std::uint64_t> Headers::follow(std::uint64_t position, std::uint64_t end, Trailing trailing,
                                      const std::function<void(FrameInfo)>& visit) {
    while (position < end) {
        auto frame = frame_at(position, end);
        if (trailing == Trailing::ignore && !input_failed() &&
            zstd::is_trailing(frame.status().code(), position, end - position))
            break;
        ZLANE_TRY(frame);
        position += frame->size;
        visit(*std::move(frame));
    }
    return position;
}

namespace {

Result<std::uint64_t> size_to_walk(const Readable& input) {
    if (const auto size = input.size()) return *size;
    return Status(Code::invalid_argument, "headers cannot be followed in an input of unknown size");
}

}  // namespace
}  // namespace seeking

FrameList read_frames(const Readable& input, Trailing trailing) try {
    const auto size = seeking::size_to_walk(input);
    if (!size) return {{}, size.status()};
    FrameList list;
    const auto keep = [&](FrameInfo frame) { list.frames.push_back(std::move(frame)); };
    list.status = seeking::Headers(input).follow(0, *size, trailing, keep).status();
    return list;
} catch (const std::bad_alloc&) {
    return {{}, detail::out_of_host_memory()};
}

Result<std::uint64_t> end_of_frames(const Readable& input) try {
    const auto size = seeking::size_to_walk(input);
    ZLANE_TRY(size);
    seeking::Headers headers(input);
    auto end = headers.follow(0, *size, Trailing::ignore, [](const FrameInfo&) {});
    if (end || headers.input_failed()) return end;
    return *size;
}
ZLANE_CATCH

}  // namespace zlane
