// Streams and batches, on the device that decodes.
#include <memory>

#include "module.hpp"

namespace zlane::web {
namespace {

/// As web/src/decoding.ts writes them, each as a double. The dictionary is an address and a size.
struct DecodeSettings {
    double verify_checksums;
    double max_output_bytes;
    double max_window_bytes;
    double dictionary;
    double dictionary_bytes;

    /// Sets those fields of a Load or of StreamOptions.
    template <class Options>
    Status apply(Options& options) const {
        options.verify_checksums = verify_checksums != 0;
        options.max_output_bytes = std::uint64_t(max_output_bytes);
        options.max_window_bytes = std::uint64_t(max_window_bytes);
        if (dictionary_bytes == 0) return {};
        const auto made = Dictionaries::create_one(
            *devices().decoder,
            {reinterpret_cast<const void*>(std::uintptr_t(dictionary)), std::size_t(dictionary_bytes)});
        if (made) options.dictionaries = *made;
        return made.status();
    }
};

}  // namespace

extern "C" {

Code ZLANE_EXPORT(open_stream)(const DecodeSettings* settings, StreamDecoder** stream) {
    // A module has 2 GiB at most, and a window may take much of that.
    StreamOptions options{.memory_budget = 512 << 20};
    ZLANE_WEB_TRY(settings->apply(options));
    auto created = StreamDecoder::create(*devices().decoder, options);
    ZLANE_WEB_TRY(created);
    *stream = new StreamDecoder(std::move(*created));
    return Code::ok;
}

/// Writes what the stream takes of the input, or ends the input if there is none, and then reads a chunk.
/// `step` gets the bytes taken, the chunk's address and size, and whether the stream is done.
Code ZLANE_EXPORT(step_stream)(StreamDecoder* stream, const void* input, std::size_t bytes, double* step) {
    Bytes rest{input, bytes};
    bytes == 0 ? stream->finish() : stream->write(rest);
    const auto chunk = stream->read();
    ZLANE_WEB_TRY(chunk);
    step[0] = double(bytes - rest.size);
    step[1] = double(reinterpret_cast<std::uintptr_t>(chunk->data));
    step[2] = double(chunk->size());
    step[3] = stream->done() ? 1 : 0;
    return Code::ok;
}

void ZLANE_EXPORT(close_stream)(StreamDecoder* stream) { delete stream; }

/// The items lie end to end in `input`, and `ends` says where each stops.
Code ZLANE_EXPORT(load_batch)(const DecodeSettings* settings, const void* input, const double* ends,
                              std::size_t count, double alignment, Loaded** loaded) {
    Load load{.sources = {Source::host({input, count == 0 ? 0 : std::size_t(ends[count - 1])})},
              .alignment = std::uint64_t(alignment)};
    ZLANE_WEB_TRY(settings->apply(load));
    load.ranges.emplace().reserve(count);
    for (std::size_t item = 0; item < count; ++item)
        load.ranges->push_back({item == 0 ? 0 : std::uint64_t(ends[item - 1]), std::uint64_t(ends[item])});
    const auto loader = Loader::create(*devices().decoder);
    ZLANE_WEB_TRY(loader);
    auto result = loader->run(load);
    ZLANE_WEB_TRY(result);
    *loaded = new Loaded(std::move(*result));
    return Code::ok;
}

/// The offset after the last item's is where the content ends.
double ZLANE_EXPORT(batch_offset)(const Loaded* loaded, std::size_t item) {
    return double(loaded->offsets[item]);
}
double ZLANE_EXPORT(batch_size)(const Loaded* loaded, std::size_t item) {
    return double(loaded->sizes[item]);
}
std::size_t ZLANE_EXPORT(batch_failures)(const Loaded* loaded) { return loaded->failures.size(); }
std::size_t ZLANE_EXPORT(failed_item)(const Loaded* loaded, std::size_t index) {
    return loaded->failures[index].item;
}
Code ZLANE_EXPORT(item_failure)(const Loaded* loaded, std::size_t index) {
    return report(loaded->failures[index].cause);
}

/// The content is in a buffer of the GPU's, or with `cpu` in the module's memory. The other of these is null.
WGPUBuffer ZLANE_EXPORT(batch_buffer)(const Loaded* loaded) { return webgpu::buffer_of(loaded->content); }
const void* ZLANE_EXPORT(batch_bytes)(const Loaded* loaded) { return loaded->content.data(); }

void ZLANE_EXPORT(close_batch)(Loaded* loaded) { delete loaded; }
}

}  // namespace zlane::web
