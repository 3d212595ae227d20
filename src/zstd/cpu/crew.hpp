// The threads that decode one item. Its owner walks the headers ahead and executes the blocks in order.
// Helpers, if it has any, undo the entropy coding of the blocks in between. What the owner decodes itself, it
// writes in the same pass.
#pragma once

#include <condition_variable>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "zstd/cpu/literal_decoder.hpp"
#include "zstd/cpu/sequence_decoder.hpp"

namespace zlane::zstd {

/// One thread's tables. Like a Script, it lives in the caller's scratch.
struct EntropyDecoder {
    bool decode(const BlockTask& task, Script& script) {
        return literals.decode(task, script) && sequences.decode(task, script);
    }

    LiteralDecoder literals;
    SequenceDecoder sequences;
};

/// What each thread brings. A helper has one script to fill while another waits to be executed.
struct Station {
    EntropyDecoder decoder;
    std::array<Script, 2> scripts;
};

class Crew {
public:
    /// Execution is about a third of the work, so more would only wait for it.
    static constexpr std::size_t most_helpers = 5;

    /// Starts a helper for each of `stations`, as far as threads can be had.
    Crew(Station& own, std::span<Station> stations);
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;
    ~Crew();

    [[nodiscard]] bool empty() const { return added_ == retired_; }
    [[nodiscard]] bool full() const { return added_ - retired_ == depth_; }

    void add(const BlockTask& task);

    [[nodiscard]] const BlockTask& oldest() const { return slots_[retired_ % depth_].task; }

    /// The script of the oldest task, which is sound; null if it turns out corrupt. Its offsets may be
    /// symbolic.
    const Script* script_of_oldest(dialect::RepeatOffsets incoming);

    /// Decodes the oldest task, which is sound, straight into the output. Nothing if it is shared, is
    /// all literals or has a fault: then its script is needed.
    std::optional<BlockEffect> write_oldest(const Placement& place, Room room);

    void retire_oldest();

private:
    enum class State { idle, waiting, taken, decoded, corrupt };

    struct Slot {
        BlockTask task;
        Script* script;
        State state;
    };

    [[nodiscard]] bool is_shared(const BlockTask& task) const;

    /// Decodes the oldest task that is waiting, with the lock released. False if there is none.
    bool help(EntropyDecoder& decoder, std::unique_lock<std::mutex>& lock);

    EntropyDecoder& own_;
    std::array<Slot, 2 * (most_helpers + 1)> slots_;
    std::size_t depth_;
    std::uint64_t added_ = 0;
    std::uint64_t retired_ = 0;
    std::uint64_t offered_ = 0;  ///< No task before this one is waiting.

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::condition_variable has_result_;
    bool stopping_ = false;
    std::vector<std::thread> helpers_;
};

}  // namespace zlane::zstd
