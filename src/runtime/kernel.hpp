// A kernel as the build embeds it: one source, compiled for each GPU API that the build has.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace zlane::detail {

/// Vulkan promises no more push constants.
constexpr std::uint32_t max_argument_bytes = 128;

/// What a kernel does through an address. Each includes those before it.
enum class Touch : std::uint8_t {
    none,
    read,
    write,
    atomic,  ///< Threads race on a word. They do whenever they store bytes, since those are parts of words.
};

/// An argument that is an address.
struct Resource {
    std::uint8_t offset = 0;  ///< In the arguments.
    Touch touch = Touch::none;
};

/// What tools/lowering makes of a kernel, for an API that has no device addresses.
struct Lowered {
    std::span<const std::uint8_t> wgsl;
    /// Those after the last have `Touch::none`.
    std::array<Resource, max_argument_bytes / sizeof(std::uint64_t)> resources{};
    Touch stored = Touch::none;  ///< Through addresses that it reads from memory.
    bool uses_waves = false;
};

struct Kernel {
    const char* name;       ///< With its variant.
    const char* entry;      ///< As in KERNEL().
    std::uint32_t threads;  ///< In a group.
    std::span<const std::uint8_t> spirv;
    std::span<const std::uint8_t> fatbin;
    Lowered lowered;
    std::span<const std::span<const std::uint8_t>> dxil{};  ///< For each of ZLANE_D3D12_BUILDS.
    /// The specialisation constants 4 and 5, by which several kernels share their SPIR-V.
    std::array<std::uint32_t, 2> variant{};
    /// Whether it runs beside other kernels, and together they use up a multiprocessor's shared memory.
    bool crowds_shared_memory = false;
};

/// The kernels that an operation may need, as kernel_list.hpp has them.
using KernelSet = std::span<const Kernel* const>;
using KernelList = std::vector<const Kernel*>;

}  // namespace zlane::detail
