#include "test_file.hpp"

#include "failure.hpp"

namespace zlane::cli {

std::optional<std::uint64_t> test_file(const Input& input, const Engine& engine, const StreamOptions& options,
                                       Console& console) {
    if (!input.is_regular() || input.is_standard() || input.size() == 0) return std::nullopt;
    // The process uses its memory once, so more would cost longer to pin than it saves.
    constexpr std::uint64_t budget = 1280 << 20;
    auto loader = Loader::create(engine.device, {budget});
    if (!loader) return std::nullopt;
    Ticket ticket = loader->submit({.sources = {Source::file(input.path)},
                                    .destination = Destination::nowhere(),
                                    .verify_checksums = options.verify_checksums,
                                    .max_window_bytes = options.max_window_bytes,
                                    .dictionaries = engine.dictionaries});
    LoadProgress shown;
    for (bool ended = false; !ended;) {
        ended = ticket.wait_for(std::chrono::milliseconds(100));
        const LoadProgress now = ticket.progress();
        console.advance(now.input_bytes - shown.input_bytes, now.content_bytes - shown.content_bytes);
        shown = now;
    }

    const Result<Loaded> loaded = ticket.take();
    if (loaded && loaded->failures.empty()) return loaded->sizes[0];
    if (loaded && loaded->failures[0].cause.code() == Code::checksum_mismatch)
        throw Failure(loaded->failures[0].cause.message());
    console.take_back(shown.input_bytes, shown.content_bytes);
    return std::nullopt;
}

}  // namespace zlane::cli
