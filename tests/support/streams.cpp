#include "support/streams.hpp"

#include "runtime/try.hpp"

namespace zlane::test {

Status feed_stream(const Device& device, const Data& input, const Feed& feed,
                   const std::function<void(Bytes)>& use) {
    auto decoder = StreamDecoder::create(device, feed.options);
    ZLANE_TRY(decoder);
    const std::size_t period = feed.flush_every != 0 ? feed.flush_every : SIZE_MAX;
    std::size_t offered = 0;
    Data piece;
    for (Bytes rest; !decoder->done();) {
        if (rest.size == 0) {
            if (offered % period == 0) decoder->flush();
            if (offered == input.size()) decoder->finish();
            const std::size_t size =
                std::min({feed.piece, period - offered % period, input.size() - offered});
            piece = Data(input.data() + offered, input.data() + offered + size);
            rest = piece;
            offered += size;
        }
        decoder->write(rest);
        const auto chunk = decoder->read();
        ZLANE_TRY(chunk);
        Data fetched(chunk->data ? 0 : chunk->size());
        ZLANE_TRY(device.download(fetched, chunk->span));
        if (chunk->size() != 0) use({chunk->data ? chunk->data : fetched.data(), chunk->size()});
    }
    return {};
}

Streamed run_stream(const Device& device, const Data& input, const Feed& feed) {
    Streamed streamed;
    streamed.status = feed_stream(device, input, feed, [&](Bytes chunk) {
        const auto* first = static_cast<const std::uint8_t*>(chunk.data);
        streamed.content.insert(streamed.content.end(), first, first + chunk.size);
        ++streamed.chunks;
    });
    return streamed;
}

}  // namespace zlane::test
