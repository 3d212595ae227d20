#include "fuzz/compare.hpp"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include <cstdio>
#include <cstdlib>

#include "fuzz/leniency.hpp"

namespace zlane::fuzz {
namespace {

ZSTD_DCtx* fresh_context(Bytes dictionary) {
    static ZSTD_DCtx* const context = ZSTD_createDCtx();
    ZSTD_DCtx_reset(context, ZSTD_reset_session_and_parameters);
    ZSTD_DCtx_setParameter(context, ZSTD_d_forceIgnoreChecksum, ZSTD_d_ignoreChecksum);
    const std::size_t loaded = ZSTD_DCtx_loadDictionary(context, dictionary.data, dictionary.size);
    require(!ZSTD_isError(loaded), "libzstd refuses the dictionary");
    return context;
}

}  // namespace

void require(bool condition, const char* otherwise) {
    if (condition) return;
    std::fprintf(stderr, "%s\n", otherwise);
    std::abort();
}

Decoded decode_exactly(const Device& device, Bytes input, std::size_t max_output,
                       const Dictionaries& dictionaries) {
    Limits limits = measure(input);
    limits.output_bytes = std::min<std::uint64_t>(limits.output_bytes, max_output);
    const auto source = device.upload(input);
    const auto target = device.allocate(limits.output_bytes);
    const auto scratch = device.allocate(*decode_scratch_bytes(device, limits));
    require(source && target && scratch, "out of memory");

    // Both fuzzed devices take host addresses.
    const Item item{source->address(), input.size, target->address(), target->size()};
    Decoded decoded;
    auto commands = Commands::create(device);
    Status status =
        decode(*commands, {reinterpret_cast<Address>(&item), reinterpret_cast<Address>(&decoded.result), 1},
               limits, *scratch, {false, dictionaries});
    if (status) status = commands->run();
    require(static_cast<bool>(status), status.message().c_str());
    require(decoded.result.status != Code::scratch_too_small, "measure() gave too little");
    if (decoded.result.status != Code::ok) return decoded;
    decoded.content.resize(decoded.result.size);
    require(static_cast<bool>(device.download(decoded.content, *target)), "a size beyond the output");
    return decoded;
}

void compare_with_libzstd(Bytes input, const Decoded& decoded, std::size_t max_output, Bytes dictionary) {
    static Data content;
    content.resize(max_output);
    const std::size_t size = ZSTD_decompressDCtx(fresh_context(dictionary), content.data(), content.size(),
                                                 input.data, input.size);
    if (decoded.result.status == Code::ok) {
        require(!ZSTD_isError(size), ZSTD_getErrorName(size));
        require(Data(content.data(), content.data() + size) == decoded.content, "libzstd gives other bytes");
    } else if (!ZSTD_isError(size)) {
        require(breaks_a_rule_that_libzstd_waives(input, decoded.result, dictionary),
                to_status(decoded.result).message().c_str());
    }
}

void compare_dictionary_verdict(Bytes dictionary, const Status& verdict) {
    ZSTD_DDict* prepared = ZSTD_createDDict(dictionary.data, dictionary.size);
    const bool accepted = prepared != nullptr;
    ZSTD_freeDDict(prepared);
    require(accepted || !verdict, "libzstd refuses the dictionary");
    require(!accepted || verdict || has_long_codes(dictionary), verdict.message().c_str());
}

WithDictionary::WithDictionary(Bytes bytes) {
    const auto* data = static_cast<const std::uint8_t*>(bytes.data);
    const FrameList list = list_frames(bytes);
    const std::size_t split = !list.frames.empty() && list.frames[0].skippable ? list.frames[0].size : 0;
    if (split != 0) dictionary.assign(data + 8, data + split);
    item.assign(data + split, data + bytes.size);
}

}  // namespace zlane::fuzz
