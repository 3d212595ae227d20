// An open file, whose failures are thrown with its name.
#pragma once

#include "system.hpp"

namespace zlane::cli {

/// Names standard input.
inline const std::string standard_stream = "-";

class File {
public:
    /// `name` is what messages call it.
    File(const std::string& path, Opening how, std::string name);
    static File standard_input() { return {0, "it"}; }
    static File standard_output() { return {1, "standard output"}; }

    /// An input, which messages have already named.
    static File input(const std::string& path);

    File(File&& other) noexcept;
    File& operator=(File&&) = delete;
    ~File();

    [[nodiscard]] int descriptor() const { return descriptor_; }

    /// Whatever is there, and 0 at the end.
    [[nodiscard]] std::size_t read(WritableBytes room) const;
    [[nodiscard]] std::string read_all() const;
    void write(Bytes bytes) const;
    void sync() const;

    /// Some file systems report a failed write only now.
    void close();

private:
    File(int standard_descriptor, std::string name);

    int descriptor_;
    bool owned_;
    std::string name_;
};

/// The rest of `bytes`, after `count` of them.
inline Bytes after(Bytes bytes, std::size_t count) {
    return {static_cast<const char*>(bytes.data) + count, bytes.size - count};
}

}  // namespace zlane::cli
