// The public face of a stream.
#include "loader/stream/stream.hpp"
#include "runtime/try.hpp"

namespace zlane {

StreamDecoder::StreamDecoder() = default;
StreamDecoder::StreamDecoder(StreamDecoder&&) noexcept = default;
StreamDecoder& StreamDecoder::operator=(StreamDecoder&&) noexcept = default;
StreamDecoder::~StreamDecoder() = default;

Result<StreamDecoder> StreamDecoder::create(const Device& device, const StreamOptions& options) try {
    const auto sizes = loading::plan_stream(device, options, "a stream");
    ZLANE_TRY(sizes);
    StreamDecoder decoder;
    decoder.stream_ = std::make_unique<loading::Stream>(device, options, *sizes);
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
