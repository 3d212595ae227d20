// The arguments of an indirect draw or dispatch, from a count on the device.
// Vulkan, Direct3D 12, WebGPU and Metal all lay them out in the same way.
#pragma once

#include "zlane/commands.hpp"

namespace zlane {

/// Three words: the groups in x, y and z.
struct DispatchArguments {
    Address output = 0;  ///< Aligned to 4.
    Count count{};
    std::uint32_t per_group = 1;  ///< x is the count divided by this, and rounded up.
    std::uint32_t y = 1;
    std::uint32_t z = 1;
};

/// Four words, or five if `indexed`.
struct DrawArguments {
    Address output = 0;  ///< Aligned to 4.
    Count count{};
    std::uint32_t vertices = 1;  ///< For each element of the count. If `indexed`, these are indices.
    bool instanced = true;  ///< Each element is an instance. Otherwise one instance has all the vertices.
    bool indexed = false;
    std::uint32_t first_vertex = 0;  ///< If `indexed`, the first index.
    std::int32_t base_vertex = 0;    ///< Only if `indexed`: it is added to each index.
    std::uint32_t first_instance = 0;
};

/// Builds the pipeline now, so that the first `write_arguments` does not.
ZLANE_API Status prepare(const Device& device, const DispatchArguments& arguments);
ZLANE_API Status prepare(const Device& device, const DrawArguments& arguments);

/// Appends their writing, which needs no scratch.
ZLANE_API Status write_arguments(Commands& commands, const DispatchArguments& arguments);
ZLANE_API Status write_arguments(Commands& commands, const DrawArguments& arguments);

/// Writes them now.
ZLANE_API Status write_arguments(const Device& device, const DispatchArguments& arguments);
ZLANE_API Status write_arguments(const Device& device, const DrawArguments& arguments);

}  // namespace zlane
