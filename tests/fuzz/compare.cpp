#include "fuzz/compare.hpp"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include <cstdio>
#include <cstdlib>

namespace zlane::fuzz {

void require(bool condition, const char* otherwise) {
    if (condition) return;
    std::fprintf(stderr, "%s\n", otherwise);
    std::abort();
}

Decoded decode_exactly(const Device& device, Bytes input, std::size_t max_output) {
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
               limits, *scratch, {.verify_checksums = false});
    if (status) status = commands->run();
    require(static_cast<bool>(status), status.message().c_str());
    require(decoded.result.status != Code::scratch_too_small, "measure() gave too little");
    if (decoded.result.status != Code::ok) return decoded;
    decoded.content.resize(decoded.result.size);
    require(static_cast<bool>(device.download(decoded.content, *target)), "a size beyond the output");
    return decoded;
}

void compare_with_libzstd(Bytes input, const Decoded& decoded) {
    if (decoded.result.status != Code::ok) return;
    static ZSTD_DCtx* const context = ZSTD_createDCtx();
    ZSTD_DCtx_setParameter(context, ZSTD_d_forceIgnoreChecksum, ZSTD_d_ignoreChecksum);
    std::vector<std::uint8_t> content(decoded.content.size() + 1);
    const std::size_t size =
        ZSTD_decompressDCtx(context, content.data(), content.size(), input.data, input.size);
    require(!ZSTD_isError(size), ZSTD_getErrorName(size));
    content.resize(size);
    require(content == decoded.content, "libzstd gives other bytes");
}

}  // namespace zlane::fuzz
