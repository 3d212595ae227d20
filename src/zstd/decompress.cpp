// The one-call level, built on the recorded one.
#include "zlane/decompress.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zstd/cpu/checksum.hpp"
#include "zstd/layout.hpp"
#include "zstd/survey.hpp"

namespace zlane {
namespace {

using dialect::address_of;
using Content = std::vector<std::uint8_t>;

bool uses_host_memory(const Device& device) { return detail::Access::backend(device).traits.host_addresses; }

Status resize(Content& content, std::uint64_t bytes) {
    try {
        content = Content(bytes);
    } catch (const std::bad_alloc&) {
        return {Code::out_of_memory, "cannot allocate " + std::to_string(bytes) + " bytes of host memory"};
    }
    return {};
}

Result<ItemResult> decode_one(const Device& device, const Item& item, Limits limits, bool verify) {
    struct Exchange {
        Item item;
        ItemResult result;
    };
    limits.output_bytes = item.output_capacity;
    const auto scratch_bytes = decode_scratch_bytes(device, limits);
    ZLANE_TRY(scratch_bytes);
    const auto scratch = device.allocate(*scratch_bytes);
    ZLANE_TRY(scratch);
    const auto shared = device.allocate(sizeof(Exchange), Memory::host);
    ZLANE_TRY(shared);
    const Exchange* exchange = new (shared->data()) Exchange{item, {}};

    auto commands = Commands::create(device);
    ZLANE_TRY(commands);
    const Batch batch{shared->address(), shared->address() + offsetof(Exchange, result), 1};
    ZLANE_TRY(decode(*commands, batch, limits, *scratch, {verify}));
    ZLANE_TRY(commands->run());
    return exchange->result;
}

/// Decodes into the range that `make_room(bytes)` gives, and returns the content's size.
template <class MakeRoom>
Result<std::uint64_t> decode_into(const Device& device, Bytes input, const zstd::Survey& survey,
                                  const DecompressOptions& options, MakeRoom make_room) {
    ZLANE_TRY(to_status(survey.framing));
    // This also keeps the scratch and the time in step with the cap.
    if (survey.least_output > options.max_output_bytes) {
        return Status(Code::output_too_small,
                      "the content has at least " + std::to_string(survey.least_output) +
                          " bytes, and the cap is " + std::to_string(options.max_output_bytes));
    }
    Buffer uploaded;
    if (!uses_host_memory(device)) {
        auto buffer = device.upload(input);
        ZLANE_TRY(buffer);
        uploaded = std::move(*buffer);
    }

    // Without stated sizes the bound can be far too large. A guess that is too small yields the exact size.
    constexpr std::uint64_t usual_ratio = 16;
    std::uint64_t capacity = std::min(survey.limits.output_bytes, options.max_output_bytes);
    if (!survey.sizes_known) capacity = std::min(capacity, usual_ratio * input.size + (1 << 20));
    for (;;) {
        const Result<Address> output = make_room(capacity);
        ZLANE_TRY(output);
        const Item item{uses_host_memory(device) ? address_of(input.data) : uploaded.address(), input.size,
                        *output, capacity};
        const auto result = decode_one(device, item, survey.limits, options.verify_checksums);
        ZLANE_TRY(result);
        if (result->status == Code::output_too_small && result->size <= options.max_output_bytes) {
            capacity = result->size;
            continue;
        }
        ZLANE_TRY(to_status(*result));
        return result->size;
    }
}

Result<Buffer> decode_to_buffer(const Device& device, Bytes input, const zstd::Survey& survey,
                                const DecompressOptions& options) {
    Buffer content;
    const auto size =
        decode_into(device, input, survey, options, [&](std::uint64_t bytes) -> Result<Address> {
            content = Buffer();
            auto buffer = device.allocate(bytes);
            ZLANE_TRY(buffer);
            content = std::move(*buffer);
            return content.address();
        });
    ZLANE_TRY(size);
    content.truncate(*size);
    return content;
}

}  // namespace

Result<Buffer> decompress_to_buffer(const Device& device, Bytes input, const DecompressOptions& options) {
    return decode_to_buffer(device, input, zstd::survey(input), options);
}

Result<Content> decompress(const Device& device, Bytes input, const DecompressOptions& options) {
    const zstd::Survey survey = zstd::survey(input);
    Content content;
    if (uses_host_memory(device)) {
        const auto size =
            decode_into(device, input, survey, options, [&](std::uint64_t bytes) -> Result<Address> {
                ZLANE_TRY(resize(content, bytes));
                return address_of(content.data());
            });
        ZLANE_TRY(size);
        content.resize(*size);
        return content;
    }

    // A core hashes several times faster than a wave,
    // so the GPU wins only when it has many frames to hash at once.
    constexpr std::uint64_t few_frames = 8;
    const bool verify_here =
        options.verify_checksums && survey.frames <= (survey.sizes_known ? few_frames : 1);
    DecompressOptions on_device = options;
    if (verify_here) on_device.verify_checksums = false;
    const auto buffer = decode_to_buffer(device, input, survey, on_device);
    ZLANE_TRY(buffer);
    ZLANE_TRY(resize(content, buffer->size()));
    ZLANE_TRY(device.download(content, *buffer));
    if (verify_here) ZLANE_TRY(to_status(zstd::verify_checksums(input, content)));
    return content;
}

}  // namespace zlane
