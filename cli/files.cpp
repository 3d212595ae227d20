#include "files.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <string_view>

#include "options.hpp"

namespace zlane::cli {
namespace {

namespace fs = std::filesystem;

struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

[[noreturn]] void fail(const std::string& doing, std::error_code cause = {errno, std::generic_category()}) {
    throw FileError(doing + ": " + cause.message());
}

void write_all(std::FILE* file, const std::string& name, const std::vector<std::uint8_t>& content) {
    const bool written =
        content.empty() || std::fwrite(content.data(), 1, content.size(), file) == content.size();
    if (!written || std::fflush(file) != 0) fail("cannot write " + name);
}

/// Such as /dev/null or a FIFO: written in place, never replaced.
bool is_special(const std::string& path) {
    std::error_code absent;
    return fs::is_other(path, absent);
}

/// A new file beside the output, which is removed unless it is published.
class Draft {
public:
    explicit Draft(const std::string& output)
        : output_(output),
          path_(fs::path(output).replace_filename(".zlane-" + std::to_string(std::random_device()()))),
          file_(std::fopen(path_.string().c_str(), "wbx")) {
        if (!file_) fail("cannot write " + output);
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() {
        file_.reset();
        std::error_code already_published;
        fs::remove(path_, already_published);
    }

    void publish(const std::string& input, const std::vector<std::uint8_t>& content) {
        std::error_code error;  // Not every file system keeps permissions and times.
        const bool inherit = input != standard_stream && fs::is_regular_file(input, error);
        if (inherit) fs::permissions(path_, fs::status(input, error).permissions() & fs::perms::all, error);
        write_all(file_.get(), output_, content);
        if (std::fclose(file_.release()) != 0) fail("cannot write " + output_);
        if (inherit) fs::last_write_time(path_, fs::last_write_time(input, error), error);
        fs::rename(path_, output_, error);
        if (error) fail("cannot write " + output_, error);
    }

private:
    std::string output_;
    fs::path path_;
    File file_;
};

}  // namespace

std::vector<std::uint8_t> read_input(const std::string& input) {
    const File opened(input == standard_stream ? nullptr : std::fopen(input.c_str(), "rb"));
    std::FILE* file = input == standard_stream ? stdin : opened.get();
    if (!file) fail("cannot open it");

    std::error_code unknown;
    const std::uintmax_t expected = opened ? fs::file_size(input, unknown) : 0;
    std::vector<std::uint8_t> bytes((unknown ? 0 : expected) + 65536);
    std::size_t size = 0;
    while ((size += std::fread(&bytes[size], 1, bytes.size() - size, file)) == bytes.size())
        bytes.resize(2 * size);
    if (std::ferror(file)) fail("cannot read it");
    bytes.resize(size);
    return bytes;
}

std::string default_output(const std::string& input) {
    if (input == standard_stream) return standard_stream;
    fs::path path(input);
    const fs::path suffix = path.extension();
    if (suffix != ".zst" && suffix != ".zstd" && suffix != ".tzst") {
        throw FileError("its name does not end in .zst or .tzst; name the output with -o, or use -c");
    }
    path.replace_extension(suffix == ".tzst" ? ".tar" : "");
    return (path == standard_stream ? "." / path : path).string();
}

void check_output(const std::string& output, const std::string& input, bool replace) {
    if (output == standard_stream || is_special(output)) return;
    std::error_code absent;
    if (!fs::exists(fs::symlink_status(output, absent))) return;
    if (fs::equivalent(output, input == standard_stream ? "/dev/stdin" : input, absent)) {
        throw FileError("the output " + output + " is the input itself");
    }
    if (fs::is_directory(output, absent)) throw FileError("the output " + output + " is a directory");
    if (!replace) throw FileError(output + " already exists; give -f to replace it");
}

void write_output(const std::string& output, const std::string& input,
                  const std::vector<std::uint8_t>& content) {
    if (output == standard_stream) return write_all(stdout, "standard output", content);
    if (!is_special(output)) return Draft(output).publish(input, content);
    const File file(std::fopen(output.c_str(), "wb"));
    if (!file) fail("cannot write " + output);
    write_all(file.get(), output, content);
}

}  // namespace zlane::cli
