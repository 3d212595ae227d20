// The zlane command.
#include <chrono>
#include <cstdio>

#include "devices.hpp"
#include "files.hpp"
#include "options.hpp"
#include "zlane/zlane.hpp"

namespace zlane::cli {
namespace {

const char* display_name(const std::string& input) {
    return input == standard_stream ? "stdin" : input.c_str();
}

void decode_file(const Device& device, const Options& options, const std::string& input) {
    const auto compressed = read_input(input);
    // To the library this is empty content;
    // as a file it is more likely a failed download, and zstd refuses it too.
    if (compressed.empty()) throw FileError("truncated: it is empty");
    std::string output;
    if (!options.test) {
        output = options.output.empty() ? default_output(input) : options.output;
        check_output(output, input, options.force);
    }

    const auto start = std::chrono::steady_clock::now();
    const auto content = decompress(device, compressed);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (!content) throw FileError(content.status().message());

    if (!options.test) write_output(output, input, *content);
    if (options.quiet || output == standard_stream) return;
    std::fprintf(stderr, "%s: %zu bytes, %.0f MB/s on %s (%s)\n", display_name(input), content->size(),
                 static_cast<double>(content->size()) / elapsed.count() / 1e6, device.info().id.c_str(),
                 device.info().name.c_str());
}

int run(const Options& options) {
    if (options.list_devices) {
        print_devices();
        return 0;
    }
    const auto device = Device::open(options.device);
    const Status ready = device ? prepare_decode(*device) : device.status();
    if (!ready) {
        std::fprintf(stderr, "zlane: %s\n", ready.message().c_str());
        return 1;
    }
    int status = 0;
    for (const std::string& input : options.files) {
        try {
            decode_file(*device, options, input);
        } catch (const FileError& error) {
            std::fprintf(stderr, "zlane: %s: %s\n", display_name(input), error.what());
            status = 1;
        } catch (const std::bad_alloc&) {
            std::fprintf(stderr, "zlane: %s: out of host memory\n", display_name(input));
            status = 1;
        }
    }
    return status;
}

}  // namespace
}  // namespace zlane::cli

int main(int argc, char** argv) try {
    const auto parsed = zlane::cli::parse_options(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    return zlane::cli::run(std::get<zlane::cli::Options>(parsed));
} catch (const std::exception& error) {
    std::fprintf(stderr, "zlane: %s\n", error.what());
    return 1;
}
