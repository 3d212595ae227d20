// The one-call level: a load of one item.
#include "zlane/decompress.hpp"

#include "runtime/try.hpp"
#include "zlane/loader.hpp"

namespace zlane {
namespace {

Result<Loaded> load_one(const Device& device, Bytes input, const Destination& destination,
                        const DecompressOptions& options) try {
    const auto loader = Loader::create(device);
    ZLANE_TRY(loader);
    if (options.trailing == Trailing::ignore) {
        const auto end = end_of_frames(Readable::host(input));
        ZLANE_TRY(end);
        input.size = *end;
    }
    auto loaded = loader->run({.sources = {Source::host(input)},
                               .destination = destination,
                               .verify_checksums = options.verify_checksums,
                               .max_output_bytes = options.max_output_bytes,
                               .dictionaries = options.dictionaries});
    if (loaded && !loaded->failures.empty()) return loaded->failures[0].cause;
    return loaded;
}
ZLANE_CATCH

}  // namespace

Result<std::vector<std::uint8_t>> decompress(const Device& device, Bytes input,
                                             const DecompressOptions& options) try {
    std::vector<std::uint8_t> content;
    ZLANE_TRY(load_one(device, input, Destination::vector(content), options));
    return content;
}
ZLANE_CATCH

Result<Buffer> decompress_to_buffer(const Device& device, Bytes input, const DecompressOptions& options) try {
    auto loaded = load_one(device, input, Destination::pooled(), options);
    ZLANE_TRY(loaded);
    loaded->content.mark_shared();  // Like any buffer, it may be destroyed while CUDA work on it is queued.
    return std::move(loaded->content);
}
ZLANE_CATCH

Result<std::uint64_t> decompress_into(const Device& device, WritableBytes output, Bytes input,
                                      const DecompressOptions& options) try {
    const auto loaded = load_one(device, input, Destination::host(output), options);
    ZLANE_TRY(loaded);
    return loaded->sizes[0];
}
ZLANE_CATCH

}  // namespace zlane
