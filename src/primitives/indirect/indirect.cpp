// The arguments of indirect draws and dispatches.
#include "zlane/indirect.hpp"

#include "kernel_list.hpp"
#include "primitives/common/arguments.hpp"
#include "primitives/common/one_call.hpp"
#include "primitives/common/plan.hpp"
#include "runtime/access.hpp"

namespace zlane {
namespace {

using namespace detail;
using namespace dialect;

Status append(Commands& commands, const Count& count, const IndirectArgs& args) {
    Recording& recording = Access::recording(commands);
    return recording.record({"write_arguments", "prepare(device, arguments)"}, [&] {
        if (!recording.backend().traits.runs_kernels)
            return recording.call([args] { store_indirect_words(args); });
        recording.reads(count);
        recording.writes(args.target, sizeof(uint) * args.size);
        recording.dispatch(kernels::write_indirect, 1U, args);
    });
}

}  // namespace

Status prepare(const Device& device, const DispatchArguments& /*arguments*/) try {
    return Access::backend(device).prepare(kernels::write_indirect);
}
ZLANE_CATCH

Status prepare(const Device& device, const DrawArguments& /*arguments*/) {
    return prepare(device, DispatchArguments{});
}

Status write_arguments(Commands& commands, const DispatchArguments& arguments) try {
    ZLANE_TRY(check_address("DispatchArguments::output", arguments.output, 4));
    ZLANE_TRY(check_count("DispatchArguments::count", arguments.count, UINT32_MAX));
    if (arguments.per_group == 0) return {Code::invalid_argument, "DispatchArguments::per_group is 0"};
    return append(commands, arguments.count,
                  {argument_of(arguments.count),
                   arguments.output,
                   {1, arguments.y, arguments.z},
                   3,
                   0,
                   arguments.per_group});
}
ZLANE_CATCH

Status write_arguments(Commands& commands, const DrawArguments& arguments) try {
    const uint most = arguments.instanced ? UINT32_MAX : UINT32_MAX / max(arguments.vertices, 1U);
    ZLANE_TRY(check_address("DrawArguments::output", arguments.output, 4));
    ZLANE_TRY(check_count("DrawArguments::count", arguments.count, most));
    if (!arguments.indexed && arguments.base_vertex != 0)
        return {Code::invalid_argument, "DrawArguments::base_vertex is only for an indexed draw"};
    const uint fourth = arguments.indexed ? uint(arguments.base_vertex) : arguments.first_instance;
    return append(commands, arguments.count,
                  {.count = argument_of(arguments.count),
                   .target = arguments.output,
                   .words = {arguments.vertices, 1, arguments.first_vertex, fourth, arguments.first_instance},
                   .size = arguments.indexed ? 5U : 4U,
                   .counted_word = arguments.instanced ? 1U : 0U,
                   .unit = 1});
}
ZLANE_CATCH

Status write_arguments(const Device& device, const DispatchArguments& arguments) {
    return run_now(device, [&](Commands& commands) { return write_arguments(commands, arguments); });
}

Status write_arguments(const Device& device, const DrawArguments& arguments) {
    return run_now(device, [&](Commands& commands) { return write_arguments(commands, arguments); });
}

}  // namespace zlane
