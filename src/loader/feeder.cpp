// The blocks in the middle of a frame go into a piece unchanged, so they are read straight into it. Where
// frames start, headers are rewritten and the blocks shift: that input is read aside, and then copied.
#include "loader/feeder.hpp"

#include <algorithm>

#include "runtime/try.hpp"

namespace zlane::loading {
namespace {

/// A read of this size holds any block, with its frame's header and checksum.
constexpr std::uint64_t least_read = 2 * SubmissionSize::smallest;

}  // namespace

Feeder::Feeder(const Device& device, Inputs& inputs, std::size_t item, std::optional<Bytes> in_memory,
               std::uint64_t most_read)
    : device_(device),
      inputs_(inputs),
      item_(item),
      size_(inputs[item].size),
      most_read_(std::max(most_read, least_read)),
      pending_(in_memory.value_or(Bytes())) {}

/// What is read in place beyond the frame's end has to be read again. That is a small share of the work only
/// if the frame is long, or is the first, which is usually the only one.
bool Feeder::suits_reading_in_place(const Stream& stream) const {
    const std::uint64_t frame_start = stream.framed_bytes();
    return stream.in_frame() && (frame_start == 0 || written_ - frame_start >= most_read_);
}

Status Feeder::feed(Stream& stream) {
    if (!stream.wants_input()) return {};
    if (pending_.size == 0 && suits_reading_in_place(stream) && unwritten() >= least_read)
        return read_in_place(stream);
    if (pending_.size == 0 && unwritten() != 0) ZLANE_TRY(read_aside());
    if (inputs_[item_].failed) return {};

    const std::uint64_t offered = pending_.size;
    const bool is_last = offered == unwritten();
    stream.write(pending_, is_last ? BlockReader::Tail::keep : BlockReader::Tail::leave);
    written_ += offered - pending_.size;
    if (!is_last && stream.wants_input()) pending_ = {};  // The rest is part of a block: read it again.
    if (unwritten() == 0) stream.finish();
    return {};
}

Status Feeder::read_in_place(Stream& stream) {
    Status reading;
    written_ += stream.write_in_place([&](WritableBytes room) {
        room.size = std::min<std::uint64_t>(room.size, unwritten());
        reading = inputs_.read(item_, file_, room, written_);
        return reading && !inputs_[item_].failed ? Bytes(room.data, room.size) : Bytes();
    });
    return reading;
}

/// The first read is short, as it only has to get past a header.
Status Feeder::read_aside() {
    const std::uint64_t size = std::min(written_ == 0 ? least_read : most_read_, unwritten());
    if (aside_.size() < size) {
        auto larger = device_.allocate_pooled(size, Memory::host);
        ZLANE_TRY(larger);
        aside_ = std::move(*larger);
    }
    pending_ = {aside_.data(), size};
    return inputs_.read(item_, file_, {aside_.data(), size}, written_);
}

}  // namespace zlane::loading
