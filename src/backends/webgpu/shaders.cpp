#include "backends/webgpu/shaders.hpp"

#include <algorithm>
#include <string_view>

#include "backends/tuning.hpp"
#include "runtime/arithmetic.hpp"
#include "wgsl_prelude.hpp"

namespace zlane::detail::webgpu {
namespace {

std::string_view text_of(std::span<const std::uint8_t> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Appends `statement` once for each slot in a range, with the slot's number in place of `mark`.
void repeat_for_slots(std::string& text, std::string_view statement, std::string_view mark,
                      std::uint32_t first, std::uint32_t end) {
    for (std::uint32_t slot = first; slot < end; ++slot) {
        std::string_view rest = statement;
        for (std::size_t at = rest.find(mark); at != std::string_view::npos; at = rest.find(mark)) {
            text.append(rest.substr(0, at)).append(std::to_string(slot));
            rest.remove_prefix(at + mark.size());
        }
        text.append(rest);
    }
}

/// See the top of dialect/wgsl/memory.wgsl.
void append_memory(std::string& text, Shape shape) {
    constexpr std::string_view atomic = "$ATOMIC$";
    constexpr std::string_view plain = "$PLAIN$";
    constexpr std::string_view block_end = "\n    }\n";
    for (std::string_view rest = text_of(wgsl::memory); !rest.empty();) {
        std::string_view statement = rest.substr(0, rest.find('\n') + 1);
        const bool is_marked = statement.find('$') != std::string_view::npos;
        if (is_marked && statement.ends_with("{\n"))
            statement = rest.substr(0, rest.find(block_end) + block_end.size());
        rest.remove_prefix(statement.size());
        if (!is_marked) {
            text.append(statement);
        } else if (statement.find(atomic) != std::string_view::npos) {
            repeat_for_slots(text, statement, atomic, 0, shape.atomic);
        } else {
            repeat_for_slots(text, statement, plain, shape.atomic, shape.slots);
        }
    }
}

}  // namespace

Shape usual_shape(const Kernel& kernel, const Traits& traits) {
    // A table names an input, an output and perhaps a dictionary.
    constexpr std::uint32_t listed_buffers = 3;
    constexpr std::uint32_t most_usual = 6;
    const Lowered& lowered = kernel.lowered;
    Shape shape{lowered.stored == Touch::none ? 0 : listed_buffers, lowered.stored == Touch::atomic};
    bool has_atomic_argument = false;
    for (const Resource& resource : lowered.resources) {
        shape.slots += resource.touch != Touch::none;
        has_atomic_argument = has_atomic_argument || resource.touch == Touch::atomic;
    }
    shape.atomic += has_atomic_argument;  // All such arguments are parts of the scratch.
    shape.slots = std::min({shape.slots, most_usual, traits.slots});
    return shape;
}

Shape wider_shape(Shape usual, Shape need, const Traits& traits) {
    const auto widen = [&](std::uint32_t had, std::uint32_t needed) {
        return needed <= had ? had : std::min(std::uint32_t(round_up(needed, 4)), traits.slots);
    };
    const std::uint32_t atomic = widen(usual.atomic, need.atomic);
    return {std::max(widen(usual.slots, need.slots), atomic), atomic};
}

std::string shader_text(const Kernel& kernel, Shape shape, const Backend& backend, const Description& device,
                        bool wave_is_subgroup) {
    const bool uses_waves = kernel.lowered.uses_waves;
    // naga knows neither directive. The dialect's rules make collectives safe, though WGSL's analysis cannot
    // see that.
    std::string text =
        uses_waves && device.in_browser ? "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n" : "";
    const auto define = [&](const std::string& name, std::uint32_t value) {
        text += "const " + name + " = " + std::to_string(value) + "u;\n";
    };
    define("GROUP_THREADS", kernel.threads);
    define("SLOTS", shape.slots);
    for (const Constant& constant : constants_for(backend, true))
        define("CONSTANT_" + std::to_string(constant.id), constant.value);
    if (uses_waves) {
        // Lavapipe runs a subgroup's barrier as a workgroup's, and its lanes are always in step.
        const bool has_barrier = device.subgroup_barrier && !device.software;
        text += wave_is_subgroup ? "const WAVE_IS_SUBGROUP = true;\n" : "const WAVE_IS_SUBGROUP = false;\n";
        text += has_barrier
                    ? "const HAS_SUBGROUP_BARRIER = true;\nfn subgroup_barrier() { subgroupBarrier(); }\n"
                    : "const HAS_SUBGROUP_BARRIER = false;\nfn subgroup_barrier() {}\n";
    }
    text.append(text_of(wgsl::numbers));
    append_memory(text, shape);
    text.append(text_of(wgsl::groups));
    text.append(uses_waves ? text_of(wgsl::waves) : text_of(wgsl::no_waves));
    return text.append(text_of(kernel.lowered.wgsl));
}

}  // namespace zlane::detail::webgpu
