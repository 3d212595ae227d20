#include "loader/stream/piece.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane::loading {
namespace {

using namespace dialect;

/// The smallest Window_Descriptor that covers a window. Only a single-segment frame's needs rounding up, and
/// that admits no more offsets, since such a frame has no more content than its window.
std::uint8_t window_descriptor(uint window) {
    constexpr uint smallest = 1024;
    if (window <= smallest) return 0;
    const uint log = floor_log2(window - 1);
    const uint eighths = (window - 1) >> (log - 3);  // 8 to 15, and one more is needed.
    return std::uint8_t(8 * (log - 10) + eighths - 7);
}

/// Pieces come in few sizes, so the pool need not round them.
Status allocate_into(Buffer& buffer, const Device& device, std::uint64_t bytes, Memory memory) {
    auto allocated = detail::Access::state(device).pool->take(bytes, memory, bytes);
    ZLANE_TRY(allocated);
    buffer = std::move(*allocated);
    return {};
}

}  // namespace

Status TwinBuffer::allocate(const Device& device, std::uint64_t bytes, bool with_twin) {
    ZLANE_TRY(allocate_into(device_, device, bytes, Memory::device));
    if (!with_twin || detail::Access::backend(device).traits.host_addresses) return {};
    return allocate_into(host_, device, bytes, Memory::host);
}

Result<std::unique_ptr<Piece>> Piece::create(const Device& device, SubmissionSize size,
                                             std::uint64_t most_input, Memory output) {
    auto piece = std::make_unique<Piece>();
    piece->size = size;
    const u64 input_bytes =
        min(size.input() - SubmissionSize::largest_input, most_input) + SubmissionSize::largest_input;
    ZLANE_TRY(piece->input.allocate(device, input_bytes, true));
    ZLANE_TRY(piece->output.allocate(device, size.content, output == Memory::host));
    ZLANE_TRY(allocate_into(piece->exchange, device, size.exchange(), Memory::host));
    return piece;
}

void Piece::Tally::count(Part& part, const BlockHeader& block) {
    u64 most = block.size;
    u64 likely = block.size;
    if (Sections sections{}; block.type == BLOCK_COMPRESSED) {
        const bool sound = read_section_sizes(block.content, block.size, MAX_BLOCK_SIZE, sections);
        most = sound ? block_bound(sections, part.frame.window) : 0;
        likely = max(expected_ratio * block.size, u64(sections.literal_count));
        if (sound) pool += pool_need(sections);
    }
    if (part.frame.has_content_size) most = min(most, part.frame.content_size - part.bound);
    part.bound += most;
    bound += most;
    expected += min(likely, most);
    ++blocks;
}

/// The magic number, a descriptor that announces only a dictionary ID, the window, and the preset as that ID.
void Piece::write_header(const Part& part) {
    constexpr std::uint8_t four_byte_id = 3;
    std::uint8_t* header = input.data() + part.header();
    std::memcpy(header, &FRAME_MAGIC, sizeof FRAME_MAGIC);
    header[4] = four_byte_id;
    header[5] = window_descriptor(part.frame.window);
    std::memcpy(header + 6, &part.preset, sizeof part.preset);
}

void Piece::start_part(const BlockReader& reader, std::uint32_t preset) {
    const Walk& walk = reader.walk();
    const u64 begin = input_bytes() + SubmissionSize::frame_header;
    parts.push_back({.frame = walk.frame,
                     .preset = preset,
                     .first_block = tally_.blocks,
                     .begin = begin,
                     .end = begin,
                     .position = reader.position_of(walk.block.content - BLOCK_HEADER_BYTES),
                     .opens = walk.block.first});
    write_header(parts.back());
}

void Piece::add(const BlockReader& reader, std::uint32_t preset) {
    const Walk& walk = reader.walk();
    const BlockHeader& block = walk.block;
    if (block.first || parts.empty()) start_part(reader, preset);
    Part& part = parts.back();
    const detail::Move move{address_of(input.data()) + part.end, block.content - BLOCK_HEADER_BYTES,
                            BLOCK_HEADER_BYTES + stored_size(block.type, block.size)};
    if (move.to != move.from) detail::append_move(ungathered_, move);
    part.last_block = std::exchange(part.end, part.end + move.size);
    part.closes = block.last;
    if (block.last && walk.frame.has_checksum) part.checksum = stored_checksum(walk);
    tally_.count(part, block);
}

void Piece::gather(detail::Workers& workers) {
    detail::copy_on_host(workers, ungathered_, input.has_twin() ? detail::Reader::bus : detail::Reader::host);
    ungathered_.clear();
}

WritableBytes Piece::room() const {
    const u64 used = parts.empty() ? SubmissionSize::frame_header : input_bytes();
    return {input.data() + used, input.on_host().size - used};
}

std::uint64_t Piece::content_room(bool sparse) const {
    return size.content - min(size.content, sparse ? tally_.expected : tally_.bound);
}

bool Piece::full(bool sparse) const {
    return content_room(sparse) < MAX_BLOCK_SIZE ||
           input_bytes() + SubmissionSize::largest_input > input.on_host().size ||
           tally_.pool + SubmissionSize::largest_pool > size.pool() || tally_.blocks == size.blocks();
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

void Piece::split() {
    overflowed = true;
    rest_.assign(parts.rbegin(), parts.rend());
    rest_status_ = std::exchange(status, {});
    take_up_rest(rest_.back().preset);
}

void Piece::take_up_rest(std::uint32_t resumed) {
    parts.clear();
    tally_ = {};
    content_bytes = 0;
    if (!rest_.back().opens) rest_.back().preset = resumed;
    write_header(rest_.back());  // It may overwrite the end of blocks that have been decoded.

    const u64 origin = address_of(input.data());
    while (!rest_.empty() && content_room(false) >= MAX_BLOCK_SIZE) {
        Part& rest = rest_.back();
        Part& part = parts.emplace_back(rest);
        part.first_block = tally_.blocks;
        part.bound = 0;
        Walk walk = start_walk(origin + part.header(), part.end - part.header());
        while (content_room(false) >= MAX_BLOCK_SIZE && next_block(walk)) {
            tally_.count(part, walk.block);
            part.last_block = walk.block.content - BLOCK_HEADER_BYTES - origin;
        }
        part.end = walk.at - origin;
        if (part.end == rest.end) {
            rest_.pop_back();
        } else {
            rest.position = rest.position_of(part.end);
            rest.begin = part.end;
            part.closes = rest.opens = false;
        }
    }
    seal();
    if (rest_.empty()) status = std::exchange(rest_status_, {});
}

void Piece::abandon(Status cause) {
    parts.clear();
    rest_.clear();
    content_bytes = 0;
    status = std::move(cause);
}

Status Piece::start_transfer(const Device& device, Span to, Span from) {
    if (from.size == 0) return {};
    auto copy = detail::start_copy(device, to, from);
    ZLANE_TRY(copy);
    transfer_ = std::move(*copy);
    return {};
}

Status Piece::start_upload(const Device& device) {
    if (!input.has_twin() || parts.empty()) return {};
    const u64 start = parts.front().header() / 16 * 16;  // Vulkan's fast copy needs aligned addresses.
    return start_transfer(device, input.on_device().subspan(start),
                          input.on_host().subspan(start, input_bytes() - start));
}

Status Piece::start_download(const Device& device) {
    if (!output.has_twin()) return {};
    return start_transfer(device, output.on_host(), output.on_device().subspan(0, content_bytes));
}

Status Piece::await_transfer() {
    Status moved = transfer_ ? transfer_->wait() : Status();
    transfer_.reset();
    return moved;
}

Limits Piece::limits() const {
    const u64 largest = std::ranges::max(parts, {}, &Part::bound).bound;
    return {parts.size(), input_bytes(), min(tally_.bound, size.content), tally_.blocks, 0,
            tally_.pool,  largest};
}

}  // namespace zlane::loading
