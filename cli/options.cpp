#include "options.hpp"

#include <CLI/CLI.hpp>
#include <cstdio>

#include "zlane/zlane.hpp"

namespace zlane::cli {
namespace {

int refuse(const std::string& reason) {
    std::fprintf(stderr, "zlane: %s\n", reason.c_str());
    return 1;
}

}  // namespace

std::variant<Options, int> parse_options(int argc, const char* const* argv) {
    Options options;
    bool decompress = false;
    bool to_stdout = false;

    CLI::App app("Decodes Zstandard files on a GPU.", "zlane");
    app.add_option("FILE", options.files, "Files to decode; none, or -, for standard input")->type_name("");
    app.add_flag("-d,--decompress", decompress, "Decode FILE.zst to FILE");
    app.add_flag("-t,--test", options.test, "Decode and verify, but write nothing");
    auto* stdout_flag = app.add_flag("-c,--stdout", to_stdout, "Write to standard output");
    app.add_option("-o", options.output, "Write to this file")->type_name("FILE")->excludes(stdout_flag);
    app.add_flag("-f,--force", options.force, "Replace an output that exists");
    app.add_flag("-q,--quiet", options.quiet, "Print errors only");
    app.add_option("--device", options.device, "auto (the default), cpu, cuda[:N] or vulkan[:N]")
        ->type_name("NAME");
    app.add_flag("--list-devices", options.list_devices, "Show each device, or why it cannot be used");
    app.set_version_flag("-V,--version", std::string("zlane ") + version());
    app.footer(
        "Examples:\n"
        "  zlane -d data.tar.zst\n"
        "  zlane -dc --device vulkan data.tar.zst | tar -x");
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        return refuse(std::string(error.what()) + " (see zlane --help)");
    }

    if (!decompress && !options.test && !options.list_devices) {
        return refuse("zlane does not compress; use zstd for that. To decode, give -d (see zlane --help)");
    }
    if (app.count("-o") != 0 && options.output.empty()) return refuse("-o needs a file name");
    if (to_stdout) options.output = standard_stream;
    if (options.files.empty()) options.files = {standard_stream};
    if (options.files.size() > 1 && !options.test && !options.output.empty() &&
        options.output != standard_stream) {
        return refuse("-o takes one input; to join several, use -c and redirect the output");
    }
    return options;
}

}  // namespace zlane::cli
