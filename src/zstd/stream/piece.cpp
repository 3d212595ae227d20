#include "zstd/stream/piece.hpp"

#include <cstring>

#include "runtime/access.hpp"
#include "runtime/copy.hpp"
#include "runtime/try.hpp"

namespace zlane::zstd {
namespace {

using namespace dialect;

/// A single-segment frame's window is rounded up. That admits no more offsets, as its content is no longer.
std::uint8_t window_descriptor(uint window) {
    constexpr uint smallest = 1024;
    if (window <= smallest) return 0;
    const uint log = floor_log2(window - 1);
    const uint eighths = (window - 1) >> (log - 3);  // 8 to 15, and one more is needed.
    return std::uint8_t(8 * (log - 10) + eighths - 7);
}

Status allocate_into(Buffer& buffer, const Device& device, std::uint64_t bytes, Memory memory) {
    auto allocated = device.allocate(bytes, memory);
    ZLANE_TRY(allocated);
    buffer = std::move(*allocated);
    return {};
}

}  // namespace

Status TwinBuffer::allocate(const Device& device, std::uint64_t bytes) {
    ZLANE_TRY(allocate_into(host_, device, bytes, Memory::host));
    if (detail::Access::backend(device).traits.host_addresses) return {};
    return allocate_into(device_, device, bytes, Memory::device);
}

Status TwinBuffer::copy(const Device& device, Span to, Span from, std::uint64_t bytes) const {
    if (device_.size() == 0 || bytes == 0) return {};
    return detail::copy_now(device, to, from.subspan(0, bytes));
}

Result<std::unique_ptr<Piece>> Piece::create(const Device& device, PieceSize size) {
    auto piece = std::make_unique<Piece>();
    piece->size = size;
    ZLANE_TRY(piece->input.allocate(device, size.input()));
    ZLANE_TRY(piece->output.allocate(device, size.content));
    ZLANE_TRY(allocate_into(piece->exchange, device, size.exchange(), Memory::host));
    return piece;
}

void Piece::start_part(const BlockReader& reader, std::uint32_t preset) {
    const Walk& walk = reader.walk();
    constexpr std::uint8_t four_byte_id = 3;
    std::uint8_t* header = input.data() + input_bytes();
    std::memcpy(header, &FRAME_MAGIC, sizeof FRAME_MAGIC);
    header[4] = four_byte_id;
    header[5] = window_descriptor(walk.frame.window);
    std::memcpy(header + 6, &preset, sizeof preset);

    const u64 begin = input_bytes() + PieceSize::frame_header;
    parts.push_back({.frame = walk.frame,
                     .preset = preset,
                     .first_block = blocks_,
                     .begin = begin,
                     .end = begin,
                     .position = reader.position_of(walk.block.content - BLOCK_HEADER_BYTES),
                     .opens = walk.block.first});
}

void Piece::add(const BlockReader& reader, std::uint32_t preset) {
    const Walk& walk = reader.walk();
    const BlockHeader& block = walk.block;
    if (block.first || parts.empty()) start_part(reader, preset);
    Part& part = parts.back();
    const uint length = BLOCK_HEADER_BYTES + stored_size(block.type, block.size);
    std::memcpy(input.data() + part.end, &object_at<const char>(block.content - BLOCK_HEADER_BYTES), length);
    part.last_block = std::exchange(part.end, part.end + length);
    part.closes = block.last;
    if (block.last && walk.frame.has_checksum) part.checksum = stored_checksum(walk);
    ++blocks_;

    u64 bound = block.size;
    if (Sections sections{}; block.type == BLOCK_COMPRESSED) {
        const bool sound = read_section_sizes(block.content, block.size, MAX_BLOCK_SIZE, sections);
        bound = sound ? block_bound(sections, walk.frame.window) : 0;
        if (sound) pool_ += pool_need(sections);
    }
    if (walk.frame.has_content_size) bound = min(bound, walk.frame.content_size - part.bound);
    part.bound += bound;
    bound_ += bound;
}

bool Piece::full() const {
    return bound_ + MAX_BLOCK_SIZE > size.content ||
           input_bytes() + PieceSize::largest_input > size.input() ||
           pool_ + PieceSize::largest_pool > size.pool() || blocks_ == size.blocks();
}

void Piece::seal() {
    if (!parts.empty()) input.data()[parts.back().last_block] |= 1;
}

void Piece::cut(std::uint64_t at) {
    while (!parts.empty() && parts.back().begin >= at) parts.pop_back();
    if (parts.empty() || parts.back().end <= at) return;

    Part& part = parts.back();
    const u64 origin = address_of(input.data());
    for (Walk walk = start_walk(origin + part.header(), at - part.header()); next_block(walk);) {
        part.last_block = walk.block.content - BLOCK_HEADER_BYTES - origin;
    }
    part.end = at;
    part.closes = false;
    seal();
}

void Piece::clear() {
    parts.clear();
    content_bytes = bound_ = pool_ = blocks_ = 0;
    status = {};
}

void Piece::abandon(Status cause) {
    clear();
    status = std::move(cause);
}

Limits Piece::limits() const { return {parts.size(), input_bytes(), bound_, blocks_, 0, pool_}; }

}  // namespace zlane::zstd
