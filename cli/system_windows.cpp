#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <fcntl.h>
#include <io.h>
#include <windows.h>
// After windows.h.
#include <shellapi.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <mutex>

#include "system.hpp"

namespace zlane::cli {
namespace {

constexpr std::size_t largest_transfer = 1 << 30;
constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

std::recursive_mutex doomed_mutex;  ///< A thread may crash while it holds this.
std::wstring doomed_path;

std::wstring wide(const std::string& path) {
    return std::filesystem::path(std::u8string(path.begin(), path.end())).wstring();
}
HANDLE handle_of(int descriptor) { return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)); }

/// Sets errno from the last Windows error.
int failure() {
    errno = std::system_category().default_error_condition(static_cast<int>(GetLastError())).value();
    return -1;
}

HANDLE open_to_inspect(const std::string& path) {
    return CreateFileW(wide(path).c_str(), FILE_READ_ATTRIBUTES, share_all, nullptr, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

std::optional<FileStatus> describe(HANDLE handle) {
    if (handle == INVALID_HANDLE_VALUE) {
        failure();
        return std::nullopt;
    }
    BY_HANDLE_FILE_INFORMATION found{};
    if (GetFileType(handle) != FILE_TYPE_DISK || !GetFileInformationByHandle(handle, &found)) {
        return FileStatus{GetFileType(handle) == FILE_TYPE_PIPE ? FileKind::fifo : FileKind::other};
    }
    const auto join = [](DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; };
    FILE_BASIC_INFO basic{};
    GetFileInformationByHandleEx(handle, FileBasicInfo, &basic, sizeof basic);
    return FileStatus{
        found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FileKind::directory : FileKind::regular,
        join(found.nFileSizeHigh, found.nFileSizeLow),
        {found.dwVolumeSerialNumber, join(found.nFileIndexHigh, found.nFileIndexLow)},
        {join(found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime),
         static_cast<std::uint64_t>(basic.ChangeTime.QuadPart)}};
}

void remove_doomed() {
    const std::lock_guard lock(doomed_mutex);
    DeleteFileW(doomed_path.c_str());
}

BOOL WINAPI on_signal(DWORD /*kind*/) {
    remove_doomed();
    return FALSE;
}

LONG WINAPI on_crash(EXCEPTION_POINTERS* /*cause*/) {
    remove_doomed();
    return EXCEPTION_CONTINUE_SEARCH;
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path) {
    HANDLE handle = open_to_inspect(path);
    const auto status = describe(handle);
    if (status) CloseHandle(handle);
    return status;
}

std::optional<FileStatus> status_of(int descriptor) { return describe(handle_of(descriptor)); }

int open_file(const std::string& path, Opening how) {
    const bool reading = how == Opening::read;
    HANDLE handle =
        CreateFileW(wide(path).c_str(), reading ? GENERIC_READ : GENERIC_WRITE, share_all, nullptr,
                    reading || how == Opening::write_existing ? OPEN_EXISTING : CREATE_NEW, 0, nullptr);
    if (handle == INVALID_HANDLE_VALUE) return failure();
    return _open_osfhandle(reinterpret_cast<std::intptr_t>(handle), reading ? _O_RDONLY : _O_WRONLY);
}

std::int64_t read_some(int descriptor, WritableBytes room) {
    return _read(descriptor, room.data, static_cast<unsigned>(std::min(room.size, largest_transfer)));
}

std::int64_t read_some_at(int descriptor, WritableBytes room, std::uint64_t position) {
    if (_lseeki64(descriptor, static_cast<std::int64_t>(position), SEEK_SET) < 0) return -1;
    return read_some(descriptor, room);
}

std::int64_t write_some(int descriptor, Bytes bytes) {
    return _write(descriptor, bytes.data, static_cast<unsigned>(std::min(bytes.size, largest_transfer)));
}

int close_file(int descriptor) { return _close(descriptor); }
int sync_file(int descriptor) { return _commit(descriptor); }
int sync_name(const std::string& /*path*/) { return 0; }  // rename_file() writes through.

int resize_file(int descriptor, std::uint64_t size) {
    return _chsize_s(descriptor, static_cast<std::int64_t>(size)) == 0 ? 0 : -1;
}

int rename_file(const std::string& from, const std::string& to, bool replace) {
    const DWORD flags = MOVEFILE_WRITE_THROUGH | (replace ? MOVEFILE_REPLACE_EXISTING : 0);
    return MoveFileExW(wide(from).c_str(), wide(to).c_str(), flags) ? 0 : failure();
}

// An anonymous pipe cannot be waited on, only asked. Anything else fails the question, and is simply read.
bool wait_for_input(int descriptor, std::chrono::milliseconds patience) {
    for (const auto deadline = std::chrono::steady_clock::now() + patience;; Sleep(1)) {
        DWORD ready = 0;
        if (!PeekNamedPipe(handle_of(descriptor), nullptr, 0, nullptr, &ready, nullptr) || ready != 0)
            return true;
        if (std::chrono::steady_clock::now() >= deadline) return false;
    }
}

bool append_in_parallel(int /*descriptor*/, Bytes /*bytes*/) { return false; }
bool reserve_space(int /*descriptor*/, std::uint64_t /*size*/) { return true; }
bool skip_forward(int /*descriptor*/, std::uint64_t /*bytes*/) { return false; }

void copy_attributes(const std::string& from, int to_descriptor) {
    HANDLE source = open_to_inspect(from);
    if (source == INVALID_HANDLE_VALUE) return;
    FILETIME written{};
    if (GetFileTime(source, nullptr, nullptr, &written))
        SetFileTime(handle_of(to_descriptor), nullptr, nullptr, &written);
    CloseHandle(source);
}

bool is_terminal(int descriptor) {
    DWORD mode = 0;
    return GetConsoleMode(handle_of(descriptor), &mode) != 0;
}

bool address_space_is_scarce() { return false; }

std::vector<std::string> start_process(int /*argc*/, char** /*argv*/) {
    _setmode(0, _O_BINARY);
    _setmode(1, _O_BINARY);
    SetConsoleCtrlHandler(on_signal, TRUE);
    SetUnhandledExceptionFilter(on_crash);
    std::signal(SIGABRT, [](int) { remove_doomed(); });
    int count = 0;
    wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> arguments;
    for (int i = 0; i < count; ++i) {
        const std::u8string word = std::filesystem::path(words[i]).u8string();
        arguments.emplace_back(word.begin(), word.end());
    }
    LocalFree(words);
    return arguments;
}

void remove_on_signal(const std::string& path) {
    const std::lock_guard lock(doomed_mutex);
    doomed_path = wide(path);
}

void put_off_signals(const std::function<void()>& work) {
    const std::lock_guard lock(doomed_mutex);  // The handler runs on a thread of its own, and waits for this.
    work();
}

}  // namespace zlane::cli
