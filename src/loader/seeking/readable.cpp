// `Readable`: one way to read at a position, from memory, a file, a device or the caller's function.
#include "zlane/readable.hpp"

#include <cstring>

#include "loader/file.hpp"
#include "runtime/try.hpp"

namespace zlane {

Readable::Readable(ReadAt read, const void* data, std::optional<std::uint64_t> size, bool concurrent)
    : read_(std::move(read)), data_(data), size_(size), concurrent_(concurrent) {}

Readable Readable::host(Bytes bytes) { return {nullptr, bytes.data, bytes.size, true}; }

Readable Readable::function(ReadAt read, std::optional<std::uint64_t> size) {
    return {std::move(read), nullptr, size, false};
}

Result<Readable> Readable::device(const Device& device, Span span) try {
    const auto download = [device, span](std::uint64_t position, WritableBytes to) -> Result<std::size_t> {
        ZLANE_TRY(device.download(to, span.subspan(position)));
        return to.size;
    };
    return function(download, span.size);
}
ZLANE_CATCH

Result<Readable> Readable::file(const std::filesystem::path& path) try {
    std::uint64_t size = 0;
    const auto opened = std::make_shared<loading::File>();
    if (const auto failure = loading::File::measure(path, size)) return failure->cause;
    if (const auto failure = opened->open(path)) return failure->cause;
    const auto read_at = [opened](std::uint64_t position, WritableBytes to) -> Result<std::size_t> {
        if (const auto failure = opened->read(to, position)) return failure->cause;
        return to.size;
    };
    return Readable(read_at, nullptr, size, true);
}
ZLANE_CATCH

Result<std::size_t> Readable::read(std::uint64_t position, WritableBytes to) const try {
    if (size_) to.size = std::min<std::uint64_t>(to.size, *size_ - std::min(position, *size_));
    if (to.size == 0) return to.size;
    if (data_) {
        std::memcpy(to.data, static_cast<const char*>(data_) + position, to.size);
        return to.size;
    }
    if (!read_) return Status(Code::invalid_argument, "the input has neither memory nor a function");
    for (std::size_t done = 0; done < to.size;) {
        const auto count = read_(position + done, {static_cast<char*>(to.data) + done, to.size - done});
        ZLANE_TRY(count);
        if (*count > to.size - done)
            return Status(Code::invalid_argument, "the input's function gave more than it was asked for");
        if (!size_) return *count;
        if (*count == 0) return Status(Code::unreadable, "cannot read the input: it has become shorter");
        done += *count;
    }
    return to.size;
}
ZLANE_CATCH

}  // namespace zlane
