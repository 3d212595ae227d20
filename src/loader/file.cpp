#include "loader/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace zlane::loading {
namespace {

// As POSIX has them: a negative result is a failure, whose cause is in errno.
#if defined(_WIN32)
int open_to_read(const std::filesystem::path& path) {
    return _wopen(path.c_str(), _O_RDONLY | _O_BINARY | _O_NOINHERIT);
}

std::int64_t read_at(int descriptor, char* to, std::uint32_t size, std::uint64_t offset) {
    OVERLAPPED place{};
    place.Offset = DWORD(offset);
    place.OffsetHigh = DWORD(offset >> 32);
    DWORD count = 0;
    if (ReadFile(HANDLE(_get_osfhandle(descriptor)), to, size, &count, &place) ||
        GetLastError() == ERROR_HANDLE_EOF)
        return count;
    errno = EIO;
    return -1;
}
#else
int open_to_read(const std::filesystem::path& path) { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); }

std::int64_t read_at(int descriptor, char* to, std::uint32_t size, std::uint64_t offset) {
    return ::pread(descriptor, to, size, off_t(offset));
}
#endif

LoadFailure unreadable(const std::string& cause, int system_error = 0) {
    return {.cause = {Code::unreadable, "cannot read the file: " + cause}, .system_error = system_error};
}

LoadFailure unreadable(int error) { return unreadable(std::generic_category().message(error), error); }

}  // namespace

Result<ByteRange> resolve(ByteRange range, std::uint64_t source_bytes) {
    if (range.stop == UINT64_MAX) range.stop = std::max(source_bytes, range.start);
    if (range.start <= range.stop && range.stop <= source_bytes) return range;
    return Status(Code::truncated, "truncated: bytes " + std::to_string(range.start) + " to " +
                                       std::to_string(range.stop) + " are not among the source's " +
                                       std::to_string(source_bytes));
}

File::~File() {
    if (is_open()) ::close(descriptor_);
}

Verdict File::measure(const std::filesystem::path& path, std::uint64_t& size) {
    // The system would take a null character for the end of the name, and open another file.
    if (path.native().find(std::filesystem::path::value_type()) != std::string::npos)
        return unreadable("its name has a null character");
    std::error_code error;
    size = std::filesystem::file_size(path, error);
    if (error == std::errc::not_supported)
        return unreadable("it is not a regular file, and can only be decoded as a stream");
    return error ? unreadable(error.default_error_condition().value()) : Verdict();
}

Verdict File::open(const std::filesystem::path& path) {
    descriptor_ = open_to_read(path);
    return is_open() ? Verdict() : unreadable(errno);
}

Verdict File::read(WritableBytes to, std::uint64_t offset) const {
    for (std::uint64_t done = 0; done < to.size;) {
        const auto wanted = std::uint32_t(std::min<std::uint64_t>(to.size - done, 1 << 30));
        const std::int64_t count =
            read_at(descriptor_, static_cast<char*>(to.data) + done, wanted, offset + done);
        if (count == 0) return unreadable("it has become shorter");
        if (count < 0 && errno != EINTR) return unreadable(errno);
        if (count > 0) done += std::uint64_t(count);
    }
    return {};
}

}  // namespace zlane::loading
