// One copy between device ranges, with no list to keep.
#pragma once

#include "runtime/try.hpp"
#include "zlane/commands.hpp"

namespace zlane::detail {

inline Status copy_now(const Device& device, Span to, Span from) {
    auto commands = Commands::create(device);
    ZLANE_TRY(commands);
    ZLANE_TRY(commands->copy(to, from));
    return commands->run();
}

}  // namespace zlane::detail
