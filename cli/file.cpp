#include "file.hpp"

#include <utility>

#include "failure.hpp"

namespace zlane::cli {

File::File(const std::string& path, Opening how, std::string name)
    : descriptor_(open_file(path, how)), owned_(true), name_(std::move(name)) {
    if (descriptor_ < 0) fail_with_errno((how == Opening::read ? "cannot open " : "cannot write ") + name_);
}

File::File(int standard_descriptor, std::string name)
    : descriptor_(standard_descriptor), owned_(false), name_(std::move(name)) {}

File File::input(const std::string& path) {
    return path == standard_stream ? standard_input() : File(path, Opening::read, "it");
}

File::File(File&& other) noexcept
    : descriptor_(other.descriptor_),
      owned_(std::exchange(other.owned_, false)),
      name_(std::move(other.name_)) {}

File::~File() {
    if (owned_) close_file(descriptor_);
}

std::size_t File::read(WritableBytes room) const {
    const std::int64_t count = read_some(descriptor_, room);
    if (count < 0) fail_with_errno("cannot read " + name_);
    return static_cast<std::size_t>(count);
}

std::string File::read_all() const {
    std::string bytes(status_of(descriptor_).value_or(FileStatus{}).size + 1, '\0');
    std::size_t size = 0;
    while (const std::size_t count = read({&bytes[size], bytes.size() - size})) {
        size += count;
        if (size == bytes.size()) bytes.resize(2 * size + 4096);
    }
    bytes.resize(size);
    return bytes;
}

void File::write(Bytes bytes) const {
    while (bytes.size != 0) {
        const std::int64_t count = write_some(descriptor_, bytes);
        if (count < 0) fail_with_errno("cannot write " + name_);
        bytes = after(bytes, static_cast<std::size_t>(count));
    }
}

void File::sync() const {
    if (sync_file(descriptor_) != 0) fail_with_errno("cannot write " + name_);
}

void File::close() {
    if (std::exchange(owned_, false) && close_file(descriptor_) != 0)
        fail_with_errno("cannot write " + name_);
}

}  // namespace zlane::cli
