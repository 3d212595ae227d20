// The public face of a stream.
#include "loader/stream/stream.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zstd/dictionary.hpp"

namespace zlane {

StreamDecoder::StreamDecoder() = default;
StreamDecoder::StreamDecoder(StreamDecoder&&) noexcept = default;
StreamDecoder& StreamDecoder::operator=(StreamDecoder&&) noexcept = default;
StreamDecoder::~StreamDecoder() = default;

Result<StreamDecoder> StreamDecoder::create(const Device& device, const StreamOptions& options) try {
    using loading::PieceSize;
    using loading::Stream;
    const detail::Backend& backend = detail::Access::backend(device);
    ZLANE_TRY(backend.require_waves("decode"));
    ZLANE_TRY(zstd::DictionarySet::presets_on(backend, options.dictionaries));
    const auto largest = loading::fit_to_budget(device, loading::stream_piece_size(device), options.output,
                                                options.memory_budget, "a stream");
    ZLANE_TRY(largest);
    PieceSize first = *largest;
    while (first.content / PieceSize::growth > PieceSize::smallest) first.content /= PieceSize::growth;

    StreamDecoder decoder;
    decoder.stream_ = std::make_unique<Stream>(device, options, loading::StreamSizes{first, *largest});
    return decoder;
}
ZLANE_CATCH

void StreamDecoder::write(Bytes& input) { stream_->write(input); }
void StreamDecoder::flush() { stream_->flush(); }
void StreamDecoder::finish() { stream_->finish(); }
Result<Chunk> StreamDecoder::read() { return stream_->read(); }
std::uint64_t StreamDecoder::framed_bytes() const { return stream_->framed_bytes(); }
bool StreamDecoder::done() const { return stream_->done(); }

}  // namespace zlane
