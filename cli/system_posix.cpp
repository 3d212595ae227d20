#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#if defined(__linux__)
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <future>

#include "system.hpp"

namespace zlane::cli {
namespace {

std::array<char, PATH_MAX> doomed_path;
std::atomic<bool> has_doomed_path{false};

void on_signal(int number) {
    if (has_doomed_path) unlink(doomed_path.data());
    std::signal(number, SIG_DFL);
    std::raise(number);
}

FileStatus describe(const struct stat& found) {
    const FileKind kind = S_ISREG(found.st_mode)    ? FileKind::regular
                          : S_ISDIR(found.st_mode)  ? FileKind::directory
                          : S_ISFIFO(found.st_mode) ? FileKind::fifo
                                                    : FileKind::other;
    return {kind,
            kind == FileKind::regular ? static_cast<std::uint64_t>(found.st_size) : 0,
            {found.st_dev, found.st_ino}};
}

template <class Call>
auto uninterrupted(const Call& call) {
    for (;;) {
        const auto result = call();
        if (result >= 0 || errno != EINTR) return result;
    }
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path) {
    struct stat found {};
    return stat(path.c_str(), &found) == 0 ? std::optional(describe(found)) : std::nullopt;
}

std::optional<FileStatus> status_of(int descriptor) {
    struct stat found {};
    return fstat(descriptor, &found) == 0 ? std::optional(describe(found)) : std::nullopt;
}

int open_file(const std::string& path, Opening how) {
    const int flags = how == Opening::read             ? O_RDONLY
                      : how == Opening::write_existing ? O_WRONLY
                                                       : O_RDWR | O_CREAT | O_EXCL;
    return uninterrupted(
        [&] { return open(path.c_str(), flags | O_CLOEXEC, how == Opening::create_private ? 0600 : 0666); });
}

std::int64_t read_some(int descriptor, WritableBytes room) {
    return uninterrupted([&] { return read(descriptor, room.data, room.size); });
}

std::int64_t write_some(int descriptor, Bytes bytes) {
    return uninterrupted([&] { return write(descriptor, bytes.data, bytes.size); });
}

int close_file(int descriptor) { return close(descriptor); }
int sync_file(int descriptor) { return fsync(descriptor); }

int sync_directory(const std::string& path) {
    const int descriptor = open_file(path, Opening::read);
    if (descriptor < 0) return -1;
    const bool synced = fsync(descriptor) == 0 || errno == EINVAL;  // Some file systems have nothing to do.
    close(descriptor);
    return synced ? 0 : -1;
}

int rename_file(const std::string& from, const std::string& to, bool replace) {
#if defined(RENAME_NOREPLACE)
    if (!replace) {
        const int result = renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE);
        if (result == 0 || (errno != EINVAL && errno != ENOSYS)) return result;
    }
#endif
    if (struct stat found{}; !replace && lstat(to.c_str(), &found) == 0) {
        errno = EEXIST;
        return -1;
    }
    return std::rename(from.c_str(), to.c_str());
}

// In memory-backed storage a write spends its time on getting pages, under a lock that a mapping does not
// take. The space is claimed first, so a store cannot fail. A disk gains nothing from this.
bool append_in_parallel([[maybe_unused]] int descriptor, [[maybe_unused]] Bytes bytes) {
#if defined(__linux__)
    constexpr std::size_t least_share = 2 << 20;
    if (bytes.size < 2 * least_share) return false;  // Before asking for the cores, which reads a file.
    const auto threads =
        std::min<std::size_t>({bytes.size / least_share, std::thread::hardware_concurrency(), 8});
    struct statfs storage {};
    if (threads < 2 || fstatfs(descriptor, &storage) != 0 || storage.f_type != TMPFS_MAGIC) return false;
    const off_t start = lseek(descriptor, 0, SEEK_CUR);
    if (start < 0 || fallocate(descriptor, 0, start, static_cast<off_t>(bytes.size)) != 0) return false;
    const off_t lead = start % sysconf(_SC_PAGESIZE);
    const std::size_t length = static_cast<std::size_t>(lead) + bytes.size;
    void* mapped = mmap(nullptr, length, PROT_WRITE, MAP_SHARED, descriptor, start - lead);
    if (mapped == MAP_FAILED) return false;

    std::vector<std::future<void>> copies(threads);
    for (std::size_t i = 0; i < threads; ++i) {
        const std::size_t begin = bytes.size * i / threads;
        const std::size_t size = bytes.size * (i + 1) / threads - begin;
        copies[i] = std::async([=] {
            std::memcpy(static_cast<char*>(mapped) + lead + begin,
                        static_cast<const char*>(bytes.data) + begin, size);
        });
    }
    for (std::future<void>& copy : copies) copy.get();
    munmap(mapped, length);
    return skip_forward(descriptor, bytes.size);
#else
    return false;
#endif
}

bool skip_forward(int descriptor, std::uint64_t bytes) {
    return (fcntl(descriptor, F_GETFL) & O_APPEND) == 0 &&
           lseek(descriptor, static_cast<off_t>(bytes), SEEK_CUR) >= 0;
}

void copy_attributes(const std::string& from, int to_descriptor) {
    struct stat found {};
    if (stat(from.c_str(), &found) != 0) return;
    constexpr auto same_owner = static_cast<uid_t>(-1);
    [[maybe_unused]] const bool owned = fchown(to_descriptor, found.st_uid, found.st_gid) == 0 ||
                                        fchown(to_descriptor, same_owner, found.st_gid) == 0;
    fchmod(to_descriptor, found.st_mode & 0777);
#if defined(__APPLE__)
    const std::array<timespec, 2> times{{{0, UTIME_NOW}, found.st_mtimespec}};
#else
    const std::array<timespec, 2> times{{{0, UTIME_NOW}, found.st_mtim}};
#endif
    futimens(to_descriptor, times.data());
}

bool is_terminal(int descriptor) { return isatty(descriptor) != 0; }

const void* map_file(int descriptor, std::uint64_t size) {
    const void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    return data == MAP_FAILED ? nullptr : data;
}

void unmap_file(const void* data, std::uint64_t size) { munmap(const_cast<void*>(data), size); }

std::vector<std::string> start_process(int argc, char** argv) {
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU}) {
        if (std::signal(number, on_signal) == SIG_IGN) std::signal(number, SIG_IGN);
    }
    std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, like one to a full disk.
    return {argv, argv + argc};
}

void remove_on_signal(const std::string& path) {
    has_doomed_path = false;
    if (path.empty() || path.size() >= doomed_path.size()) return;
    doomed_path[path.copy(doomed_path.data(), path.size())] = '\0';
    has_doomed_path = true;
}

}  // namespace zlane::cli
