// The one-call level: one batch of one item, or a stream for what would make too long a submission.
#include "zlane/decompress.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "runtime/access.hpp"
#include "runtime/copy.hpp"
#include "runtime/try.hpp"
#include "zstd/stream/sizing.hpp"
#include "zstd/survey.hpp"

namespace zlane {
namespace {

using dialect::address_of;
using Content = std::vector<std::uint8_t>;

bool uses_host_memory(const Device& device) { return detail::Access::backend(device).traits.host_addresses; }

/// Calls `grow`, which makes room for `bytes` in a vector.
template <class Grow>
Status with_host_memory(std::uint64_t bytes, Grow grow) {
    try {
        grow();
    } catch (const std::bad_alloc&) {
        return {Code::out_of_memory, "cannot allocate " + std::to_string(bytes) + " bytes of host memory"};
    }
    return {};
}

Status resize(Content& content, std::uint64_t bytes) {
    return with_host_memory(bytes, [&] { content = Content(bytes); });
}

/// What the headers alone rule out. This also keeps the scratch and the time in step with the cap.
Status check_headers(const zstd::Survey& survey, const DecompressOptions& options) {
    ZLANE_TRY(to_status(survey.framing));
    if (survey.least_output <= options.max_output_bytes) return {};
    return {Code::output_too_small, "the content has at least " + std::to_string(survey.least_output) +
                                        " bytes, and the cap is " + std::to_string(options.max_output_bytes)};
}

bool fits_one_submission(const Device& device, const zstd::Survey& survey, const DecompressOptions& options) {
    if (device.info().kind == DeviceKind::cpu) return true;
    // From about here the host's hash repays the set-up of a stream.
    constexpr std::uint64_t longest_checksum = 32 << 20;
    const zstd::PieceSize most{4 * zstd::preferred_piece_content(device)};
    return survey.limits.output_bytes <= most.content && survey.least_output <= most.content &&
           survey.limits.blocks <= most.blocks() &&
           (!options.verify_checksums || survey.longest_checksum <= longest_checksum);
}

/// Calls `use(chunk, bytes before it)` for each chunk, and returns the content's size.
template <class Use>
Result<std::uint64_t> stream(const Device& device, Bytes input, const DecompressOptions& options,
                             Memory output, Use use) {
    auto decoder = StreamDecoder::create(device, {.output = output,
                                                  .max_output_bytes = options.max_output_bytes,
                                                  .verify_checksums = options.verify_checksums,
                                                  .dictionaries = options.dictionaries});
    ZLANE_TRY(decoder);
    std::uint64_t size = 0;
    while (!decoder->done()) {
        decoder->write(input);
        if (input.size == 0) decoder->finish();
        const auto chunk = decoder->read();
        ZLANE_TRY(chunk);
        if (chunk->size() != 0) ZLANE_TRY(use(*chunk, size));
        size += chunk->size();
    }
    return size;
}

Result<Content> stream_to_host(const Device& device, Bytes input, const zstd::Survey& survey,
                               const DecompressOptions& options) {
    Content content;
    const std::uint64_t expected = std::min(
        survey.sizes_known ? survey.limits.output_bytes : survey.least_output, options.max_output_bytes);
    ZLANE_TRY(with_host_memory(expected, [&] { content.reserve(expected); }));
    ZLANE_TRY(stream(device, input, options, Memory::host, [&](const Chunk& chunk, std::uint64_t before) {
        const auto* first = static_cast<const std::uint8_t*>(chunk.data);
        return with_host_memory(before + chunk.size(),
                                [&] { content.insert(content.end(), first, first + chunk.size()); });
    }));
    return content;
}

Result<Buffer> stream_to_buffer(const Device& device, Bytes input, const zstd::Survey& survey,
                                const DecompressOptions& options) {
    Result<std::uint64_t> size = std::min(survey.limits.output_bytes, options.max_output_bytes);
    if (!survey.sizes_known) {  // Decoding twice costs less than holding the content twice.
        const DecompressOptions measuring{false, options.max_output_bytes, options.dictionaries};
        size = stream(device, input, measuring, Memory::device,
                      [](const Chunk&, std::uint64_t) { return Status(); });
        ZLANE_TRY(size);
    }
    auto content = device.allocate(*size);
    ZLANE_TRY(content);
    ZLANE_TRY(stream(device, input, options, Memory::device, [&](const Chunk& chunk, std::uint64_t before) {
        return detail::copy_now(device, content->span().subspan(before), chunk.span);
    }));
    return content;
}

Result<ItemResult> decode_one(const Device& device, const Item& item, Limits limits,
                              const DecompressOptions& options) {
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
    ZLANE_TRY(decode(*commands, batch, limits, *scratch, {options.verify_checksums, options.dictionaries}));
    ZLANE_TRY(commands->run());
    return exchange->result;
}

/// Decodes into the range that `make_room(bytes)` gives, and returns the content's size.
template <class MakeRoom>
Result<std::uint64_t> decode_into(const Device& device, Bytes input, const zstd::Survey& survey,
                                  const DecompressOptions& options, MakeRoom make_room) {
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
        const auto result = decode_one(device, item, survey.limits, options);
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
    const zstd::Survey survey = zstd::survey(input);
    ZLANE_TRY(check_headers(survey, options));
    if (!fits_one_submission(device, survey, options))
        return stream_to_buffer(device, input, survey, options);
    return decode_to_buffer(device, input, survey, options);
}

Result<Content> decompress(const Device& device, Bytes input, const DecompressOptions& options) {
    const zstd::Survey survey = zstd::survey(input);
    ZLANE_TRY(check_headers(survey, options));
    if (!fits_one_submission(device, survey, options)) return stream_to_host(device, input, survey, options);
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

    const auto buffer = decode_to_buffer(device, input, survey, options);
    ZLANE_TRY(buffer);
    ZLANE_TRY(resize(content, buffer->size()));
    ZLANE_TRY(device.download(content, *buffer));
    return content;
}

}  // namespace zlane
