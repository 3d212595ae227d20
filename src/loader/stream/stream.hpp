// Input of any length in bounded memory. This is what a `StreamDecoder` is, and what the loader gives its
// long items to. The input is cut between blocks into *pieces*, each of which goes this way:
//
//     the user's thread, in `write`     one driver     another driver     the user's thread, in `read`
//     BlockReader -> `filling_`    ->   PieceDecoder -> Verifier     ->   `held_`, whose content is the chunk
//                                       \_______ `conveyor_` ______/
#pragma once

#include "loader/stream/conveyor.hpp"

namespace zlane::loading {

/// Pieces start at one size and grow to the other while the stream fills them, so memory follows what is
/// really there.
struct StreamSizes {
    SubmissionSize first;
    SubmissionSize largest;
    std::uint64_t input_bytes = UINT64_MAX;  ///< A bound on the stream's whole input, if one is known.
};

/// Checks the options, and finds the sizes that suit a caller who waits for each chunk. If the budget is too
/// small, the message names `user`.
Result<StreamSizes> plan_stream(const Device& device, const StreamOptions& options, const char* user);

class Stream {
public:
    Stream(Device device, StreamOptions options, StreamSizes sizes);

    /// Says that the input starts this far into a larger whole, from whose start positions are then counted.
    /// It must come before any input.
    void start_at(std::uint64_t position) { reader_.start_at(position); }

    /// These six are `StreamDecoder`'s: see zlane/stream.hpp. Only `read` waits, and only when there is no
    /// room to write, or the input has been flushed or finished.
    void write(Bytes& input, BlockReader::Tail tail = BlockReader::Tail::keep);
    void flush();
    void finish();
    Result<Chunk> read();
    [[nodiscard]] std::uint64_t framed_bytes() const { return reader_.framed_bytes(); }
    [[nodiscard]] bool done() const;

    /// Whether `write` would take anything.
    [[nodiscard]] bool wants_input() const { return !ended_ && has_room(); }

    /// Whether the last block that was written has more of its frame after it.
    [[nodiscard]] bool in_frame() const { return reader_.in_frame(); }

    /// Spares the blocks of an open frame a copy. `read` fills the place where they go, as far as they are
    /// likely to be taken, and returns what it has filled. The result is how much of that was taken.
    std::uint64_t write_in_place(const std::function<Bytes(WritableBytes)>& read);

    /// How far the chunks so far have come.
    struct Progress {
        std::uint64_t input = 0;
        std::uint64_t content = 0;
        std::uint64_t bound = 0;         ///< The most that their blocks could have held.
        std::uint64_t stated_ahead = 0;  ///< What the last frame's header says is still to come.
        /// Where the last whole and sound frame ends, in the input and in the content; 0 if there is none.
        std::uint64_t framed_input = 0;
        std::uint64_t framed_content = 0;
    };
    [[nodiscard]] const Progress& progress() const { return progress_; }

    /// What the next `read` will fail with, if the last chunk's own piece has shown that already.
    [[nodiscard]] const Status* failure() const { return failed_ ? &ending_ : nullptr; }

    /// After `output_too_small`, what the content is known to have at least.
    [[nodiscard]] std::uint64_t least_content() const { return least_content_; }

private:
    [[nodiscard]] std::size_t pieces_out() const { return conveyor_.size() + (held_ ? 1 : 0); }
    [[nodiscard]] bool has_room() const { return filling_ || pieces_out() < most_pieces_; }

    template <class Step>
    void attempt(const Step& step);
    Status allocate_piece();
    Status start_piece();
    Result<std::uint32_t> admit_frame();
    Status past_the_cap(std::uint64_t least);
    Result<bool> take_block(Bytes& input, BlockReader::Tail tail);
    void gather();
    void reserve_window();
    Status launch();
    [[nodiscard]] Status verdict_on_headers() const;
    void end(Status verdict);
    void fail(Status cause);
    void release_held();
    void take_oldest();
    void note_whole_frames(const Piece& piece);

    const Device device_;
    const StreamOptions options_;
    StreamSizes sizes_;
    SubmissionSize size_;  ///< The size of the next piece.
    std::size_t most_pieces_ = pieces_in_flight;
    bool sparse_ = false;  ///< Its blocks have been holding far less than they could, as flushed lines do.

    BlockReader reader_;
    std::uint64_t launched_input_ = 0;  ///< With `launched_bound_`, this tells how much input fills a piece.
    std::uint64_t launched_bound_ = 0;
    std::uint64_t reserved_window_ = 0;

    bool ended_ = false;   ///< It takes no more input.
    bool failed_ = false;  ///< A piece has failed, so those after it count for nothing.
    Status ending_;        ///< What `read` reports once it has given out all the content.
    Progress progress_;
    std::uint64_t least_content_ = 0;
    std::size_t flushed_ = 0;  ///< Pieces on the conveyor that `read` must wait for.

    std::shared_ptr<const Buffer> scratch_;
    std::unique_ptr<Piece> filling_;
    std::unique_ptr<Piece> held_;  ///< The piece whose content the last `read` returned.
    Conveyor conveyor_;            ///< Last, since its threads use the rest.
};

}  // namespace zlane::loading
