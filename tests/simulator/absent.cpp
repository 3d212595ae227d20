// In place of the simulator, in a build that leaves it out.
#include <stdexcept>

#include "simulator/simulator.hpp"

namespace zlane::simulator {

Device open(const Config& /*config*/) {
    throw std::runtime_error("this build has ZLANE_BUILD_SIMULATOR off");
}

}  // namespace zlane::simulator
