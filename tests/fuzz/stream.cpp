// libFuzzer target: the stream decoder, fed and flushed at odd places, against a batch and libzstd.
#include <algorithm>

#include "fuzz/compare.hpp"

namespace {

using namespace zlane;

/// The input's size seeds where it is cut.
Status stream(const Device& device, const fuzz::Data& input, const StreamOptions& options,
              fuzz::Data& content) {
    StreamDecoder decoder = *StreamDecoder::create(device, options);
    for (std::size_t done = 0, seed = input.size(); !decoder.done(); seed = seed * 69069 + 1) {
        const std::size_t size = std::min(1 + (seed >> 8) % (1 + input.size() / 2), input.size() - done);
        const fuzz::Data piece(input.data() + done, input.data() + done + size);
        Bytes rest = piece;
        decoder.write(rest);
        done += size - rest.size;
        if ((seed >> 20) % 4 != 0) decoder.flush();
        if (done == input.size()) decoder.finish();
        const auto chunk = decoder.read();
        if (!chunk) return chunk.status();
        const auto* first = static_cast<const std::uint8_t*>(chunk->data);
        content.insert(content.end(), first, first + chunk->size());
    }
    return {};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    constexpr std::size_t max_output = 300'000;
    static const Device cpu = *Device::open("cpu", {.threads = 1});
    const fuzz::WithDictionary input({data, size});
    const auto dictionaries = Dictionaries::create_one(cpu, input.dictionary);
    if (!dictionaries) return 0;

    fuzz::Data content;
    const Status status = stream(cpu, input.item,
                                 {.memory_budget = 5 << 20,
                                  .max_output_bytes = max_output,
                                  .verify_checksums = false,
                                  .dictionaries = *dictionaries},
                                 content);
    const fuzz::Decoded batch = fuzz::decode_exactly(cpu, input.item, max_output, *dictionaries);
    fuzz::require(status.code() < Code::scratch_too_small, status.message().c_str());
    fuzz::require(static_cast<bool>(status) == (batch.result.status == Code::ok),
                  "the verdict differs from a batch's");
    fuzz::require(!status || content == batch.content, "the content differs from a batch's");
    fuzz::compare_with_libzstd(input.item, batch, max_output, input.dictionary);
    return 0;
}
