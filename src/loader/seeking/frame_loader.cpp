#include "loader/seeking/frame_loader.hpp"

#include <deque>

#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/transfer.hpp"
#include "runtime/try.hpp"
#include "zstd/cpu/checksum.hpp"

namespace zlane::seeking {

bool FrameLoader::takes(const Claim& claim) const {
    return (setting_.input.data() || claim.input_bytes() <= setting_.shares.input) &&
           claim.end.content <= setting_.options.max_output_bytes;
}

/// While the loader decodes one batch, this thread hashes the one before it and reads the one after.
Result<std::size_t> FrameLoader::load(std::span<const std::size_t> frames, std::uint8_t* room) {
    std::deque<Batch> running;
    std::size_t good = 0;
    while (!frames.empty() || !running.empty()) {
        while (!frames.empty() && running.size() < 2) {
            auto staged = stage(frames, room);
            ZLANE_TRY(staged);
            Batch& batch = running.emplace_back(*std::move(staged));
            frames = frames.subspan(batch.frames.size());
            if (room) room += batch.content_bytes;
            // A lone batch has nothing to overlap, so `settle` runs it on this thread.
            if (!frames.empty() || running.size() > 1) batch.ticket = loader_.submit(std::move(batch.load));
        }
        const auto settled = settle(running.front());
        ZLANE_TRY(settled);
        good += *settled;
        if (*settled != running.front().frames.size()) break;
        running.pop_front();
    }
    return good;
}

/// Prepares a load of as many of the first frames as fit one, and reads their input if it is not in memory.
Result<FrameLoader::Batch> FrameLoader::stage(std::span<const std::size_t> frames, std::uint8_t* room) {
    constexpr std::uint64_t memory_per_item = 256;
    const Readable& input = setting_.input;
    Batch batch{.frames = frames, .room = room};
    Load& load = batch.load;
    load.verify_checksums = room && setting_.options.verify_checksums;
    load.max_output_bytes = 0;
    load.max_window_bytes = setting_.options.max_window_bytes;
    load.dictionaries = setting_.options.dictionaries;

    std::vector<ByteRange>& ranges = load.ranges.emplace();
    std::uint64_t staged = 0;
    for (const std::size_t frame : frames) {
        const Claim claim = setting_.table[frame];
        const std::uint64_t more = input.data() ? 0 : claim.input_bytes();
        if (!ranges.empty() && staged + more + memory_per_item * ranges.size() > setting_.shares.input) break;
        staged += more;
        ranges.push_back({claim.start.input, claim.end.input});
        batch.content_bytes += claim.content_bytes();
        load.max_output_bytes = std::max(load.max_output_bytes, claim.content_bytes());
    }
    batch.frames = frames.first(ranges.size());
    load.destination = room ? Destination::host({room, batch.content_bytes}) : Destination::nowhere();
    if (input.data()) {
        load.sources.push_back(Source::host({input.data(), ranges.back().stop}));
        return batch;
    }

    // The input is read here, since the loader opens a file by its name, which may be another's by now.
    auto staging = setting_.device.allocate_pooled(staged, Memory::host);
    ZLANE_TRY(staging);
    batch.staging = *std::move(staging);
    ZLANE_TRY(gather(ranges, static_cast<std::uint8_t*>(batch.staging.data())));
    load.sources.push_back(Source::host({batch.staging.data(), staged}));
    return batch;
}

/// Reads ranges of the input end to end, and makes them ranges of the copy.
Status FrameLoader::gather(std::vector<ByteRange>& ranges, std::uint8_t* staging) const {
    struct Read {
        std::uint64_t position;
        WritableBytes to;
        Status status{};
    };
    const bool concurrent = setting_.input.concurrent();
    const std::uint64_t longest = concurrent ? detail::copy_task_bytes : UINT64_MAX;
    std::vector<Read> reads;
    std::uint64_t filled = 0;
    for (ByteRange& range : ranges) {
        const std::uint64_t first = filled;
        for (std::uint64_t at = range.start; at != range.stop;) {
            if (reads.empty() || reads.back().position + reads.back().to.size != at ||
                reads.back().to.size == longest)
                reads.push_back({at, {staging + filled, 0}});
            const std::uint64_t bytes = std::min(range.stop - at, longest - reads.back().to.size);
            reads.back().to.size += bytes;
            at += bytes;
            filled += bytes;
        }
        range = {first, filled};
    }

    if (concurrent) {
        detail::Access::state(setting_.device).copiers.for_each(reads.size(), [&](std::uint64_t i) {
            reads[i].status = setting_.input.read(reads[i].position, reads[i].to).status();
        });
    }
    for (const Read& read : reads) {
        if (!concurrent) ZLANE_TRY(setting_.input.read(read.position, read.to));
        ZLANE_TRY(read.status);
    }
    return {};
}

Result<std::size_t> FrameLoader::settle(Batch& batch) {
    const auto loaded = batch.ticket ? batch.ticket->take() : loader_.run(batch.load);
    ZLANE_TRY(loaded);
    for (const std::uint64_t size : loaded->sizes) setting_.decoded_bytes += size;
    const std::size_t decoded = loaded->failures.empty() ? batch.frames.size() : loaded->failures[0].item;
    std::size_t good = 0;
    while (good < decoded && loaded->sizes[good] == setting_.table[batch.frames[good]].content_bytes())
        ++good;
    return batch.room && setting_.options.verify_checksums ? count_matching_checksums(batch, *loaded, good)
                                                           : good;
}

/// Of the first `count` frames, how many come before one whose content is unlike its checksum in the table.
std::size_t FrameLoader::count_matching_checksums(const Batch& batch, const Loaded& loaded,
                                                  std::size_t count) const {
    const auto frames = batch.frames.first(count);
    if (std::ranges::none_of(frames, [&](std::size_t i) { return setting_.table[i].checksum.has_value(); }))
        return count;
    const std::size_t per_task = detail::divide_up(count * detail::copy_task_bytes, batch.content_bytes);
    std::vector<std::uint8_t> differs(count);
    const auto hash = [&](std::uint64_t task) {
        for (std::size_t i = task * per_task; i < std::min<std::size_t>(count, (task + 1) * per_task); ++i) {
            const auto expected = setting_.table[frames[i]].checksum;
            if (!expected) continue;
            zstd::Checksum checksum;
            checksum.add(dialect::address_of(batch.room + loaded.offsets[i]), loaded.sizes[i]);
            differs[i] = checksum.value() != *expected;
        }
    };
    detail::Access::state(setting_.device).copiers.for_each(detail::divide_up(count, per_task), hash);
    return std::size_t(std::ranges::find(differs, 1) - differs.begin());
}

}  // namespace zlane::seeking
