#include "loader/stream/piece_decoder.hpp"

#include <algorithm>
#include <span>

#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zstd/dictionary.hpp"
#include "zstd/presets.hpp"
#include "zstd/request.hpp"

namespace zlane::loading {
namespace {

using namespace dialect;

/// The three arrays of `Piece::exchange`.
struct Exchange {
    explicit Exchange(const Piece& piece)
        : items(static_cast<Item*>(piece.exchange.data())),
          results(reinterpret_cast<ItemResult*>(items + piece.size.blocks())),
          ends(reinterpret_cast<FrameEnd*>(results + piece.size.blocks())),
          device_address_(piece.exchange.address()) {}

    [[nodiscard]] Address on_device(const void* array) const {
        return device_address_ + (address_of(array) - address_of(items));
    }

    Item* items;
    ItemResult* results;
    FrameEnd* ends;

private:
    Address device_address_;
};

}  // namespace

PieceDecoder::PieceDecoder(Device device, const Dictionaries& dictionaries)
    : device_(std::move(device)), dictionaries_(dictionaries) {
    const auto* set = zstd::DictionarySet::of(dictionaries);
    presets_ = set ? set->presets : std::vector{zstd::blank_preset()};
    for (Preset& preset : presets_) ids_.push_back(std::exchange(preset.id, uint(ids_.size())));
    presets_.emplace_back();
}

std::optional<std::uint32_t> PieceDecoder::preset_for(std::uint32_t dictionary_id) const {
    const auto found = std::ranges::lower_bound(ids_, dictionary_id);
    if (found == ids_.end() || *found != dictionary_id) return std::nullopt;
    return uint(found - ids_.begin());
}

/// The content that the frame's stated size leaves for this part and those after it, if it states one.
std::optional<std::uint64_t> PieceDecoder::stated_size(const Part& part) const {
    if (!part.frame.has_content_size) return std::nullopt;
    return part.frame.content_size - (part.opens ? 0 : open_frame_.position());
}

/// One lane walks each item, so more items are faster. But an item needs to know where its output starts. So
/// each part is an item until one has an unknown size, and that one's item takes all the rest.
std::vector<Item> PieceDecoder::plan_items(const Piece& piece) const {
    std::vector<Item> items;
    Span output = piece.output.on_device();
    bool placed = true;
    for (const Part& part : piece.parts) {
        if (placed) items.push_back({piece.input.on_device().address + part.header(), 0, output.address, 0});
        const auto stated = stated_size(part);
        const u64 room = std::min({stated.value_or(part.bound), part.bound, output.size});
        items.back().input_size += part.end - part.header();
        items.back().output_capacity += room;
        output = output.subspan(room);
        placed = placed && stated == room;
    }
    return items;
}

Status PieceDecoder::submit_and_wait(const Piece& piece, std::size_t items) {
    // Scratch does not quite grow in step with the limits, so a piece can need more than a full one does.
    const Limits limits = piece.limits();
    const u64 needed = *decode_scratch_bytes(device_, limits);
    const auto larger = needed > piece.scratch->size() ? device_.allocate_pooled(needed) : Buffer();
    ZLANE_TRY(larger);

    const Exchange exchange(piece);
    auto commands = detail::one_time_commands(device_);
    ZLANE_TRY(commands);
    const Extents extents = zstd::extents_of(detail::Access::backend(device_), {exchange.items, items});
    const zstd::Request request{
        .batch = {exchange.on_device(exchange.items), exchange.on_device(exchange.results), items, &extents},
        .capacity = *zstd::capacity_of(limits),
        .scratch = larger->size() != 0 ? *larger : *piece.scratch,
        .verify_checksums = false,
        .presets = {presets_on_device_.address(), presets_.size()},
        .histories = {zstd::DictionarySet::contents_of(dictionaries_), open_frame_.ring()},
        .frame_ends = exchange.on_device(exchange.ends)};
    ZLANE_TRY(zstd::record(detail::Access::recording(*commands), request));
    ZLANE_TRY(commands->submit());
    // This reads every block's header, which is best done while the device is busy.
    if (const Part& last = piece.parts.back(); !last.closes)
        after_ = with_last_tables(presets_[last.preset], piece, last);
    return commands->wait();
}

/// Decodes the piece once, and sets the size of each part, up to the first fault that it finds.
Result<std::optional<PieceDecoder::Fault>> PieceDecoder::attempt(Piece& piece) {
    const Exchange exchange(piece);
    const std::vector<Item> items = plan_items(piece);
    std::ranges::copy(items, exchange.items);
    ZLANE_TRY(submit_and_wait(piece, items.size()));

    auto part = piece.parts.begin();
    const auto corrupt = [&](u64 at, u64 cut) {
        return std::optional(Fault{{Code::corrupt, 0, 0, part->position_of(at)}, cut});
    };
    for (std::size_t i = 0; i < items.size(); ++i) {
        const ItemResult& result = exchange.results[i];
        const u64 begin = items[i].input - piece.input.on_device().address;
        if (result.status == Code::corrupt) {
            const u64 at = begin + result.position;
            while (part->end <= at) ++part;
            return corrupt(at, at);
        }
        // If the output is too small, all sizes are still found.
        if (result.status != Code::output_too_small) ZLANE_TRY(to_status(result));
        for (; part != piece.parts.end() && part->begin < begin + items[i].input_size; ++part) {
            part->size = exchange.ends[part->first_block].size;
            const u64 stated = stated_size(*part).value_or(part->size);
            if (part->size > stated) return corrupt(part->last_block, part->begin);
            if (part->size < stated && part->closes) return corrupt(part->last_block, part->last_block);
        }
        if (result.status != Code::ok) return std::optional(Fault{result});
    }
    return std::optional<Fault>();
}

Status PieceDecoder::upload_presets() {
    presets_.back() = open_frame_.preset();
    presets_.back().id = resumed();
    if (presets_on_device_.size() == 0) {
        auto table = device_.allocate_pooled(presets_.size() * sizeof(Preset));
        ZLANE_TRY(table);
        presets_on_device_ = std::move(*table);
    }
    return device_.upload(presets_on_device_, presets_);
}

Status PieceDecoder::decode_what_is_sound(Piece& piece) {
    if (piece.window.size() != 0) open_frame_.offer_ring(std::move(piece.window));
    ZLANE_TRY(upload_presets());

    // The device reports the fault of its earliest stage, which can hide one earlier in the input that a
    // later stage would find. So the piece is cut and decoded again until it is sound: at most once for each
    // stage.
    while (!piece.parts.empty()) {
        ZLANE_TRY(piece.await_transfer());
        const auto fault = attempt(piece);
        ZLANE_TRY(fault);
        if (!*fault) break;
        if ((*fault)->result.status == Code::corrupt) {
            piece.status = to_status((*fault)->result);
            piece.cut((*fault)->cut);
        } else if (piece.bound() > piece.size.content) {
            piece.split();
        } else {
            return {Code::corrupt, "the input changed while it was being decoded"};
        }
        ZLANE_TRY(piece.start_upload(device_));
    }
    for (const Part& part : piece.parts) piece.content_bytes += part.size;
    if (!piece.status || piece.parts.back().closes) return {};

    const Part& open = piece.parts.back();
    if (open.opens) open_frame_.restart();
    after_.repeats = Exchange(piece).ends[open.first_block].repeats;
    const Span content = piece.output.on_device().subspan(piece.content_bytes - open.size, open.size);
    return open_frame_.advance(device_, open, content, after_);
}

void PieceDecoder::decode(Piece& piece) {
    if (failed_) return piece.abandon({});  // An earlier piece has the verdict, and this one needs none.
    if (Status ran = detail::within_memory([&] { return decode_what_is_sound(piece); }); !ran)
        piece.abandon(std::move(ran));
    failed_ = !piece.status;
}

}  // namespace zlane::loading
