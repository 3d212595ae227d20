#include "backends/vulkan/spirv.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace zlane::detail::vulkan {
namespace {

constexpr std::size_t spirv_header_words = 5;
constexpr std::uint32_t op_extension = 10;
constexpr std::uint32_t op_execution_mode = 16;
constexpr std::uint32_t op_capability = 17;
constexpr std::uint32_t mode_local_size = 17;
constexpr std::uint32_t mode_subgroup_uniform_control_flow = 4421;
constexpr std::uint32_t mode_maximally_reconverges = 6023;
constexpr std::uint32_t capability_group_non_uniform = 61;

/// An instruction's first word has its length in words, and its operation.
constexpr std::uint32_t first_word(std::size_t length, std::uint32_t operation) {
    return static_cast<std::uint32_t>(length) << 16 | operation;
}

std::vector<std::uint32_t> declare_extension(std::string_view name) {
    std::vector<std::uint32_t> words(2 + name.size() / 4);  // The name ends with at least one zero byte.
    words[0] = first_word(words.size(), op_extension);
    std::memcpy(&words[1], name.data(), name.size());
    return words;
}

}  // namespace

// A module starts with its capabilities, then its extensions, and soon after `OpExecutionMode main
// LocalSize`.
Module::Module(const Kernel& kernel, Reconvergence reconvergence) : words(kernel.spirv.size() / 4) {
    std::memcpy(words.data(), kernel.spirv.data(), kernel.spirv.size());
    auto at = words.begin() + spirv_header_words;
    for (; *at == first_word(2, op_capability); at += 2) capabilities.push_back(at[1]);
    const auto extensions_start = at - words.begin();
    while ((*at & 0xffff) != op_execution_mode || at[2] != mode_local_size) at += *at >> 16;
    const std::uint32_t entry_point = at[1];
    uses_waves = std::ranges::count(capabilities, capability_group_non_uniform) != 0;
    if (!uses_waves || reconvergence == Reconvergence::none) return;

    const bool maximal = reconvergence == Reconvergence::maximal;
    words.insert(at, {first_word(3, op_execution_mode), entry_point,
                      maximal ? mode_maximally_reconverges : mode_subgroup_uniform_control_flow});
    const auto extension = declare_extension(maximal ? "SPV_KHR_maximal_reconvergence"
                                                     : "SPV_KHR_subgroup_uniform_control_flow");
    words.insert(words.begin() + extensions_start, extension.begin(), extension.end());
}

}  // namespace zlane::detail::vulkan
