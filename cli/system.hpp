// What the command needs of the operating system, beyond the standard library. Names are UTF-8.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "zlane/memory.hpp"

namespace zlane::cli {

enum class FileKind { regular, directory, fifo, other };

struct FileStatus {
    using Identity = std::pair<std::uint64_t, std::uint64_t>;

    FileKind kind = FileKind::other;
    std::uint64_t size = 0;
    Identity identity{};  ///< Equal for two names of one file.
};

/// Follows links. Nothing, with errno set, if there is no such file.
std::optional<FileStatus> status_of(const std::string& path);
std::optional<FileStatus> status_of(int descriptor);

enum class Opening { read, write_existing, create_shared, create_private };

// These return what their POSIX namesakes do, and set errno.
int open_file(const std::string& path, Opening how);
std::int64_t read_some(int descriptor, WritableBytes room);
std::int64_t write_some(int descriptor, Bytes bytes);
int close_file(int descriptor);
int sync_file(int descriptor);
int sync_directory(const std::string& path);
int rename_file(const std::string& from, const std::string& to, bool replace);

/// Appends to a file that was created here, if several threads can do that faster than a write. False if not.
bool append_in_parallel(int descriptor, Bytes bytes);

/// Moves on without writing. False if the file cannot have holes.
bool skip_forward(int descriptor, std::uint64_t bytes);

/// Owner, permissions and time, as far as the file system and the user's rights allow.
void copy_attributes(const std::string& from, int to_descriptor);

bool is_terminal(int descriptor);

/// A file's bytes, for reading. Null on failure.
const void* map_file(int descriptor, std::uint64_t size);
void unmap_file(const void* data, std::uint64_t size);

/// Sets the process up, and returns its arguments.
std::vector<std::string> start_process(int argc, char** argv);

/// Names the one file to remove if a signal ends the process; empty for none.
void remove_on_signal(const std::string& path);

}  // namespace zlane::cli
