#include "backends/webgpu/shaders.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <string_view>

#include "backends/webgpu/templates.hpp"
#include "runtime/arithmetic.hpp"
#include "wgsl_prelude.hpp"

namespace zlane::detail::webgpu {
namespace {

std::string_view text_of(std::span<const std::uint8_t> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A set of slots has a bit for each.
constexpr std::uint32_t every_slot = (1U << most_slots) - 1;

/// The slots of a set by their kinds, as dialect/wgsl/memory.wgsl and accesses.wgsl name those.
Marks marks_for(const Shape& shape, std::uint32_t set) {
    Marks marks{{"SLOT", {}}, {"WRITTEN", {}}, {"WORDS", {}}, {"ATOMIC", {}}, {"PLAIN", {}}, {"VECTORS", {}}};
    for (std::uint32_t slot = 0; slot < shape.slots; ++slot) {
        if ((set >> slot & 1) == 0) continue;
        const Role role = shape.is_exact() ? shape.roles[slot] : Role();
        marks["SLOT"].push_back(slot);
        if (role.is_written) marks["WRITTEN"].push_back(slot);
        if (!role.in_vectors) marks["WORDS"].push_back(slot);
        marks[role.in_vectors ? "VECTORS" : slot < shape.atomic ? "ATOMIC" : "PLAIN"].push_back(slot);
    }
    return marks;
}

std::uint32_t slots_for(const Shape& shape, std::uint32_t provenances) {
    if (!shape.is_exact()) return every_slot;
    std::uint32_t set = 0;
    for (std::uint32_t slot = 0; slot < shape.slots; ++slot) {
        if ((shape.roles[slot].provenances & provenances) != 0) set |= 1U << slot;
    }
    return set;
}

/// The kernel's own text, followed by the accesses for each set of slots that it uses.
std::string with_accesses(std::string_view body, const Shape& shape, bool uses_waves) {
    std::string text;
    std::set<std::uint32_t> sets;
    for (std::size_t at = body.find('$'); at != std::string_view::npos; at = body.find('$')) {
        const std::size_t end = body.find('$', at + 1);
        std::uint32_t provenances = 0;
        std::from_chars(&body[at + 1], &body[end], provenances);
        const std::uint32_t set = *sets.insert(slots_for(shape, provenances)).first;
        text.append(body.substr(0, at)).append(std::to_string(set));
        body.remove_prefix(end + 1);
    }
    text.append(body);
    std::string accesses(text_of(wgsl::accesses));
    if (uses_waves) accesses.append(text_of(wgsl::rows));
    for (const std::uint32_t set : sets)
        text.append(repeat_marked_lines(replace_all(accesses, "$SET$", set), marks_for(shape, set)));
    return text;
}

std::string waves_text(const Description& device, bool is_whole) {
    // Lavapipe runs a subgroup's barrier as a workgroup's, and its lanes are always in step.
    const bool has_barrier = device.subgroup_barrier && !device.software;
    const auto once_if = [](bool holds) { return std::vector<std::uint32_t>(holds ? 1 : 0); };
    return repeat_marked_lines(text_of(wgsl::waves), {{"WHOLE", once_if(is_whole)},
                                                      {"PART", once_if(!is_whole)},
                                                      {"BARRIER", once_if(has_barrier)},
                                                      {"NO_BARRIER", once_if(!has_barrier)}});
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

Shape wider_shape(const Shape& usual, const Shape& need, const Traits& traits) {
    const auto widen = [&](std::uint32_t had, std::uint32_t needed) {
        return needed <= had ? had : std::min(std::uint32_t(round_up(needed, 4)), traits.slots);
    };
    const std::uint32_t atomic = widen(usual.atomic, need.atomic);
    return {std::max(widen(usual.slots, need.slots), atomic), atomic};
}

Shape shape_for(std::span<const slots::View> views) {
    return {std::uint32_t(views.size()),
            std::uint32_t(std::ranges::count(views, Touch::atomic, &slots::View::touch))};
}

Shape exact_shape_for(std::span<const slots::View> views) {
    Shape shape = shape_for(views);
    for (const slots::View& view : views) {
        const bool is_written = view.touch != Touch::read;
        shape.roles.push_back({view.provenances, is_written, !is_written && view.size % 16 == 0});
    }
    return shape;
}

std::string shader_text(const Kernel& kernel, const Shape& shape, const Backend& backend,
                        const Description& device, bool wave_is_subgroup) {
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
    const std::vector<Constant> constants = constants_for(backend, true);
    for (const Constant& constant : constants)
        define("CONSTANT_" + std::to_string(constant.id), constant.value);
    text.append(text_of(wgsl::numbers));
    // Lavapipe can crash on pairs that are joined: see dialect/workarounds/lavapipe.glsl.
    constexpr std::uint32_t wide_shifts = 19;
    const bool is_wide =
        device.wide_integers && std::ranges::find(constants, wide_shifts, &Constant::id)->value != 0;
    text.append(is_wide ? text_of(wgsl::wide) : text_of(wgsl::pairs));
    text.append(repeat_marked_lines(text_of(wgsl::memory), marks_for(shape, every_slot)));
    text.append(text_of(wgsl::groups));
    text.append(uses_waves ? waves_text(device, wave_is_subgroup) : std::string(text_of(wgsl::no_waves)));
    return text + with_accesses(settle_constants(text_of(kernel.lowered.wgsl), constants), shape, uses_waves);
}

}  // namespace zlane::detail::webgpu
