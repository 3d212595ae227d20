// Zstandard, recorded: a batch of items decoded from device memory to device memory in one submission.
#pragma once

#include <cstdint>
#include <optional>

#include "zlane/commands.hpp"
#include "zlane/dictionary.hpp"

namespace zlane {

/// One thing to decode: any run of frames and skippable frames, or nothing. Neither range needs alignment
/// or padding, and no byte outside them is touched. An output must overlap nothing else in the batch.
struct Item {
    Address input = 0;
    std::uint64_t input_size = 0;
    Address output = 0;
    std::uint64_t output_capacity = 0;
};

/// What became of an item. After a failure, its output range holds unspecified bytes.
struct ItemResult {
    Code status = Code::ok;
    /// `dictionary_needed`: the dictionary's ID.
    /// `scratch_too_small`: the blocks in the batch up to and including this item; 0 if that is not known.
    std::uint32_t detail = 0;
    /// `ok` and `output_too_small`: the size of the content. `unfinished`: how much of it has been written.
    /// `scratch_too_small`: a lower bound on the bytes of their literals and sequences.
    std::uint64_t size = 0;
    /// Where in the input the damaged header or block, or the wrong checksum, starts.
    std::uint64_t position = 0;
};

/// The result as a `Status`, with a message for a person.
ZLANE_API Status to_status(const ItemResult& result);

/// The most work that a batch may hold. Scratch size and recorded dispatches depend on nothing else.
/// Items are admitted in order while they fit; the rest get `scratch_too_small`.
/// The optional totals default to values that fit ordinary data, and `measure` gives them exactly.
struct Limits {
    std::uint64_t items = 0;
    std::uint64_t input_bytes = 0;
    std::uint64_t output_bytes = 0;
    std::optional<std::uint64_t> blocks{};
    /// Sequences take 8 bytes each and literals one, from one pool: either may use the other's share.
    std::optional<std::uint64_t> sequences{};
    std::optional<std::uint64_t> literals{};
    /// The most content in any one item. Where items are small, saying so saves scratch and dispatches.
    /// It refuses nothing: a larger item decodes too, but can take far longer.
    std::optional<std::uint64_t> largest_output{};
    /// The most scratch that the batch may need. Where it would like more, it takes longer instead. With it,
    /// call `prepare_slices` as well as `prepare_decode`.
    std::optional<std::uint64_t> scratch_budget{};
};

/// Limits that admit the items of both, within the smaller of their budgets.
ZLANE_API Limits operator+(const Limits& a, const Limits& b);

/// Limits for one item whose bytes the host has, from its headers alone. `output_bytes` is exact if every
/// frame states its size, and otherwise an upper bound. It is never more than the blocks present can hold.
ZLANE_API Limits measure(Bytes item);

/// Limits to try again with, given the last `scratch_too_small` result of a batch. Two rounds admit any
/// batch: one finds the blocks and the next the rest. Under a `scratch_budget` it may only double them.
ZLANE_API Limits enlarge(const Limits& limits, const ItemResult& refused);

struct Batch {
    Address items = 0;    ///< An array of `Item`, 8-byte aligned.
    Address results = 0;  ///< An array of `ItemResult`, 8-byte aligned.
    Count count;          ///< At most `Limits::items`.
    /// What holds the items' inputs and outputs. On WebGPU an item outside them fails with `not_listed`.
    const Extents* extents = nullptr;
};

struct DecodeOptions {
    /// A checksum is serial within its frame: see docs/performance.md for what one large frame costs.
    bool verify_checksums = true;
    /// For the same device. Like all memory that commands name, they must outlive the work.
    Dictionaries dictionaries{};
};

/// Builds the decoder's pipelines now, so that the first `decode` does not. Of the options, it matters
/// whether there are dictionaries.
ZLANE_API Status prepare_decode(const Device& device, const DecodeOptions& options = {});

/// The scratch that `decode` needs. It never falls as a limit grows, so that of the largest batch serves
/// every smaller one. Fails if the limits exceed 2^24 items or blocks, or 2^40 bytes, and if their budget is
/// too small: then it names the least.
ZLANE_API Result<std::uint64_t> decode_scratch_bytes(const Device& device, const Limits& limits);

/// Appends the decoding of a batch. It allocates no device memory, and never submits, waits or reads back.
/// `scratch` is 16-byte aligned and may be dirty. A bad item fails alone, in its `ItemResult`; the
/// returned status is about the arguments.
ZLANE_API Status decode(Commands& commands, const Batch& batch, const Limits& limits, Span scratch,
                        const DecodeOptions& options = {});

}  // namespace zlane
