// Decodes whole frames of a seek table side by side, as the items of loads.
#pragma once

#include <span>

#include "loader/seeking/setting.hpp"
#include "zlane/loader.hpp"

namespace zlane::seeking {

class FrameLoader {
public:
    FrameLoader(Setting& setting, Loader loader) : setting_(setting), loader_(std::move(loader)) {}

    /// Whether a frame's input fits a load, and its content the cap.
    [[nodiscard]] bool takes(const Claim& claim) const;

    /// Decodes these frames end to end into `room`, which has the total of their sizes in the table. If it is
    /// null, their sizes are only checked. Returns how many came before the first that is damaged, or unlike
    /// its claim.
    Result<std::size_t> load(std::span<const std::size_t> frames, std::uint8_t* room);

private:
    struct Batch {
        std::span<const std::size_t> frames;
        std::uint8_t* room = nullptr;
        std::uint64_t content_bytes = 0;
        Buffer staging{};
        Load load{};
        std::optional<Ticket> ticket{};  ///< Last, so that the load ends before its memory goes.
    };

    Result<Batch> stage(std::span<const std::size_t> frames, std::uint8_t* room);
    Status gather(std::vector<ByteRange>& ranges, std::uint8_t* staging) const;
    Result<std::size_t> settle(Batch& batch);
    [[nodiscard]] std::size_t count_matching_checksums(const Batch& batch, const Loaded& loaded,
                                                       std::size_t count) const;

    Setting& setting_;
    Loader loader_;
};

}  // namespace zlane::seeking
