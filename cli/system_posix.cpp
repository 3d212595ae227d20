#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#if defined(__linux__)
#include <linux/magic.h>
#include <malloc.h>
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
#include <filesystem>
#include <future>

#include "failure.hpp"
#include "system.hpp"

namespace zlane::cli {
namespace {

std::array<char, PATH_MAX> doomed_path;
std::atomic<bool> has_doomed_path{false};
std::atomic<bool> signals_wait{false};
std::atomic<int> waiting_signal{0};

/// The thread that caused one of these cannot go on, so it cannot be put off.
bool is_fault(int number) {
    return number == SIGABRT || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGSEGV || number == SIGSYS || number == SIGTRAP;
}

void on_signal(int number) {
    waiting_signal = number;  // This comes first, so that work which ends just now cannot miss it.
    if (signals_wait && !is_fault(number)) return;
    if (has_doomed_path) unlink(doomed_path.data());
    std::signal(number, SIG_DFL);
    std::raise(number);
}

/// Every signal that can be caught, and that ends the process if it is not.
std::vector<int> fatal_signals() {
    std::vector<int> numbers{SIGABRT, SIGALRM, SIGBUS,  SIGFPE,  SIGHUP,    SIGILL,
                             SIGINT,  SIGPIPE, SIGPROF, SIGQUIT, SIGSEGV,   SIGSYS,
                             SIGTERM, SIGTRAP, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU};
#if defined(__linux__)
    numbers.insert(numbers.end(), {SIGIO, SIGPWR});
#endif
#if defined(SIGSTKFLT)
    numbers.push_back(SIGSTKFLT);
#endif
#if defined(SIGEMT)
    numbers.push_back(SIGEMT);
#endif
#if defined(SIGRTMIN)
    for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) numbers.push_back(number);
#endif
    return numbers;
}

/// A signal that is ignored, as under nohup, or that a profiler already handles, is left as it is.
void catch_fatal_signals() {
    for (const int number : fatal_signals()) {
        struct sigaction action {};
        if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
            std::signal(number, on_signal);
    }
}

/// A file that is opened gets the lowest free descriptor. If that were 2, messages would be written into it.
/// So each closed one is filled with something that still fails when it is used: a file that cannot be read
/// for the input, and a directory for the outputs, which cannot be written even through /dev/stdout.
void fill_closed_descriptors() {
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(descriptor, F_GETFD) >= 0) continue;
        const bool is_input = descriptor == STDIN_FILENO;
        if (!is_input && open("/", O_RDONLY) >= 0) continue;
        if (open("/dev/null", is_input ? O_WRONLY : O_RDONLY) < 0)
            fail_with_errno("a standard stream is closed, and /dev/null cannot take its place");
    }
}

std::array<timespec, 2> change_times(const struct stat& found) {
#if defined(__APPLE__)
    return {found.st_mtimespec, found.st_ctimespec};
#else
    return {found.st_mtim, found.st_ctim};
#endif
}

std::uint64_t nanoseconds(const timespec& time) {
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(time.tv_nsec);
}

FileStatus describe(const struct stat& found) {
    const FileKind kind = S_ISREG(found.st_mode)    ? FileKind::regular
                          : S_ISDIR(found.st_mode)  ? FileKind::directory
                          : S_ISFIFO(found.st_mode) ? FileKind::fifo
                                                    : FileKind::other;
    const auto [content, attributes] = change_times(found);
    return {kind,
            kind == FileKind::regular ? static_cast<std::uint64_t>(found.st_size) : 0,
            {found.st_dev, found.st_ino},
            {nanoseconds(content), nanoseconds(attributes)}};
}

template <class Call>
auto uninterrupted(const Call& call) {
    for (;;) {
        const auto result = call();
        if (result >= 0 || errno != EINTR) return result;
    }
}

/// Returns what the call does, with its errno.
int close_after(int (*call)(int), int descriptor) {
    const int result = call(descriptor);
    const int cause = errno;
    close(descriptor);
    errno = cause;
    return result;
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

std::int64_t read_some_at(int descriptor, WritableBytes room, std::uint64_t position) {
    return uninterrupted(
        [&] { return pread(descriptor, room.data, room.size, static_cast<off_t>(position)); });
}

std::int64_t write_some(int descriptor, Bytes bytes) {
    return uninterrupted([&] { return write(descriptor, bytes.data, bytes.size); });
}

int close_file(int descriptor) { return close(descriptor); }

// Some file systems have nothing to sync, and say so with EINVAL.
int sync_file(int descriptor) { return fsync(descriptor) == 0 || errno == EINVAL ? 0 : -1; }

int sync_name(const std::string& path) {
    const int directory = open_file(std::filesystem::path(path).replace_filename("."), Opening::read);
    if (directory >= 0) return close_after(sync_file, directory);
    if (errno != EACCES) return -1;

        // A drop box may be written but not opened, so all of its file system is synced instead.
#if defined(__linux__)
    if (const int file = open_file(path, Opening::read); file >= 0) return close_after(syncfs, file);
#endif
    sync();
    return 0;
}

bool wait_for_input(int descriptor, std::chrono::milliseconds patience) {
    pollfd wanted{descriptor, POLLIN, 0};
    return uninterrupted([&] { return poll(&wanted, 1, static_cast<int>(patience.count())); }) != 0;
}

int resize_file(int descriptor, std::uint64_t size) {
    return ftruncate(descriptor, static_cast<off_t>(size));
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
        // With both policies, a share whose thread cannot start is copied by this one, in get().
        copies[i] = std::async(std::launch::async | std::launch::deferred, [=] {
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

bool reserve_space([[maybe_unused]] int descriptor, [[maybe_unused]] std::uint64_t size) {
#if defined(__linux__)
    return fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)) == 0 ||
           (errno != ENOSPC && errno != EDQUOT);
#else
    return true;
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
    const std::array<timespec, 2> times{{{0, UTIME_NOW}, change_times(found)[0]}};
    futimens(to_descriptor, times.data());
}

bool is_terminal(int descriptor) { return isatty(descriptor) != 0; }

bool address_space_is_scarce() {
    rlimit limit{};
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < rlim_t{1} << 30;
}

std::vector<std::string> start_process(int argc, char** argv) {
#if defined(M_ARENA_MAX)
    // glibc reserves 64 MiB for each thread's heap if it can, so a higher limit could leave less for
    // decoding.
    if (address_space_is_scarce()) mallopt(M_ARENA_MAX, 1);
#endif
    fill_closed_descriptors();
    catch_fatal_signals();
    std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, like one to a full disk.
    return {argv, argv + argc};
}

void remove_on_signal(const std::string& path) {
    has_doomed_path = false;
    if (path.empty() || path.size() >= doomed_path.size()) return;
    doomed_path[path.copy(doomed_path.data(), path.size())] = '\0';
    has_doomed_path = true;
}

void put_off_signals(const std::function<void()>& work) {
    struct Wait {
        Wait() { signals_wait = true; }
        ~Wait() {
            signals_wait = false;
            if (waiting_signal != 0) std::raise(waiting_signal);
        }
    } const wait;
    work();
}

}  // namespace zlane::cli
