#include "options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "failure.hpp"
#include "short_flags.hpp"
#include "zlane/zlane.hpp"

namespace zlane::cli {
namespace {

constexpr const char* help = R"(Usage: zlane -d [OPTION...] [FILE...]      Decodes Zstandard, as zstd -d does.

  -d, --decompress  FILE.zst to FILE       -t, --test      verify only
  -c, --stdout      to standard output     -l, --list      describe; -v adds more
  -o FILE           to this file           -f, --force     overwrite, follow links
  -k, --keep, --rm  keep or remove inputs  -r              go into directories
  -D FILE           use this dictionary    -q, -v          say less, or more
  -M SIZE           cap the window         -T N            threads on the CPU
  --patch-from FILE       the old file of a patch
  --filelist FILE         take inputs from FILE, one a line
  --output-dir-flat DIR   put outputs in DIR; --output-dir-mirror keeps their paths
  --device NAME           auto, cpu, cuda[:N] or vulkan[:N]; see --list-devices
  --[no-]check  --[no-]sparse  --[no-]pass-through  --[no-]progress  --long[=N]  -V

Examples:
  zlane -d data.csv.zst                    tar -I zlane -xf archive.tar.zst
  zlane -dr --rm logs/                     curl -s URL | zlane -d | wc -l
  zlane -tv --device vulkan big.zst        zlane -d --patch-from old patch.zst -o new

With no FILE, or -, it reads standard input. `man zlane` has the rest.
)";

constexpr std::uint64_t smallest_window = 1024;

class Parser {
public:
    /// Under the names of zstd's own links, it does as they do.
    explicit Parser(const std::string& program) {
        const std::string name = std::filesystem::path(program).stem().string();
        if (name.starts_with("un") || name.ends_with("cat")) options_.action = Action::decompress;
        if (name.ends_with("cat")) options_.to_stdout = options_.force = true;
        app_.set_help_flag();
        add_actions();
        add_files();
        add_decoding();
        add_ignored();
    }

    std::optional<Options> parse(std::vector<std::string> words) {
        const auto dashes = std::ranges::find(words, "--");
        const std::vector<std::string> literal(dashes == words.end() ? dashes : dashes + 1, words.end());
        words.erase(dashes, words.end());
        std::ranges::reverse(words);
        try {
            app_.parse(words);
        } catch (const CLI::ParseError& error) {
            throw Failure(std::string(error.what()) + " (see zlane --help)");
        }
        options_.files = app_.remaining();
        for (const std::string& name : options_.files) {
            if (name.size() > 1 && name[0] == '-')
                throw Failure("there is no option " + name + " (see zlane --help)");
        }
        options_.files.insert(options_.files.end(), literal.begin(), literal.end());
        if (wants_help_) std::fputs(help, stdout);
        if (wants_version_) std::printf("%s%s\n", options_.verbosity < summaries ? "" : "zlane ", version());
        if (wants_help_ || wants_version_) return std::nullopt;

        if (options_.action == Action::compress) {
            throw Failure(
                "zlane does not compress; use zstd for that. To decode, give -d (see zlane --help)");
        }
        if (memory_ != 0 && memory_ < smallest_window)
            throw Failure("--memory is in bytes, and must be 1K at least");
        if (app_.count("--long") == 0) window_log_ = 31;
        if (window_log_ < 10 || window_log_ > 31) throw Failure("--long takes a number from 10 to 31");
        options_.max_window_bytes = memory_ != 0 ? memory_ : std::uint64_t{1} << window_log_;
        return options_;
    }

private:
    /// Acts at once, so that of two flags that disagree the last wins.
    template <class Act>
    void flag(const char* names, Act act) {
        app_.add_flag_function(names, [act](std::int64_t count) { act(count > 0); })->trigger_on_parse();
    }

    template <class Value>
    CLI::Option* option(const char* names, Value& value) {
        return app_.add_option(names, value)->take_last();
    }

    CLI::Option* name_option(const char* names, std::string& name) {
        return option(names, name)->check([](const std::string& text) {
            return text.empty() ? "the name is empty" : "";
        });
    }

    void add_actions() {
        flag("-d,--decompress,--uncompress", [&](bool) { options_.action = Action::decompress; });
        flag("-t,--test", [&](bool) { options_.action = Action::test; });
        flag("-l,--list", [&](bool) { options_.action = Action::list; });
        flag("--list-devices", [&](bool) { options_.action = Action::list_devices; });
        flag("-z,--compress,--train,-b", [&](bool) { options_.action = Action::compress; });
        flag("-h,-H,--help", [&](bool) { wants_help_ = true; });
        flag("-V,--version", [&](bool) { wants_version_ = true; });
        flag("-q,--quiet", [&](bool) { --options_.verbosity; });
        flag("-v,--verbose", [&](bool) { ++options_.verbosity; });
        flag("--progress,!--no-progress", [&](bool on) { options_.progress = on; });
    }

    void add_files() {
        app_.allow_extras();  // The inputs: as an option's values, CLI11 would split a name such as "[a,b]".
        app_.add_option("--filelist", options_.file_lists)->allow_extra_args(false);
        flag("-r,--recursive", [&](bool) { options_.recursive = true; });
        flag("-c,--stdout", [&](bool) { options_.to_stdout = true; });
        name_option("-o", options_.output)
            ->each([&](const std::string&) { options_.to_stdout = false; })
            ->trigger_on_parse();
        name_option("--output-dir-flat", options_.flat_directory);
        name_option("--output-dir-mirror", options_.mirror_directory);
        flag("-f,--force", [&](bool) { options_.force = true; });
        flag("--rm,!-k,!--keep", [&](bool on) { options_.remove_sources = on; });
        flag("--sparse,!--no-sparse", [&](bool on) { options_.sparse = on; });
        flag("--pass-through,!--no-pass-through", [&](bool on) { options_.pass_through = on; });
    }

    void add_decoding() {
        name_option("--patch-from", options_.patch_from)->excludes(name_option("-D", options_.dictionary));
        option("-M,--memory,--memlimit,--memlimit-decompress", memory_)->transform(CLI::AsSizeValue(false));
        app_.add_flag("--long{31}", window_log_)->take_last();
        flag("-C,--check,!--no-check", [&](bool on) { options_.verify_checksums = on; });
        option("--device", options_.device);
        option("-T,--threads", options_.threads)->check(CLI::Range(0, 1024));
    }

    /// `tar -I` passes the same flags in both directions.
    void add_ignored() {
        app_.add_flag(
            "--ultra,--fast,--adapt,--rsyncable,--single-thread,--auto-threads,--no-dictID,--asyncio,"
            "--no-asyncio,--mmap-dict,--no-mmap-dict,--content-size,--no-content-size,--zstd");
        app_.add_option("-B")->take_last();
    }

    CLI::App app_;
    Options options_;
    bool wants_help_ = false;
    bool wants_version_ = false;
    std::uint64_t memory_ = 0;
    int window_log_ = 0;
};

}  // namespace

std::optional<Options> parse_options(const std::vector<std::string>& arguments) {
    if (arguments.empty()) throw Failure("the program has no name");
    return Parser(arguments[0]).parse(split_short_flags(std::span(arguments).subspan(1)));
}

}  // namespace zlane::cli
