// What an item holds, from its headers alone.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "zlane/memory.hpp"
#include "zlane/readable.hpp"
#include "zlane/status.hpp"

namespace zlane {

/// What is made of other data after the frames, such as an archive's padding or the size that ends a kernel
/// image.
enum class Trailing {
    error,  ///< It fails with `not_zstandard`.
    /// The input ends where, after at least one frame, no magic number starts. Frames beyond that are not
    /// looked for, and one that is cut short or damaged after its magic number still fails.
    ignore,
};

enum class BlockType : std::uint32_t { raw, rle, compressed };

struct BlockInfo {
    std::uint64_t position = 0;  ///< Of its header, in the item.
    BlockType type = BlockType::raw;
    std::uint32_t size = 0;  ///< Of its content if it is compressed, and otherwise of what it decodes to.
};

struct FrameInfo {
    std::uint64_t position = 0;  ///< In the item.
    std::uint64_t size = 0;      ///< In the item, with its header and checksum.
    bool skippable = false;      ///< Then it has nothing of what follows.
    std::optional<std::uint64_t> content_size{};
    std::uint64_t window_bytes = 0;  ///< How far back a match may reach.
    std::uint32_t dictionary_id = 0;
    std::optional<std::uint32_t> checksum{};
    std::vector<BlockInfo> blocks{};
};

struct ZLANE_ABI FrameList {
    std::vector<FrameInfo> frames;  ///< The whole frames before any damage.
    Status status;                  ///< The verdict on the frame and block headers.
};

/// Reads the frame and block headers, and no other byte. For the sizes of frames that state none, `decode`
/// them with no room for output.
ZLANE_API FrameList list_frames(Bytes item);

/// Gives the address of this many bytes at a position of an item, or null if they cannot be had. They are at
/// most 21, and must last until the next call.
using FetchBytes = std::function<const void*(std::uint64_t position, std::size_t bytes)>;

/// The frame at `position` of an item that need not be in memory, without its list of blocks. It takes
/// constant memory, and fetches only headers and the checksum. If `fetch` fails, so does this, with
/// `unreadable`.
ZLANE_API Result<FrameInfo> read_frame(std::uint64_t position, std::uint64_t item_bytes,
                                       const FetchBytes& fetch);

/// The frames of an input whose size is known, without their lists of blocks. It reads only headers.
ZLANE_API FrameList read_frames(const Readable& input, Trailing trailing = Trailing::error);

/// How many bytes of an input are left once `Trailing::ignore` has taken its part: the range to give a load.
/// If a header is damaged that is all of them, so that decoding reports it. It fails only if reading does.
ZLANE_API Result<std::uint64_t> end_of_frames(const Readable& input);

}  // namespace zlane
