// Takes a stream's pieces through its two stages that keep state, decoding and verifying, on the device's
// threads. Each stage takes the pieces in order, and the two overlap with each other and with the transfers.
//
// A stage runs only while it has a piece to work on. It never waits for the other, or for the stream's user,
// so any number of streams can share a few threads.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "loader/stream/piece_decoder.hpp"
#include "loader/stream/verifier.hpp"

namespace zlane::loading {

/// Only one thread at a time may call it.
class Conveyor {
public:
    Conveyor(const Device& device, const StreamOptions& options)
        : device_(device), verifies_(options.verify_checksums), decoder_(device, options.dictionaries) {}
    Conveyor(const Conveyor&) = delete;
    Conveyor& operator=(const Conveyor&) = delete;
    ~Conveyor();  ///< Waits for the pieces that a stage has started on.

    [[nodiscard]] const PieceDecoder& decoder() const { return decoder_; }

    /// Starts on a sealed piece.
    Status push(std::unique_ptr<Piece> piece);

    /// Starts on the rest of the piece that was taken last. No later piece is decoded until this is called.
    Status push_rest(std::unique_ptr<Piece> piece);

    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool oldest_is_ready() const;

    /// Waits until the oldest piece has been through both stages.
    std::unique_ptr<Piece> take_oldest();

private:
    void start_stages(std::unique_lock<std::mutex>& lock);
    [[nodiscard]] bool can_decode() const { return !stopping_ && !awaits_rest_ && decoded_ < pieces_.size(); }
    [[nodiscard]] bool can_verify() const { return !stopping_ && verified_ < decoded_; }
    void run_decoding();
    void run_verifying();

    const Device& device_;
    const bool verifies_;
    PieceDecoder decoder_;
    Verifier verifier_;

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::unique_ptr<Piece>> pieces_;
    std::size_t decoded_ = 0;  ///< How many pieces at the front are past each stage.
    std::size_t verified_ = 0;
    bool decoding_ = false;  ///< Whether each stage is running.
    bool verifying_ = false;
    bool awaits_rest_ = false;  ///< The last piece was split, and decoding has paused until `push_rest`.
    bool stopping_ = false;
};

}  // namespace zlane::loading
