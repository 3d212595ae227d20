#include "arrays/steps.hpp"

#include <algorithm>

#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/listing.hpp"
#include "runtime/try.hpp"

namespace zlane::arrays {
namespace {

/// Each table starts at a multiple of this, which also lets a kernel load the fill value as vectors.
constexpr std::uint64_t table_alignment = 16;

/// The span from the lowest byte of a box to its highest, on one side of the copy. It is empty for the source
/// of a box that takes the fill value.
Span hull_of(Address first, std::span<const BoxAxis> axes, std::int64_t BoxAxis::*stride,
             std::uint32_t element_bytes) {
    Span hull{first, first == 0 ? 0 : element_bytes};
    for (const BoxAxis& axis : axes) {
        if (axis.count == 0 || first == 0) return {};
        const std::uint64_t reach = (axis.count - 1) * std::uint64_t(std::abs(axis.*stride));
        if (axis.*stride < 0) hull.address -= reach;
        hull.size += reach;
    }
    return hull;
}

}  // namespace

void Steps::add_to(const Key& key, const ShuffledItem& item) {
    Call& call = calls_[key];
    call.items.push_back(item);
    call.largest = std::max(call.largest, item.size);
}

void Steps::add_chunk(std::size_t chunk, const Recipe& recipe, Address input, Address output, Address spare) {
    Address here = recipe.layers.size() % 2 == 0 ? output : spare;
    Address there = recipe.layers.size() % 2 == 0 ? spare : output;
    std::uint64_t done = 0;
    for (const Part& part : recipe.parts) {
        if (part.compressed) {
            frames_.push_back({input + part.start, part.size, here + done, part.content_bytes});
            owners_.push_back({chunk, part.start, recipe.parts.size() == 1});
        } else {
            detail::append_move(uncompressed_, {here + done, input + part.start, part.size});
        }
        done += part.content_bytes;
    }
    for (std::size_t layer = 0; layer < recipe.layers.size(); ++layer, std::swap(here, there)) {
        done = 0;
        for (const Block& block : recipe.layers[layer].blocks) {
            add_to({1 + layer, block.shuffle, recipe.layers[layer].element_bytes},
                   {here + done, there + done, block.size});
            done += block.size;
        }
    }
}

void Steps::include_uncompressed() {
    for (const detail::Move& move : uncompressed_)
        add_to({0, Shuffle::none, 1}, {move.from, move.to, move.size});
}

void Steps::add_box(const Box& box, std::span<const BoxAxis> axes) {
    boxes_.push_back(box);
    axes_.insert(axes_.end(), axes.begin(), axes.end());
    std::uint64_t bytes = copy_.element_bytes;
    for (const BoxAxis& axis : axes) bytes *= axis.count;
    largest_box_ = std::max(largest_box_, bytes);
}

std::optional<LoadFailure> Steps::judge(std::size_t frame, const Status& decoded, std::uint64_t size) const {
    const std::uint64_t expected = frames_[frame].output_capacity;
    if (decoded && size == expected) return std::nullopt;
    const Owner& owner = owners_[frame];
    const bool has_wrong_size = decoded || decoded.code() == Code::output_too_small;
    if (has_wrong_size && owner.is_whole) return LoadFailure{owner.chunk, wrong_content_size(size, expected)};
    // A frame at the very start is in no container, so the decoder's own message fits.
    if (owner.start == 0) return LoadFailure{owner.chunk, decoded};

    // The container has promised Zstandard of a certain size here, so anything else is damage.
    const bool keeps_code = !has_wrong_size && decoded.code() != Code::not_zstandard;
    const std::string cause =
        has_wrong_size ? "it does not decode to " + std::to_string(expected) + " bytes" : decoded.message();
    return LoadFailure{owner.chunk,
                       {keeps_code ? decoded.code() : Code::corrupt,
                        "in the block at byte " + std::to_string(owner.start) + ": " + cause}};
}

std::vector<std::uint8_t> Steps::tables(Bytes fill) const {
    std::vector<std::uint8_t> image;
    const auto append = [&](Bytes table) {
        const auto* bytes = static_cast<const std::uint8_t*>(table.data);
        image.insert(image.end(), bytes, bytes + table.size);
        image.resize(detail::round_up(image.size(), table_alignment));
    };
    for (const auto& [key, call] : calls_) append(call.items);
    append(boxes_);
    append(axes_);
    if (!boxes_.empty()) append(fill);
    return image;
}

Status Steps::record(Commands& commands, Span tables) const {
    const auto take = [&](Bytes table) {
        return std::exchange(tables, tables.subspan(detail::round_up(table.size, table_alignment))).address;
    };
    const detail::Traits& traits = detail::Access::recording(commands).backend().traits;
    for (const auto& [key, call] : calls_) {
        const std::vector<ShuffledItem>& items = call.items;
        const Unshuffle all{take(items), items.size(), std::get<1>(key), std::get<2>(key), call.largest};
        const auto footprint_of = [&](std::size_t i) {
            return detail::Footprint{{items[i].input, items[i].size}, {items[i].output, items[i].size}};
        };
        const auto record_run = [&](std::size_t first, std::size_t end, const Extents& extents) {
            return unshuffle(commands, {all.items + first * sizeof(ShuffledItem), end - first, all.shuffle,
                                        all.element_bytes, all.largest_bytes, &extents});
        };
        ZLANE_TRY(detail::for_each_run(traits, 1, items.size(), footprint_of, record_run));
    }

    const Address boxes = take(boxes_);
    const Address axes = take(axes_);
    const auto footprint_of = [&](std::size_t i) {
        const std::span own(axes_.data() + i * copy_.dimensions, copy_.dimensions);
        return detail::Footprint{
            hull_of(boxes_[i].source, own, &BoxAxis::source_stride, copy_.element_bytes),
            hull_of(boxes_[i].target, own, &BoxAxis::target_stride, copy_.element_bytes)};
    };
    const auto record_run = [&](std::size_t first, std::size_t end, const Extents& extents) {
        CopyBoxes copy = copy_;
        copy.boxes = boxes + first * sizeof(Box);
        copy.axes = axes + first * copy.dimensions * sizeof(BoxAxis);
        copy.count = end - first;
        copy.fill = tables.size != 0 ? tables.address : 0;
        copy.largest_bytes = largest_box_;
        copy.extents = &extents;
        return copy_boxes(commands, copy);
    };
    return detail::for_each_run(traits, 1, boxes_.size(), footprint_of, record_run);
}

}  // namespace zlane::arrays
