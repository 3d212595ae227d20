#include "options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <set>
#include <sstream>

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
  --range START:LENGTH    only that part of the content; see also --seek-table
  --filelist FILE         take inputs from FILE, one a line
  --output-dir-flat DIR   put outputs in DIR; --output-dir-mirror keeps their paths
  --device NAME           auto, cpu, cuda[:N], vulkan[:N], webgpu[:N] or d3d12[:N]
  --self-test             check each device, or that one, and print a report
  --[no-]check  --[no-]sparse  --[no-]pass-through  --[no-]progress  --long[=N]  -V

Examples:
  zlane -d data.csv.zst                    tar -I zlane -xf archive.tar.zst
  zlane -dr --rm logs/                     curl -s URL | zlane -d | wc -l
  zlane -tv --device vulkan big.zst        zlane -d --patch-from old patch.zst -o new

With no FILE, or -, it reads standard input. `man zlane` has the rest.
)";

constexpr std::uint64_t smallest_window = 1024;
constexpr std::uint64_t largest_window_log = 31;
constexpr std::uint64_t most_threads = 1024;

/// Decimal digits, which a unit such as K or MiB may follow. To zstd, no digits at all are 0.
std::uint64_t to_number(const std::string& flag, std::string text) {
    // CLI11 would read a leading zero as octal.
    while (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') text.erase(0, 1);
    if (text.empty()) return 0;
    try {
        std::string bytes = text;
        if (text[0] != '-' && CLI::AsSizeValue(false)(bytes).empty()) return std::stoull(bytes);
    } catch (const CLI::ValidationError&) {  // The message below names the flag, which CLI11's does not.
    } catch (const std::out_of_range&) {
        throw Failure(flag + " takes a number below 2^64, and not " + text);
    }
    throw Failure(flag + " takes a number, and not " + text);
}

/// "START:LENGTH", or "START:" for all the rest.
ContentRange to_range(const std::string& text) {
    const std::size_t colon = text.find(':');
    if (colon == 0 || colon == std::string::npos)
        throw Failure("--range takes START:LENGTH, such as 1M:4096, and not " + text);
    const std::string length = text.substr(colon + 1);
    return {to_number("--range", text.substr(0, colon)),
            length.empty() ? UINT64_MAX : to_number("--range", length)};
}

SeekTableUse to_seek_table_use(const std::string& text) {
    if (text == "check") return SeekTableUse::check;
    if (text == "trust") return SeekTableUse::trust;
    if (text == "ignore") return SeekTableUse::ignore;
    throw Failure("--seek-table takes check, trust or ignore, and not " + text);
}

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
        // zstd takes this flag's value from the next word. zlane also takes the flag alone, before a file.
        for (std::size_t i = 1; i < words.size(); ++i) {
            if (words[i - 1] == "--auto-threads" && (words[i] == "logical" || words[i] == "physical"))
                words.erase(words.begin() + static_cast<std::ptrdiff_t>(i));
        }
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

        if (benchmarks_) throw Failure("zlane has no -b; -tv shows its speed");
        settle_range();
        if (options_.action == Action::compress) {
            throw Failure(
                "zlane does not compress; use zstd for that. To decode, give -d (see zlane --help)");
        }
        if (options_.action == Action::decompress && app_.count("--show-default-cparams") != 0)
            throw Failure("--show-default-cparams is for compressing, and does not go with -d");
        options_.max_window_bytes = max_window_bytes();
        return options_;
    }

private:
    /// A part of the content must not pass for the whole: it gets no name from its input, and replaces none.
    void settle_range() {
        if (!options_.range) {
            if (app_.count("--seek-table") != 0) throw Failure("--seek-table is for --range");
            return;
        }
        if (options_.action == Action::compress && app_.count("-z") == 0)
            options_.action = Action::decompress;
        if (options_.action == Action::list) throw Failure("--range does not go with -l");
        if (options_.remove_sources)
            throw Failure("--range does not go with --rm, which would lose the rest");
        if (!options_.flat_directory.empty() || !options_.mirror_directory.empty())
            throw Failure("--range writes to standard output or to -o FILE, and not to a directory");
        if (options_.output.empty()) options_.to_stdout = true;
    }

    [[nodiscard]] std::uint64_t max_window_bytes() const {
        if (memory_ != 0 && memory_ < smallest_window)
            throw Failure("--memory is in bytes, and must be 1K at least");
        if (memory_ != 0) return memory_;
        if (window_log_ == 0) return options_.max_window_bytes;
        if (window_log_ < 10 || window_log_ > largest_window_log)
            throw Failure("--long takes a number from 10 to 31, as does --zstd=wlog");
        return std::uint64_t{1} << window_log_;
    }

    /// Of the parameters in "--zstd=wlog=23,clog=24", only the window has an effect on decoding.
    void read_parameters(const std::string& list) {
        const std::set<std::string> others{
            "chainLog",         "clog",  "hashLog",        "hlog",  "searchLog",   "slog",
            "minMatch",         "mml",   "targetLength",   "tlen",  "strategy",    "strat",
            "overlapLog",       "ovlog", "ldmHashLog",     "lhlog", "ldmMinMatch", "lmml",
            "ldmBucketSizeLog", "lblog", "ldmHashRateLog", "lhrlog"};
        std::istringstream parameters(list);
        for (std::string parameter; std::getline(parameters, parameter, ',');) {
            const std::size_t equals = parameter.find('=');
            const std::string name = parameter.substr(0, equals);
            const bool is_window = name == "wlog" || name == "windowLog";
            if (equals == std::string::npos || (!is_window && !others.contains(name)))
                throw Failure("--zstd takes parameters such as wlog=23, and not " + parameter);
            const std::uint64_t value = to_number("--zstd=" + name, parameter.substr(equals + 1));
            if (is_window) window_log_ = value;
        }
    }

    /// Acts at once, so that of two flags that disagree the last wins.
    template <class Act>
    void flag(const char* names, Act act) {
        app_.add_flag_function(names, [act](std::int64_t count) { act(count > 0); })->trigger_on_parse();
    }

    /// The same for an option with a value.
    template <class Act>
    void on_value(const char* names, Act act) {
        app_.add_option(names)->take_last()->each(act)->trigger_on_parse();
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

    void action(const char* names, Action chosen) {
        flag(names, [this, chosen](bool) {
            options_.action = chosen;
            benchmarks_ = false;
        });
    }

    void add_actions() {
        // After -b, zstd takes -d to mean a benchmark of decoding, which writes and removes nothing.
        flag("-d", [&](bool) { options_.action = Action::decompress; });
        flag("-b", [&](bool) { benchmarks_ = true; });
        action("--decompress,--uncompress", Action::decompress);
        action("-t,--test", Action::test);
        action("-l,--list", Action::list);
        action("--list-devices", Action::list_devices);
        action("--self-test", Action::self_test);
        action("-z,--compress", Action::compress);
        app_.add_flag("--train,--train-cover,--train-fastcover,--train-legacy")
            ->each([&](const std::string&) { options_.action = Action::compress; })
            ->trigger_on_parse();
        flag("-h,-H,--help", [&](bool) { wants_help_ = true; });
        flag("-V,--version", [&](bool) { wants_version_ = true; });
        flag("-q,--quiet", [&](bool) { --options_.verbosity; });
        flag("-v,--verbose", [&](bool) { ++options_.verbosity; });
        flag("--progress,!--no-progress", [&](bool on) { options_.progress = on; });
        flag("--fake-stdin-is-console", [&](bool) { options_.fake_terminal[0] = true; });
        flag("--fake-stdout-is-console", [&](bool) { options_.fake_terminal[1] = true; });
        flag("--fake-stderr-is-console", [&](bool) { options_.fake_terminal[2] = true; });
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
        on_value("-M,--memory,--memlimit,--memlimit-decompress",
                 [&](const std::string& text) { memory_ = to_number("--memory", text); });
        // As in zstd, --long yields to a window that is already set, and --zstd and --max do not.
        app_.add_flag("--long{31}")
            ->each([&](const std::string& text) {
                const std::uint64_t log = to_number("--long", text);
                if (window_log_ == 0) window_log_ = log;
            })
            ->trigger_on_parse();
        on_value("--zstd", [&](const std::string& text) { read_parameters(text); });
        flag("--max", [&](bool) { window_log_ = largest_window_log; });
        flag("-C,--check,!--no-check", [&](bool on) { options_.verify_checksums = on; });
        on_value("--range", [&](const std::string& text) { options_.range = to_range(text); });
        on_value("--seek-table",
                 [&](const std::string& text) { options_.seek_table = to_seek_table_use(text); });
        option("--device", options_.device);
        on_value("-T,--threads", [&](const std::string& text) {
            options_.threads = static_cast<unsigned>(std::min(to_number("--threads", text), most_threads));
        });
    }

    /// The rest of zstd's options do not change what is decoded. Scripts and `tar -I` pass the same ones in
    /// both directions.
    void add_ignored() {
        app_.add_flag(
            "-n,-p,-S,--ultra,--fast,--adapt,--rsyncable,--single-thread,--no-dictID,--asyncio,--no-asyncio,"
            "--mmap-dict,--no-mmap-dict,--content-size,--no-content-size,--exclude-compressed,"
            "--compress-literals,--no-compress-literals,--row-match-finder,--no-row-match-finder,"
            "--auto-threads,--trace-file-stat");
        app_.add_flag("--show-default-cparams");
        for (const char* name : {"-B", "-e", "-i", "-s", "-P", "--block-size", "--maxdict", "--dictID",
                                 "--stream-size", "--size-hint", "--target-compressed-block-size"}) {
            on_value(name, [name](const std::string& text) { to_number(name, text); });
        }
        app_.add_option("--trace")->take_last();
        app_.add_option("--format")->take_last()->check(CLI::IsMember({"zstd", "gzip", "xz", "lzma", "lz4"}));
        app_.add_option("--priority")->take_last()->check(CLI::IsMember({"rt"}));
    }

    CLI::App app_;
    Options options_;
    bool wants_help_ = false;
    bool wants_version_ = false;
    bool benchmarks_ = false;
    std::uint64_t memory_ = 0;
    std::uint64_t window_log_ = 0;  ///< 0 if none was given.
};

}  // namespace

std::optional<Options> parse_options(const std::vector<std::string>& arguments) {
    if (arguments.empty()) throw Failure("the program has no name");
    return Parser(arguments[0]).parse(split_short_flags(std::span(arguments).subspan(1)));
}

}  // namespace zlane::cli
