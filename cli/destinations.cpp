#include "destinations.hpp"

#include <algorithm>
#include <filesystem>

#include "failure.hpp"

namespace zlane::cli {
namespace {

namespace fs = std::filesystem;

/// "x.zst" gives "x", and "x.tzst" gives "x.tar".
fs::path without_suffix(fs::path path) {
    const fs::path suffix = path.extension();
    if (suffix != ".zst" && suffix != ".zstd" && suffix != ".tzst") {
        throw Failure("its name does not end in .zst or .tzst; name the output with -o, or use -c");
    }
    return path.replace_extension(suffix == ".tzst" ? ".tar" : "");
}

/// Makes the directories of `source` again under `root`, each with the permissions of its model.
fs::path mirror_directories(const fs::path& source, const fs::path& root) {
    if (std::find(source.begin(), source.end(), "..") != source.end()) {
        throw Failure("--output-dir-mirror takes no path with .. in it, which could lead out of " +
                      root.string());
    }
    std::error_code error;
    fs::create_directories(root, error);
    fs::path model = source.root_path();
    fs::path made = root;
    for (const fs::path& name : source.relative_path()) {
        if (!error) fs::create_directory(made /= name, model /= name, error);
    }
    if (error) throw Failure("cannot make " + made.string() + ": " + error.message());
    return made;
}

}  // namespace

Destinations::Destinations(const Options& options, const std::vector<Input>& inputs, Console& console)
    : options_(options), console_(console), input_count_(inputs.size()) {
    for (const Input& input : inputs) {
        if (input.is_regular()) inputs_.insert(input.status->identity);
    }
    // The old file of a patch is not among these, since replacing it is how a file is patched in place.
    std::vector<std::string> others = options.file_lists;
    if (!options.dictionary.empty()) others.push_back(options.dictionary);
    for (const std::string& path : others) {
        if (const auto status = status_of(path)) inputs_.insert(status->identity);
    }
}

std::string Destinations::path_for(const Input& input) const {
    if (!options_.output.empty()) return options_.output;
    const fs::path path = without_suffix(input.path);
    if (!options_.mirror_directory.empty()) {
        return (mirror_directories(path.parent_path(), options_.mirror_directory) / path.filename()).string();
    }
    return (options_.flat_directory.empty() ? path : options_.flat_directory / path.filename()).string();
}

std::unique_ptr<Output> Destinations::open_standard() const {
    const FileStatus status = status_of(1).value_or(FileStatus{});
    const bool regular = status.kind == FileKind::regular;
    if (regular && inputs_.contains(status.identity)) throw Failure("standard output is an input itself");
    return std::make_unique<Output>(File::standard_output(), regular && options_.sparse.value_or(false));
}

std::unique_ptr<Output> Destinations::open(const std::string& path, const std::string& model) {
    const auto existing = status_of(path);
    if (existing && existing->kind == FileKind::directory)
        throw Failure("the output " + path + " is a directory");
    if (existing && existing->kind != FileKind::regular) {
        return std::make_unique<Output>(File(path, Opening::write_existing, path), false);
    }
    if (existing) {
        if (inputs_.contains(existing->identity)) throw Failure("the output " + path + " is an input itself");
        if (written_.contains(existing->identity))
            throw Failure(path + " was just written from another input");
        if (existing->identity == status_of(1).value_or(FileStatus{}).identity) return open_standard();
    }
    std::error_code absent;
    const bool taken = existing || fs::is_symlink(path, absent);
    if (taken && !options_.force && !console_.confirm(path + " already exists; overwrite?")) {
        throw Failure(path + " already exists; give -f to replace it");
    }
    return std::make_unique<Output>(path, model, taken, options_.sparse.value_or(true));
}

std::unique_ptr<Output> Destinations::open_common() {
    if (options_.action == Action::test) return std::make_unique<Output>();
    if (options_.to_stdout) return open_standard();
    if (options_.output.empty() || input_count_ < 2) return nullptr;
    auto output = open(options_.output, {});
    if (output->is_draft() && !options_.force &&
        !console_.confirm("join all the inputs in " + options_.output + "?")) {
        throw Failure("-o would join several inputs in one file; give -f if that is what you want");
    }
    return output;
}

std::unique_ptr<Output> Destinations::open_for(const Input& input) {
    if (input.is_standard() && options_.output.empty()) return open_standard();
    return open(path_for(input), input.is_regular() && !input.is_standard() ? input.path : "");
}

void Destinations::publish(Output& output, bool durable) {
    output.publish(durable);
    if (const auto status = output.is_draft() ? status_of(output.path()) : std::nullopt)
        written_.insert(status->identity);
}

}  // namespace zlane::cli
