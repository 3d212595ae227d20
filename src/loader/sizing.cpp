#include "loader/sizing.hpp"

#include <algorithm>

#include "runtime/access.hpp"
#include "runtime/listing.hpp"

namespace zlane::loading {
namespace {

/// Halves a size until a submission's scratch and tables fit one slot together, on a device that has slots.
SubmissionSize within_a_slot(const Device& device, SubmissionSize size) {
    const std::uint64_t most = detail::most_in_a_slot(detail::Access::backend(device).traits);
    while (size.content > SubmissionSize::smallest && size.scratch(device) + size.exchange() > most)
        size = size.halved();
    return size;
}

}  // namespace

std::uint64_t SubmissionSize::scratch(const Device& device) const {
    // Sequences and literals share one pool, so either may stand for all of it.
    return *decode_scratch_bytes(device, {.items = blocks(),
                                          .input_bytes = input(),
                                          .output_bytes = content,
                                          .blocks = blocks(),
                                          .sequences = 0,
                                          .literals = pool()});
}

std::uint64_t SubmissionSize::memory(const Device& device, Memory output, std::size_t pieces) const {
    constexpr std::uint64_t bookkeeping_per_block = 256;
    std::uint64_t piece = input() + content + exchange() + bookkeeping_per_block * blocks();
    // A GPU also holds a copy of the input. Output to the host needs a copy of the content too, and output on
    // the device half that, in which to stage it for hashing.
    if (!detail::Access::backend(device).traits.host_addresses)
        piece += input() + (output == Memory::host ? content : content / 2);
    const std::uint64_t exact = pieces * piece + scratch(device) + largest_input;
    // A stream grows to pieces this large from smaller ones, which then lie idle in the pool.
    return content > growth * smallest ? exact + exact / 4 : exact;
}

SubmissionSize stream_piece_size(const Device& device) {
    // A GPU takes a few milliseconds for a block, however many it decodes beside it.
    return within_a_slot(device, {detail::Access::backend(device).is_gpu() ? 64U << 20 : 8U << 20});
}

SubmissionSize largest_submission(const Device& device) {
    const detail::Backend& backend = detail::Access::backend(device);
    constexpr std::uint64_t most = 256 << 20;
    if (backend.is_gpu()) return within_a_slot(device, {most});
    constexpr std::uint64_t per_thread = 16 << 20;
    const bool threaded = !backend.traits.runs_kernels;
    return within_a_slot(device,
                         {std::min(most, per_thread * (threaded ? backend.traits.resident_threads : 2))});
}

Result<SubmissionSize> fit_to_budget(const Device& device, SubmissionSize size, Memory output,
                                     std::uint64_t budget, const char* user) {
    while (budget != 0 && size.memory(device, output) > budget) {
        if (size.content == SubmissionSize::smallest) {
            return Status(Code::invalid_argument, std::string(user) + " on " + device.info().id +
                                                      " needs a budget of " +
                                                      std::to_string(size.memory(device, output)) +
                                                      " bytes, and has " + std::to_string(budget));
        }
        size.content = std::max(size.content - size.content / 8, SubmissionSize::smallest);
    }
    return size;
}

}  // namespace zlane::loading
