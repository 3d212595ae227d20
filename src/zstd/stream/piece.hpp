// A run of a stream's blocks that is decoded in one submission, with its buffers.
//
// The device sees whole frames only. Whatever a piece has of a frame, it rewrites as a frame of its own: with
// a new header, whose dictionary ID picks a preset, and with its last block marked as such. Sizes and
// checksums concern the true frames, so the host checks them.
#pragma once

#include <memory>
#include <vector>

#include "zstd/stream/block_reader.hpp"
#include "zstd/stream/sizing.hpp"

namespace zlane::zstd {

/// What a piece has of one frame.
struct Part {
    dialect::FrameHeader frame{};
    std::uint32_t preset = 0;
    std::uint32_t first_block = 0;  ///< Among the piece's.
    std::uint64_t begin = 0;        ///< Of its blocks, in the piece's input.
    std::uint64_t end = 0;
    std::uint64_t last_block = 0;  ///< Likewise.
    std::uint64_t position = 0;    ///< Of `begin`, in the stream.
    std::uint64_t bound = 0;       ///< On its content.
    bool opens = false;            ///< It has the frame's first block.
    bool closes = false;
    std::uint32_t checksum = 0;  ///< If it closes a frame that has one.
    std::uint64_t size = 0;      ///< Of its content, once decoded.

    [[nodiscard]] std::uint64_t header() const { return begin - PieceSize::frame_header; }
    [[nodiscard]] std::uint64_t position_of(std::uint64_t at) const { return position + (at - begin); }
};

/// Device memory, and its twin that the host can reach. On `cpu` they are one.
class TwinBuffer {
public:
    Status allocate(const Device& device, std::uint64_t bytes);

    [[nodiscard]] Span on_device() const { return device_.size() != 0 ? device_ : host_; }
    [[nodiscard]] Span on_host() const { return host_; }
    [[nodiscard]] std::uint8_t* data() const { return static_cast<std::uint8_t*>(host_.data()); }

    /// These copy the first `bytes`, and wait.
    Status upload(const Device& device, std::uint64_t bytes) const {
        return copy(device, device_, host_, bytes);
    }
    Status download(const Device& device, std::uint64_t bytes) const {
        return copy(device, host_, device_, bytes);
    }

private:
    Status copy(const Device& device, Span to, Span from, std::uint64_t bytes) const;

    Buffer host_;
    Buffer device_;
};

class Piece {
public:
    static Result<std::unique_ptr<Piece>> create(const Device& device, PieceSize size);

    /// Appends the reader's block. If that starts a part, the part starts from this preset.
    void add(const BlockReader& reader, std::uint32_t preset);

    [[nodiscard]] bool full() const;

    /// Marks the last part's last block.
    void seal();

    /// Drops the block whose header is at this place in the input, and all after it.
    void cut(std::uint64_t at);

    /// Drops everything, because the device failed or an earlier piece did.
    void abandon(Status cause);

    /// For the next use.
    void clear();

    [[nodiscard]] std::uint64_t input_bytes() const { return parts.empty() ? 0 : parts.back().end; }

    /// Enough for what it holds, and within `size`.
    [[nodiscard]] Limits limits() const;

    PieceSize size;
    TwinBuffer input;
    TwinBuffer output;
    Buffer exchange;  ///< Host memory for its items, results and frame ends.
    std::vector<Part> parts;

    std::uint64_t content_bytes = 0;  ///< What is good of the output, once decoded.
    Status status;                    ///< What follows that content.

private:
    void start_part(const BlockReader& reader, std::uint32_t preset);

    std::uint32_t blocks_ = 0;
    std::uint64_t bound_ = 0;
    std::uint64_t pool_ = 0;
};

}  // namespace zlane::zstd
