// A piece: a run of a stream's blocks that is decoded in one submission, with its buffers.
//
// The device sees whole frames only. So a piece rewrites each *part* that it has of a frame as a frame of its
// own: with a new header (h), whose dictionary ID picks a preset, and with its last block marked as such (*).
//
//     the stream    | header 1 2 3* checksum | skippable frame | header 4 5 6 7* checksum |
//     its pieces    | h 1 2 3* h 4 5* |    | h 6 7* |
//
// Here the last part starts from the preset that blocks 4 and 5 left. Stated sizes and checksums concern the
// true frames, so the host checks them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "loader/sizing.hpp"
#include "loader/stream/block_reader.hpp"
#include "runtime/transfer.hpp"

namespace zlane::loading {

/// What a piece has of one frame. `begin`, `end` and `last_block` are offsets in the piece's input.
struct Part {
    dialect::FrameHeader frame{};
    std::uint32_t preset = 0;
    std::uint32_t first_block = 0;  ///< Its first block's index among the piece's blocks.
    std::uint64_t begin = 0;        ///< Where its blocks start, just after its new header.
    std::uint64_t end = 0;
    std::uint64_t last_block = 0;  ///< Where its last block's header is.
    std::uint64_t position = 0;    ///< Where `begin` was in the stream's input.
    std::uint64_t bound = 0;       ///< The most content that its blocks can hold.
    bool opens = false;            ///< It has the frame's first block.
    bool closes = false;           ///< It has the frame's last block.
    std::uint32_t checksum = 0;    ///< The stored one, if it closes a frame that has one.
    std::uint64_t size = 0;        ///< The bytes of its content, once it is decoded.

    [[nodiscard]] std::uint64_t header() const { return begin - SubmissionSize::frame_header; }
    [[nodiscard]] std::uint64_t position_of(std::uint64_t at) const { return position + (at - begin); }
};

/// Device memory, and perhaps its twin that the host can reach. On `cpu` they are one.
class TwinBuffer {
public:
    Status allocate(const Device& device, std::uint64_t bytes, bool with_twin);

    [[nodiscard]] bool has_twin() const { return host_.size() != 0; }
    [[nodiscard]] Span on_device() const { return device_; }
    [[nodiscard]] Span on_host() const { return has_twin() ? host_ : device_; }

    /// Null if the host cannot reach the bytes.
    [[nodiscard]] std::uint8_t* data() const {
        return static_cast<std::uint8_t*>(has_twin() ? host_.data() : device_.data());
    }

private:
    Buffer host_;
    Buffer device_;
};

class Piece {
public:
    /// It will be given at most `most_input` bytes, and its content is wanted in `output`.
    static Result<std::unique_ptr<Piece>> create(const Device& device, SubmissionSize size,
                                                 std::uint64_t most_input, Memory output);

    /// Appends the reader's block. If that starts a part, the part starts from this preset. The block's bytes
    /// must stay where they are until `gather`.
    void add(const BlockReader& reader, std::uint32_t preset);

    /// Copies the blocks that have been added.
    void gather(detail::Workers& workers);

    /// Where the next blocks of an open frame go. Those that are read straight into it are not copied.
    [[nodiscard]] WritableBytes room() const;

    /// How much more content it takes. A block counts for the most that it can hold, or in a `sparse` stream
    /// for what is expected of its size.
    [[nodiscard]] std::uint64_t content_room(bool sparse) const;
    [[nodiscard]] bool full(bool sparse) const;

    /// Marks the last block as the end of its frame, which the device needs even if the true frame goes on.
    void seal();

    /// Drops the block whose header is at this place in the input, and all after it.
    void cut(std::uint64_t at);

    /// Copes with a piece that held more content than was expected. It keeps the blocks that fit its output
    /// whatever they hold, and sets the others aside as its *rest*, together with its status.
    void split();
    [[nodiscard]] bool has_rest() const { return !rest_.empty() && status; }

    /// Goes on to what was set aside. If that is the middle of a frame, it starts from the preset `resumed`.
    void take_up_rest(std::uint32_t resumed);

    /// Drops everything, because the device failed or an earlier piece did.
    void abandon(Status cause);

    /// One transfer runs at a time, and `await_transfer` ends it.
    Status start_upload(const Device& device);
    Status start_download(const Device& device);
    Status await_transfer();

    [[nodiscard]] std::uint64_t input_bytes() const { return parts.empty() ? 0 : parts.back().end; }

    /// The most that its blocks can hold.
    [[nodiscard]] std::uint64_t bound() const { return tally_.bound; }

    /// The limits for decoding the blocks that it has now.
    [[nodiscard]] Limits limits() const;

    SubmissionSize size;
    TwinBuffer input;
    TwinBuffer output;
    Buffer exchange;  ///< Host memory for its items, results and frame ends.
    std::shared_ptr<const Buffer> scratch;
    Buffer window;  ///< If not empty, memory that was taken in good time for its open frame's window.
    std::vector<Part> parts;

    std::uint64_t content_bytes = 0;  ///< How much of the output is good, once it is decoded.
    Status status;                    ///< The failure that comes after that content, if any.
    bool overflowed = false;          ///< It has been split.

private:
    /// Sums over the piece's blocks, which say when it is full.
    struct Tally {
        std::uint32_t blocks = 0;
        std::uint64_t bound = 0;
        std::uint64_t expected = 0;  ///< The content that they are likely to hold, going by their sizes.
        std::uint64_t pool = 0;      ///< What their literals and records take of the decoder's pool.

        void count(Part& part, const dialect::BlockHeader& block);
    };

    void write_header(const Part& part);
    void start_part(const BlockReader& reader, std::uint32_t preset);
    Status start_transfer(const Device& device, Span to, Span from);

    Tally tally_;
    std::vector<detail::Move> ungathered_;
    std::vector<Part> rest_;  ///< What `split` has set aside, in reverse order.
    Status rest_status_;
    std::optional<Commands> transfer_;  ///< Last, so that it is waited for before the buffers go.
};

}  // namespace zlane::loading
