// Zstandard from where it is to where it is wanted: from files or memory, to the device or the host.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "zlane/dictionary.hpp"
#include "zlane/unshuffle.hpp"

namespace zlane {

namespace loading {
class AssetReader;
class Inputs;
class Output;
class Queue;
struct Submitted;
}  // namespace loading

/// Bytes `start` to `stop` of a source.
struct ByteRange {
    std::uint64_t start = 0;
    std::uint64_t stop = UINT64_MAX;  ///< This value means the source's end.
};

/// Where compressed bytes are. Memory is borrowed, and must last unchanged until the load has ended.
class Source {
public:
    /// Memory that is pinned for the device is uploaded from where it lies.
    static Source host(Bytes bytes) {
        Source source;
        source.span_ = {reinterpret_cast<std::uintptr_t>(bytes.data), bytes.size};
        return source;
    }

    static Source device(Span span) {
        Source source;
        source.span_ = span;
        source.on_device_ = true;
        return source;
    }

    /// A regular file. It is not opened until the load runs.
    static Source file(std::filesystem::path path, ByteRange range = {}) {
        Source source;
        source.file_ = std::make_shared<const File>(File{std::move(path), range});
        return source;
    }

private:
    friend class loading::AssetReader;
    friend class loading::Inputs;
    struct File {
        std::filesystem::path path;
        ByteRange range;
    };

    Span span_;
    std::shared_ptr<const File> file_;
    bool on_device_ = false;
};

/// Where content goes. Memory is borrowed until the load has ended, and overlaps no source and no other
/// destination. No byte outside it is touched, and what holds no item's content afterwards is unspecified.
class Destination {
public:
    /// Memory from the device's pool, as large as the content turns out to be: `Loaded::content`.
    static Destination pooled(Memory memory = Memory::device) { return {Kind::pooled, memory, {}, nullptr}; }

    static Destination device(Span span) { return {Kind::fixed, Memory::device, span, nullptr}; }

    static Destination host(WritableBytes bytes) {
        return {
            Kind::fixed, Memory::host, {reinterpret_cast<std::uintptr_t>(bytes.data), bytes.size}, nullptr};
    }

    /// The content replaces what the vector holds.
    static Destination vector(std::vector<std::uint8_t>& content) {
        return {Kind::vector, Memory::host, {}, &content};
    }

    /// The items are decoded and verified, for their verdicts and their sizes alone.
    static Destination nowhere() { return {Kind::nowhere, Memory::device, {}, nullptr}; }

private:
    friend class loading::Output;
    enum class Kind { pooled, fixed, vector, nowhere };

    Destination(Kind kind, Memory memory, Span span, std::vector<std::uint8_t>* content)
        : kind_(kind), memory_(memory), span_(span), vector_(content) {}

    Kind kind_;
    Memory memory_;
    Span span_;
    std::vector<std::uint8_t>* vector_;
};

/// Items to decode. An item is any run of frames and skippable frames, or nothing. Many items in one load are
/// far faster than a load for each.
struct Load {
    std::vector<Source> sources{};  ///< Each is one item, unless there are `ranges`.
    /// If given, there is one source, and the items are these ranges of it, which may be in any order.
    std::optional<std::vector<ByteRange>> ranges{};

    /// The items' content goes here end to end. One that fails takes no room.
    Destination destination = Destination::pooled();
    /// A power of two. Each item starts at a multiple of it, counted from the destination's start.
    std::uint64_t alignment = 1;
    /// If not empty, it has a destination for each item, and `destination` is not used. They are all `host`,
    /// or all `device`.
    std::vector<Destination> destinations{};

    bool verify_checksums = true;
    /// An item with more content fails with `output_too_small`.
    std::uint64_t max_output_bytes = UINT64_MAX;
    /// An item with a frame that needs more history fails with `window_too_large`.
    std::uint64_t max_window_bytes = std::uint64_t{1} << 31;
    Dictionaries dictionaries{};

    /// The room that pooled memory starts with. It saves growing, where no header gives the content's size.
    std::uint64_t expected_bytes = 0;
    /// If given, the loader's thread calls this first. It returns once the sources are written and the
    /// destinations are free; its failure is the load's.
    std::function<Status()> wait_for{};

    /// This shuffle is undone on each item's content. An item is then held whole on the device, even if that
    /// exceeds the budget.
    Shuffle shuffle = Shuffle::none;
    std::uint32_t element_bytes = 1;
};

struct LoadFailure {
    std::size_t item = 0;
    Status cause;
    std::filesystem::path file{};     ///< The item's file, if it is in one.
    std::uint64_t least_content = 0;  ///< After `output_too_small`: the content has at least this many bytes.
    int system_error = 0;             ///< After `unreadable`: the `errno`, if there is one.
};

/// The result of a load. Its content is complete and verified, and no work on it is pending.
struct ZLANE_API Loaded {
    Buffer content;  ///< Empty unless the destination is pooled.
    /// Where each item starts in the destination, and then where the content ends. All 0 with `destinations`.
    std::vector<std::uint64_t> offsets;
    std::vector<std::uint64_t> sizes;   ///< The bytes of each item's content; 0 for one that failed.
    std::vector<LoadFailure> failures;  ///< In the order of their items.

    /// Success, or the first failure, with its item's index and file in the message.
    [[nodiscard]] Status status() const;
};

/// What a load has dealt with so far.
struct LoadProgress {
    std::uint64_t input_bytes = 0;
    std::uint64_t content_bytes = 0;
};

/// A load that has been submitted. All but `take` may be called from several threads at a time.
class ZLANE_API Ticket {
public:
    Ticket(Ticket&&) noexcept;
    Ticket& operator=(Ticket&&) noexcept;
    ~Ticket();  ///< Cancels the load, and waits until it has let go of the caller's memory.

    /// Whether the load has ended. It does not wait.
    [[nodiscard]] bool done() const;

    /// Waits for up to `time`, and returns whether the load has ended.
    [[nodiscard]] bool wait_for(std::chrono::milliseconds time) const;

    void wait() const;

    [[nodiscard]] LoadProgress progress() const;

    /// Unless the load has ended, it soon will, with `cancelled`. This does not wait for that.
    void cancel();

    /// Waits, and hands over the result; a second call fails. A failure here is about the arguments, the
    /// device or a cancellation: a bad item fails alone, in `Loaded::failures`.
    Result<Loaded> take();

private:
    friend class Loader;
    explicit Ticket(std::shared_ptr<loading::Submitted> submitted);
    std::shared_ptr<loading::Submitted> submitted_;
};

struct LoaderOptions {
    /// The host and device memory that a load works in, besides its destination, a frame's window and about
    /// 200 bytes for each item. 0 for what suits the device. A small load takes only what it needs.
    std::uint64_t memory_budget = 0;
};

/// Reading, staging, uploading, decoding, downloading and hashing overlap. The threads and the memory pool
/// are the device's, so a loader is cheap to make. Any number of threads may use one at a time.
///
///     Ticket ticket = loader.submit({.sources = {Source::file("weights.zst")}});
///     ...
///     const Result<Loaded> loaded = ticket.take();
class ZLANE_API Loader {
public:
    /// Fails if the budget is too small for any work, and says how much is needed.
    static Result<Loader> create(const Device& device, const LoaderOptions& options = {});

    Loader(Loader&&) noexcept;
    Loader& operator=(Loader&&) noexcept;
    ~Loader();  ///< Cancels its loads, and waits for them. Their tickets stay valid.

    /// Returns at once, unless the system refuses every thread: then it runs the load itself. A loader runs
    /// its submitted loads one after another, in order.
    Ticket submit(Load load);

    /// Runs a load now, planned by this thread. It does not queue, and has the whole budget to itself.
    /// This thread calls `should_stop` between steps, at most twenty times a second, and the load is
    /// cancelled if it says so. A step is to size the sources, or to read or decode one submission's worth.
    Result<Loaded> run(const Load& load, std::function<bool()> should_stop = {}) const;

private:
    Loader();
    std::unique_ptr<loading::Queue> queue_;
};

}  // namespace zlane
