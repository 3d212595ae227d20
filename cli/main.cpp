// The zlane command.
#include <cstdio>

#include "decode_files.hpp"
#include "devices.hpp"
#include "failure.hpp"
#include "list_files.hpp"
#include "self_test.hpp"

namespace zlane::cli {
namespace {

bool run(const Options& options, Console& console) {
    if (options.action == Action::list_devices) {
        print_devices(list_devices());
        return true;
    }
    if (options.action == Action::self_test) return self_test(options);
    const Inputs inputs = gather_inputs(options, console);
    const auto act = options.action == Action::list ? list_files : decode_files;
    return act(options, inputs.files, console) && inputs.complete;
}

}  // namespace
}  // namespace zlane::cli

int main(int argc, char** argv) {
    using namespace zlane::cli;
    Console console(errors);
    try {
        const auto options = parse_options(start_process(argc, argv));
        if (options) console = Console(options->verbosity);
        const bool succeeded = !options || run(*options, console);
        if (std::fflush(stdout) != 0) fail_with_errno("cannot write standard output");
        if (std::ferror(stdout) != 0) throw Failure("cannot write standard output");
        return succeeded ? 0 : 1;
    } catch (const std::bad_alloc&) {
        console.say(errors, "zlane: out of host memory");
    } catch (const std::exception& error) {
        console.say(errors, std::string("zlane: ") + error.what());
    }
    return 1;
}
