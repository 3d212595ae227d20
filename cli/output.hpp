// Where content goes. A regular file appears under its name only once it is complete.
#pragma once

#include "file.hpp"

namespace zlane::cli {

class Output {
public:
    /// Nowhere, as for a test.
    Output() = default;

    /// Standard output, a device or a FIFO: written as the content comes.
    Output(File file, bool sparse) : file_(std::move(file)), sparse_(sparse) {}

    /// A draft beside `path`, which is removed unless it is published. It will get the attributes of `model`,
    /// if that names a file. Where the directory takes no new files, the draft is a temporary file, and is
    /// copied over the file that it is to replace.
    Output(const std::string& path, std::string model, bool replace, bool sparse);

    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    ~Output();

    void write(Bytes content);

    /// Whether it will be a file of its own.
    [[nodiscard]] bool is_draft() const { return !path_.empty(); }

    /// The name that a draft is published under.
    [[nodiscard]] const std::string& path() const { return path_; }

    /// Whether nothing more can be written, so that going on to other inputs is pointless.
    [[nodiscard]] bool is_broken() const { return broken_; }

    /// Finishes it. If `durable`, a draft is on the disk, under its name, when this returns.
    void publish(bool durable);

private:
    void write_after_zeros(Bytes content);
    void copy_over_target(bool durable);

    std::optional<File> file_;
    bool sparse_ = false;
    bool broken_ = false;
    std::uint64_t zeros_ = 0;  ///< Held back, to become a hole.

    std::string path_;
    std::string draft_;
    std::string model_;
    bool replace_ = false;
    std::optional<File> target_;  ///< The file at `path_`, if it can be written but not replaced.
};

}  // namespace zlane::cli
