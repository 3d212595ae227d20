#include "loader/stream/stream.hpp"

#include <algorithm>

#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zstd/dictionary.hpp"

namespace zlane::loading {

using Tail = BlockReader::Tail;

Result<StreamSizes> plan_stream(const Device& device, const StreamOptions& options, const char* user) {
    const detail::Backend& backend = detail::Access::backend(device);
    ZLANE_TRY(backend.require_waves("decode"));
    ZLANE_TRY(zstd::DictionarySet::presets_on(backend, options.dictionaries));
    const auto largest =
        fit_to_budget(device, stream_piece_size(device), options.output, options.memory_budget, user);
    ZLANE_TRY(largest);
    SubmissionSize first = *largest;
    while (first.content / SubmissionSize::growth > SubmissionSize::smallest)
        first.content /= SubmissionSize::growth;
    return StreamSizes{first, *largest};
}

Stream::Stream(Device device, StreamOptions options, StreamSizes sizes)
    : device_(std::move(device)),
      options_(std::move(options)),
      sizes_(sizes),
      size_(sizes.first),
      conveyor_(device_, options_) {}

/// Runs a step that takes input. If it fails, the stream ends there, after the content that came before.
template <class Step>
void Stream::attempt(const Step& step) {
    Status status = detail::within_memory(step);
    if (status) return;
    if (detail::is_about_the_call(status)) filling_.reset();  // It may be half written.
    end(std::move(status));
}

void Stream::write(Bytes& input, Tail tail) {
    attempt([&]() -> Status {
        while (input.size != 0 && wants_input()) {
            if (!filling_) {
                ZLANE_TRY(start_piece());
                continue;
            }
            const auto taken = take_block(input, tail);
            ZLANE_TRY(taken);
            if (!*taken) break;
        }
        gather();
        return {};
    });
}

std::uint64_t Stream::write_in_place(const std::function<Bytes(WritableBytes)>& read) {
    std::uint64_t taken = 0;
    attempt([&]() -> Status {
        if (!filling_) return start_piece();
        // Input that the piece does not take has to be read again, so only what is likely to fit is read.
        const double ratio = double(launched_input_ + filling_->input_bytes() + 1) /
                             double(launched_bound_ + filling_->bound() + 1);
        WritableBytes room = filling_->room();
        const double likely = std::min(ratio, 1.0) * double(filling_->content_room(sparse_));
        room.size =
            std::min<std::uint64_t>(room.size, std::uint64_t(likely) + 2 * SubmissionSize::largest_input);

        Bytes input = read(room);
        const std::uint64_t filled = input.size;
        // The next frame's blocks would have to move, and so would those that do not fit this piece.
        for (bool more = true; more && filling_ && reader_.in_frame();) {
            const auto block = take_block(input, Tail::leave);
            ZLANE_TRY(block);
            more = *block;
        }
        taken = filled - input.size;
        return {};
    });
    return taken;
}

void Stream::flush() {
    if (Status launched = detail::within_memory([&] { return launch(); }); !launched) {
        filling_.reset();
        ended_ = true;
        ending_ = std::move(launched);
    }
    flushed_ = conveyor_.size();
}

void Stream::finish() {
    if (!ended_) end(verdict_on_headers());
}

Status Stream::verdict_on_headers() const {
    if (options_.trailing == Trailing::ignore && reader_.at_trailing_data()) return {};
    return to_status(reader_.verdict());
}

void Stream::end(Status verdict) {
    ended_ = true;
    ending_ = std::move(verdict);
    flush();
}

void Stream::fail(Status cause) {
    ended_ = failed_ = true;
    ending_ = std::move(cause);
}

Status Stream::allocate_piece() {
    if (const std::uint64_t bytes = size_.scratch(device_); !scratch_ || scratch_->size() != bytes) {
        scratch_.reset();
        auto scratch = detail::Access::state(device_).pool->take(bytes, Memory::device, bytes);
        ZLANE_TRY(scratch);
        scratch_ = std::make_shared<Buffer>(std::move(*scratch));
    }
    auto piece = Piece::create(device_, size_, sizes_.input_bytes, options_.output);
    ZLANE_TRY(piece);
    filling_ = std::move(*piece);
    filling_->scratch = scratch_;
    return {};
}

/// Short of memory, this succeeds without starting a piece, and the caller tries again. Each such attempt
/// settles for smaller pieces, and at the smallest for fewer.
Status Stream::start_piece() {
    Status allocated = allocate_piece();
    if (allocated.code() != Code::out_of_memory) return allocated;
    scratch_.reset();
    device_.trim_pool();  // What the attempt did get is of no use at another size.
    if (size_.content > SubmissionSize::smallest) {
        sizes_.largest = size_ = size_.halved();
    } else if (pieces_out() != 0) {
        most_pieces_ = pieces_out();
    } else {
        return {Code::out_of_memory, "the stream needs " +
                                         std::to_string(size_.memory(device_, options_.output, 1)) +
                                         " bytes besides its window: " + allocated.message()};
    }
    return {};
}

/// The preset that the reader's new frame starts from, unless the options rule the frame out.
Result<std::uint32_t> Stream::admit_frame() {
    const dialect::FrameHeader& frame = reader_.walk().frame;
    const std::uint64_t position = reader_.position_of(frame.start);
    const auto preset = conveyor_.decoder().preset_for(frame.dictionary_id);
    if (!preset) return to_status({Code::dictionary_needed, frame.dictionary_id, 0, position});
    if (dialect::history_bytes(frame) > options_.max_window_bytes) {
        return Status(Code::window_too_large,
                      "the frame at byte " + std::to_string(position) + " needs a window of " +
                          std::to_string(dialect::history_bytes(frame)) + " bytes, and the cap is " +
                          std::to_string(options_.max_window_bytes));
    }
    if (frame.has_content_size && frame.content_size > options_.max_output_bytes)
        return past_the_cap(frame.content_size);
    return *preset;
}

Status Stream::past_the_cap(std::uint64_t least) {
    least_content_ = least;
    return {Code::output_too_small,
            "the content has more than the cap of " + std::to_string(options_.max_output_bytes) + " bytes"};
}

/// Adds the next block to the piece, and launches the piece if that fills it. False if the input has no whole
/// block left.
Result<bool> Stream::take_block(Bytes& input, Tail tail) {
    const bool in_reader = reader_.has_tail();
    if (!reader_.next(input, tail)) {
        if (!reader_.damaged()) return false;
        ZLANE_TRY(verdict_on_headers());
        end({});
        return false;
    }
    const Result<std::uint32_t> preset =
        reader_.walk().block.first ? admit_frame() : conveyor_.decoder().resumed();
    ZLANE_TRY(preset);
    filling_->add(reader_, *preset);
    if (in_reader) gather();  // The reader is about to overwrite its copy of the block.
    if (filling_->full(sparse_)) {
        ZLANE_TRY(launch());
        const std::uint64_t grown = SubmissionSize::growth * size_.content;
        size_.content = 2 * grown > sizes_.largest.content ? sizes_.largest.content : grown;
    }
    return true;
}

void Stream::gather() {
    if (filling_) filling_->gather(detail::Access::state(device_).copiers);
}

/// Pieces take what memory they can get, and can do with less. A frame's window cannot, so memory for one of
/// an ordinary size is taken before the next piece's is. If that fails, the decoder asks again when it needs
/// it.
void Stream::reserve_window() {
    constexpr std::uint64_t ordinary_window = 8 << 20;
    const Part& last = filling_->parts.back();
    const std::uint64_t window = dialect::history_bytes(last.frame);
    if (last.closes || window <= reserved_window_ || window > ordinary_window) return;
    reserved_window_ = window;
    if (auto ring = device_.allocate_pooled(window)) filling_->window = std::move(*ring);
}

/// Hands the piece that is being filled to the conveyor.
Status Stream::launch() {
    if (!filling_ || filling_->parts.empty()) return {};
    gather();
    filling_->seal();
    if (filling_->full(sparse_)) reserve_window();
    launched_input_ += filling_->input_bytes();
    launched_bound_ += filling_->bound();
    return conveyor_.push(std::move(filling_));
}

bool Stream::done() const {
    const bool ended_well = ended_ && ending_;
    return ended_well && conveyor_.size() == 0 && !(held_ && held_->has_rest());
}

Result<Chunk> Stream::read() try {
    for (release_held(); conveyor_.size() != 0 && !failed_; release_held()) {
        if (flushed_ == 0 && has_room() && !conveyor_.oldest_is_ready()) return Chunk();
        take_oldest();
        if (held_->content_bytes != 0)
            return Chunk{held_->output.on_host().subspan(0, held_->content_bytes), held_->output.data()};
    }
    ZLANE_TRY(ending_);
    return Chunk();
} catch (const std::bad_alloc&) {
    fail(detail::out_of_host_memory());  // A piece may have been taken, and its content lost.
    return detail::out_of_host_memory();
}

/// Frees the piece that the user has read, or if it was split, sends its rest back to the conveyor.
void Stream::release_held() {
    std::unique_ptr<Piece> piece = std::move(held_);
    if (!piece || !piece->has_rest()) return;
    ++flushed_;
    if (Status pushed = detail::within_memory([&] { return conveyor_.push_rest(std::move(piece)); }); !pushed)
        fail(std::move(pushed));
}

void Stream::take_oldest() {
    held_ = conveyor_.take_oldest();
    Piece& piece = *held_;
    flushed_ -= flushed_ != 0 ? 1 : 0;
    sparse_ = !piece.overflowed && piece.content_bytes < piece.bound() / 8;

    if (piece.content_bytes > options_.max_output_bytes - progress_.content) {
        piece.status = past_the_cap(progress_.content + piece.content_bytes);
        piece.content_bytes = options_.max_output_bytes - progress_.content;
    }
    note_whole_frames(piece);
    progress_.content += piece.content_bytes;
    progress_.bound += piece.bound();
    if (!piece.status) return fail(piece.status);

    const Part& last = piece.parts.back();
    progress_.input = last.position_of(last.end);
    if (last.opens) progress_.stated_ahead = last.frame.has_content_size ? last.frame.content_size : 0;
    progress_.stated_ahead -= std::min(progress_.stated_ahead, last.size);
}

void Stream::note_whole_frames(const Piece& piece) {
    // After a wrong checksum the content ends with the bad frame, and the frames before that one still count.
    // After any other fault the parts' sizes cannot be relied on.
    if (!piece.status && piece.status.code() != Code::checksum_mismatch) return;
    std::uint64_t content = 0;
    for (const Part& part : piece.parts) {
        content += part.size;
        if (!part.closes || (!piece.status && content >= piece.content_bytes)) break;
        progress_.framed_input =
            part.position_of(part.end) + (part.frame.has_checksum ? dialect::CHECKSUM_BYTES : 0);
        progress_.framed_content = progress_.content + content;
    }
}

}  // namespace zlane::loading
