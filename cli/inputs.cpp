#include "inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "failure.hpp"
#include "wildcards.hpp"

namespace zlane::cli {
namespace {

namespace fs = std::filesystem;

/// A name that is "-" in a list is a file's.
std::string as_file(const std::string& name) { return name == standard_stream ? "./-" : name; }

/// Editors leave white space around names and on blank lines. But a name may have some, so a line that names
/// a file just as it stands is left alone.
std::string name_on(const std::string& line) {
    constexpr const char* white_space = " \t\f\v";
    const std::size_t first = line.find_first_not_of(white_space);
    const std::string trimmed =
        first == std::string::npos ? "" : line.substr(first, line.find_last_not_of(white_space) + 1 - first);
    std::error_code absent;
    return trimmed != line && fs::exists(fs::symlink_status(line, absent)) ? line : trimmed;
}

std::vector<std::string> read_file_list(const std::string& path) {
    std::string text = File(path, Opening::read, "the list " + path).read_all();
    if (text.find('\0') != std::string::npos) {
        throw Failure("the list " + path + " has NUL bytes; it must be UTF-8 text, with one name a line");
    }
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    std::ranges::replace(text, '\r', '\n');
    std::vector<std::string> names;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        if (const std::string name = name_on(line); !name.empty()) names.push_back(as_file(name));
    }
    if (names.empty()) throw Failure("the list " + path + " names no file");
    return names;
}

class Gatherer {
public:
    Gatherer(const Options& options, Console& console) : options_(options), console_(console) {}

    /// False for a link that is not followed.
    bool add(const std::string& path) {
        const bool standard = path == standard_stream;
        const Input input{path, standard ? status_of(0) : status_of(path)};
        const FileKind kind = input.status.value_or(FileStatus{}).kind;
        std::error_code absent;
        if (!standard && !options_.force && kind != FileKind::fifo && fs::is_symlink(path, absent)) {
            console_.complain(path, "a symbolic link, which only -f follows");
            return false;
        }
        if (options_.recursive && !standard && kind == FileKind::directory) {
            if (visited_.insert(input.status->identity).second) add_directory(path);
        } else {
            inputs.files.push_back(input);
        }
        return true;
    }

    Inputs inputs;

private:
    void add_directory(const std::string& path) {
        std::vector<std::string> names;
        std::error_code error;
        for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
             entry.increment(error)) {
            names.push_back(entry->path().string());
        }
        if (error) {
            console_.complain(path, "cannot read it: " + error.message());
            inputs.complete = false;
        }
        std::ranges::sort(names);
        for (const std::string& name : names) add(name);
    }

    const Options& options_;
    Console& console_;
    std::set<FileStatus::Identity> visited_;  ///< Links can make a loop.
};

}  // namespace

Inputs gather_inputs(const Options& options, Console& console) {
    std::vector<std::string> names;
    for (const std::string& word : options.files) {
        const auto meant = shell_expands_wildcards ? std::vector{word} : expand_wildcards(word);
        names.insert(names.end(), meant.begin(), meant.end());
    }
    for (const std::string& list : options.file_lists) {
        const std::vector<std::string> listed = read_file_list(list);
        names.insert(names.end(), listed.begin(), listed.end());
    }
    if (names.empty()) names.push_back(standard_stream);

    Gatherer gatherer(options, console);
    bool any_followed = false;
    for (const std::string& name : names) any_followed = gatherer.add(name) || any_followed;
    if (!any_followed) gatherer.inputs.complete = false;
    return gatherer.inputs;
}

}  // namespace zlane::cli
