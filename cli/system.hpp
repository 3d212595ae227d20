// What the command needs of the operating system, beyond the standard library. Names are UTF-8.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "zlane/memory.hpp"

namespace zlane::cli {

#if defined(_WIN32)
constexpr bool shell_expands_wildcards = false;
#else
constexpr bool shell_expands_wildcards = true;
#endif

enum class FileKind { regular, directory, fifo, other };

struct FileStatus {
    using Identity = std::pair<std::uint64_t, std::uint64_t>;

    FileKind kind = FileKind::other;
    std::uint64_t size = 0;
    Identity identity{};  ///< Equal for two names of one file.
    /// When its content and its attributes last changed, in the system's units. Any program can set the first
    /// back, but not the second.
    std::array<std::uint64_t, 2> times{};

    /// Equal if it is the same file, and nothing has changed it in between.
    bool operator==(const FileStatus&) const = default;
};

/// Follows links. Nothing, with errno set, if there is no such file.
std::optional<FileStatus> status_of(const std::string& path);
std::optional<FileStatus> status_of(int descriptor);

enum class Opening { read, write_existing, create_shared, create_private };

// These return what their POSIX namesakes do, and set errno.
int open_file(const std::string& path, Opening how);
std::int64_t read_some(int descriptor, WritableBytes room);
std::int64_t read_some_at(int descriptor, WritableBytes room, std::uint64_t position);
std::int64_t write_some(int descriptor, Bytes bytes);
int close_file(int descriptor);
int sync_file(int descriptor);
int resize_file(int descriptor, std::uint64_t size);
int rename_file(const std::string& from, const std::string& to, bool replace);

/// Puts the directory entry of this file on the disk. Returns 0, or -1 with errno set.
int sync_name(const std::string& path);

/// False if a read would still have to wait, after this long.
bool wait_for_input(int descriptor, std::chrono::milliseconds patience);

/// Appends to a file that was created here, if several threads can do that faster than a write. False if not.
bool append_in_parallel(int descriptor, Bytes bytes);

/// Claims the disk's space for a file of this size, without changing it. False, with errno set, if the space
/// is known not to be there.
bool reserve_space(int descriptor, std::uint64_t size);

/// Moves on without writing. False if the file cannot have holes.
bool skip_forward(int descriptor, std::uint64_t bytes);

/// Owner, permissions and time, as far as the file system and the user's rights allow.
void copy_attributes(const std::string& from, int to_descriptor);

bool is_terminal(int descriptor);

/// Whether a limit such as `ulimit -v` leaves so little that memory should not be spent on speed.
bool address_space_is_scarce();

/// Sets the process up, and returns its arguments.
std::vector<std::string> start_process(int argc, char** argv);

/// Names the one file to remove if a signal ends the process; empty for none.
void remove_on_signal(const std::string& path);

/// A signal that is sent during this work ends the process only after it.
void put_off_signals(const std::function<void()>& work);

}  // namespace zlane::cli
