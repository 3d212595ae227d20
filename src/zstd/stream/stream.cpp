// The stream decoder. The caller's thread packs blocks into pieces. Each piece then has a thread of its own,
// which uploads, decodes, downloads and verifies it, and waits its turn for the two steps that keep state.
#include "zlane/stream.hpp"

#include <deque>
#include <future>

#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zstd/dictionary.hpp"
#include "zstd/stream/piece_decoder.hpp"
#include "zstd/stream/verifier.hpp"

namespace zlane {
namespace zstd {

class Stream {
public:
    Stream(const Device& device, const StreamOptions& options, PieceSize largest)
        : device_(device),
          options_(options),
          largest_(largest),
          size_(largest),
          decoder_(device, options.dictionaries) {
        while (size_.content / growth > PieceSize::smallest) size_.content /= growth;
    }

    void write(Bytes& input) {
        while (input.size != 0 && !ended_ && has_room()) {
            if (Status step = filling_ ? take_block(input) : start_piece(); !step) end(std::move(step));
        }
    }

    void flush() {
        launch();
        flushed_ = running_.size();
    }

    void finish() {
        if (!ended_) end(to_status(reader_.verdict()));
    }

    Result<Chunk> read() {
        recycle(std::move(held_));
        while (!running_.empty() && !failed_) {
            if (flushed_ == 0 && has_room() && !running_.front().is_ready()) return Chunk();
            held_ = take_oldest();
            const Chunk chunk = chunk_of(*held_);
            if (chunk.size() != 0) return chunk;
            recycle(std::move(held_));
        }
        ZLANE_TRY(ending_);
        return Chunk();
    }

    [[nodiscard]] std::uint64_t framed_bytes() const { return reader_.framed_bytes(); }
    [[nodiscard]] bool done() const { return ended_ && running_.empty() && ending_; }

private:
    /// Pieces start small and grow while the stream fills them, so memory follows what is really there.
    static constexpr std::uint64_t growth = 8;

    /// What a piece has finished, for the next one to wait on.
    struct Turns {
        std::shared_future<void> decoded;
        std::shared_future<void> verified;
    };

    struct Running {
        std::unique_ptr<Piece> piece;
        std::shared_ptr<const Buffer> scratch;
        Turns before;
        std::promise<void> decoded{};
        std::promise<void> verified{};
        std::future<void> thread{};  ///< Last, since its destructor waits.

        [[nodiscard]] bool is_ready() const {
            return !thread.valid() || thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        }
    };

    [[nodiscard]] std::size_t pieces_out() const { return running_.size() + (held_ ? 1 : 0); }
    [[nodiscard]] bool has_room() const { return filling_ || pieces_out() < most_pieces_; }

    void end(Status verdict) {
        flush();
        ended_ = true;
        ending_ = std::move(verdict);
    }

    void recycle(std::unique_ptr<Piece> piece) {
        if (!piece || piece->size.content != size_.content) return;
        piece->clear();
        spare_.push_back(std::move(piece));
    }

    Status allocate_piece() {
        std::erase_if(spare_, [&](const auto& piece) { return piece->size.content != size_.content; });
        if (const std::uint64_t bytes = size_.scratch(device_); !scratch_ || scratch_->size() != bytes) {
            scratch_.reset();
            auto scratch = device_.allocate(bytes);
            ZLANE_TRY(scratch);
            scratch_ = std::make_shared<Buffer>(std::move(*scratch));
        }
        if (spare_.empty()) {
            auto piece = Piece::create(device_, size_);
            ZLANE_TRY(piece);
            spare_.push_back(std::move(*piece));
        }
        filling_ = std::move(spare_.back());
        spare_.pop_back();
        return {};
    }

    /// Short of memory it starts none, and settles for smaller pieces, and then for fewer.
    Status start_piece() {
        Status allocated = allocate_piece();
        if (allocated.code() != Code::out_of_memory) return allocated;
        if (size_.content > PieceSize::smallest) {
            largest_ = size_ = {std::max(size_.content / 2, PieceSize::smallest)};
        } else if (pieces_out() != 0) {
            most_pieces_ = pieces_out();
        } else {
            return {Code::out_of_memory, "the stream needs " + std::to_string(size_.memory(device_, 1)) +
                                             " bytes besides its window: " + allocated.message()};
        }
        return {};
    }

    /// The preset that the reader's new frame starts from, unless the options rule the frame out.
    Result<std::uint32_t> admit_frame() const {
        const dialect::FrameHeader& frame = reader_.walk().frame;
        const std::uint64_t position = reader_.position_of(frame.start);
        const auto preset = decoder_.preset_for(frame.dictionary_id);
        if (!preset) return to_status({Code::dictionary_needed, frame.dictionary_id, 0, position});
        if (history_bytes(frame) > options_.max_window_bytes) {
            return Status(Code::window_too_large,
                          "the frame at byte " + std::to_string(position) + " needs a window of " +
                              std::to_string(history_bytes(frame)) + " bytes, and the cap is " +
                              std::to_string(options_.max_window_bytes));
        }
        if (frame.has_content_size && frame.content_size > options_.max_output_bytes) return past_the_cap();
        return *preset;
    }

    Status past_the_cap() const {
        return {Code::output_too_small, "the content has more than the cap of " +
                                            std::to_string(options_.max_output_bytes) + " bytes"};
    }

    Status take_block(Bytes& input) {
        if (!reader_.next(input)) return reader_.damaged() ? to_status(reader_.verdict()) : Status();
        const Result<std::uint32_t> preset = reader_.walk().block.first ? admit_frame() : decoder_.resumed();
        ZLANE_TRY(preset);
        filling_->add(reader_, *preset);
        if (filling_->full()) {
            launch();
            size_.content =
                2 * growth * size_.content > largest_.content ? largest_.content : growth * size_.content;
        }
        return {};
    }

    void launch() {
        if (!filling_ || filling_->parts.empty()) return;
        filling_->seal();
        Running& job = running_.emplace_back(Running{std::move(filling_), scratch_, turns_});
        turns_ = {job.decoded.get_future(), job.verified.get_future()};
        try {
            job.thread = std::async(std::launch::async, [this, &job] { process(job); });
        } catch (const std::system_error&) {
            process(job);  // With no thread to be had, nothing overlaps.
        }
    }

    void process(Running& job) {
        Piece& piece = *job.piece;
        piece.status = piece.input.upload(device_, piece.input_bytes());
        if (job.before.decoded.valid()) job.before.decoded.wait();
        decoder_.decode(piece, *job.scratch);
        job.decoded.set_value();

        const bool verify = options_.verify_checksums && Verifier::needs_content(piece);
        if (verify || options_.output == Memory::host) {
            if (Status moved = piece.output.download(device_, piece.content_bytes); !moved)
                piece.abandon(std::move(moved));
        }
        if (job.before.verified.valid()) job.before.verified.wait();
        if (verify) verifier_.verify(piece);
        job.verified.set_value();
    }

    std::unique_ptr<Piece> take_oldest() {
        Running& job = running_.front();
        if (job.thread.valid()) job.thread.get();
        std::unique_ptr<Piece> piece = std::move(job.piece);
        running_.pop_front();
        flushed_ -= flushed_ != 0 ? 1 : 0;

        if (piece->content_bytes > options_.max_output_bytes - yielded_) {
            piece->content_bytes = options_.max_output_bytes - yielded_;
            piece->status = past_the_cap();
        }
        yielded_ += piece->content_bytes;
        if (!piece->status) {
            ended_ = failed_ = true;
            ending_ = piece->status;
        }
        return piece;
    }

    [[nodiscard]] Chunk chunk_of(const Piece& piece) const {
        const bool on_host =
            options_.output == Memory::host || detail::Access::backend(device_).traits.host_addresses;
        const Span content = on_host ? piece.output.on_host() : piece.output.on_device();
        return {content.subspan(0, piece.content_bytes), on_host ? piece.output.data() : nullptr};
    }

    const Device device_;
    const StreamOptions options_;
    PieceSize largest_;
    PieceSize size_;  ///< Of the next piece.
    std::size_t most_pieces_ = pieces_in_flight;

    BlockReader reader_;
    PieceDecoder decoder_;
    Verifier verifier_;
    Turns turns_;

    bool ended_ = false;   ///< It takes no more input.
    bool failed_ = false;  ///< A piece has failed, so those after it count for nothing.
    Status ending_;        ///< What comes after the content.
    std::uint64_t yielded_ = 0;
    std::size_t flushed_ = 0;  ///< Running pieces that `read` must wait for.

    std::shared_ptr<const Buffer> scratch_;
    std::vector<std::unique_ptr<Piece>> spare_;
    std::unique_ptr<Piece> filling_;
    std::unique_ptr<Piece> held_;  ///< The caller has its chunk.
    std::deque<Running> running_;  ///< Last, since its threads use the rest.
};

}  // namespace zstd

StreamDecoder::StreamDecoder() = default;
StreamDecoder::StreamDecoder(StreamDecoder&&) noexcept = default;
StreamDecoder& StreamDecoder::operator=(StreamDecoder&&) noexcept = default;
StreamDecoder::~StreamDecoder() = default;

Result<StreamDecoder> StreamDecoder::create(const Device& device, const StreamOptions& options) {
    const detail::Backend& backend = detail::Access::backend(device);
    ZLANE_TRY(backend.require_waves("decode"));
    ZLANE_TRY(zstd::DictionarySet::presets_on(backend, options.dictionaries));
    const auto size = zstd::piece_size_for(device, options.memory_budget);
    ZLANE_TRY(size);
    StreamDecoder decoder;
    decoder.stream_ = std::make_unique<zstd::Stream>(device, options, *size);
    return decoder;
}

void StreamDecoder::write(Bytes& input) { stream_->write(input); }
void StreamDecoder::flush() { stream_->flush(); }
void StreamDecoder::finish() { stream_->finish(); }
Result<Chunk> StreamDecoder::read() { return stream_->read(); }
std::uint64_t StreamDecoder::framed_bytes() const { return stream_->framed_bytes(); }
bool StreamDecoder::done() const { return stream_->done(); }

}  // namespace zlane
