#include "loader/stream/verifier.hpp"

#include <algorithm>

#include "loader/relay.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane::loading {
namespace {

/// A checksum for each part of a piece, fed with the piece's content in chunks.
class PartChecksums {
public:
    PartChecksums(const Device& device, const std::vector<Part>& parts)
        : sums(parts.size()),
          workers_(detail::Access::state(device).copiers),
          // On `cpu` the cores are better spent on decoding, which is slower than one of them hashes.
          relays_(detail::runs_kernels(device)),
          parts_(parts) {}

    void add(Bytes chunk) {
        const std::vector<Run> runs = runs_in(chunk);
        if (relays_ && runs.size() <= 2) {
            for (const Run& run : runs) add_by_relay(workers_, *run.sum, run.content, run.size);
            return;
        }
        // Frames are hashed side by side, each by the thread that has the slice in which it starts.
        const Address first = dialect::address_of(chunk.data);
        const std::uint64_t slices =
            runs.empty() ? 0 : (runs.back().content - first) / detail::copy_task_bytes + 1;
        workers_.for_each(slices, [&](std::uint64_t slice) {
            const Address start = first + slice * detail::copy_task_bytes;
            for (auto run = std::ranges::lower_bound(runs, start, {}, &Run::content);
                 run != runs.end() && run->content < start + detail::copy_task_bytes; ++run)
                run->sum->add(run->content, run->size);
        });
    }

    std::vector<zstd::Checksum> sums;

private:
    /// What a chunk has of a part that has a checksum.
    struct Run {
        zstd::Checksum* sum;
        Address content;
        std::uint64_t size;
    };

    std::vector<Run> runs_in(Bytes chunk) {
        std::vector<Run> runs;
        for (std::uint64_t used = 0; used < chunk.size;) {
            const Part& part = parts_[part_];
            const std::uint64_t size = std::min(part.size - done_, chunk.size - used);
            if (part.frame.has_checksum)
                runs.push_back({&sums[part_], dialect::address_of(chunk.data) + used, size});
            used += size;
            done_ += size;
            if (done_ != part.size) continue;
            ++part_;
            done_ = 0;
        }
        return runs;
    }

    detail::Workers& workers_;
    bool relays_;
    const std::vector<Part>& parts_;
    std::size_t part_ = 0;    ///< The part that the next chunk starts in.
    std::uint64_t done_ = 0;  ///< How much of that part earlier chunks had.
};

}  // namespace

Status Verifier::verify(const Device& device, Piece& piece) {
    if (std::ranges::none_of(piece.parts, [](const Part& part) { return part.frame.has_checksum; }))
        return {};

    PartChecksums checksums(device, piece.parts);
    if (!piece.parts.front().opens) checksums.sums.front() = open_frame_;
    if (piece.output.data()) {
        checksums.add({piece.output.data(), piece.content_bytes});
    } else {
        ZLANE_TRY(detail::read_back(device, piece.output.on_device().subspan(0, piece.content_bytes),
                                    [&](Bytes chunk, std::uint64_t /*offset*/) { checksums.add(chunk); }));
    }
    open_frame_ = checksums.sums.back();

    std::uint64_t done = 0;
    for (std::size_t i = 0; i < piece.parts.size(); ++i) {
        const Part& part = piece.parts[i];
        done += part.size;
        if (!part.frame.has_checksum || !part.closes || checksums.sums[i].value() == part.checksum) continue;
        piece.status = to_status({Code::checksum_mismatch, 0, 0, part.position_of(part.end)});
        piece.content_bytes = done;
        break;
    }
    return {};
}

}  // namespace zlane::loading
