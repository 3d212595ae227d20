#include "small_files.hpp"

#include <algorithm>

#include "failure.hpp"

namespace zlane::cli {
namespace {

constexpr std::uint64_t largest_input = 4 << 20;
constexpr std::uint64_t largest_content = 16 << 20;
constexpr std::uint64_t most_blocks = 4096;

// A batch ends once it has this much. The next is decoded while its files are written.
constexpr std::size_t batch_files = 1024;
constexpr std::uint64_t batch_input = 32 << 20;
constexpr std::uint64_t batch_content = 64 << 20;
constexpr std::uint64_t batch_blocks = 64 << 10;

}  // namespace

SmallFiles::SmallFiles(std::span<const Input> inputs, const Engine& engine, const StreamOptions& options) {
    for (const Input& input : inputs.first(std::min(inputs.size(), batch_files))) {
        item_of_.push_back(add(input, options) ? std::optional(items_.size() - 1) : std::nullopt);
        if (input_.size() >= batch_input || limits_.output_bytes >= batch_content ||
            limits_.blocks >= batch_blocks)
            break;
    }
    try {
        if (!items_.empty()) decode(engine, options);
    } catch (const Failure&) {
        results_.clear();  // A stream may need less memory, and otherwise reports this for each file.
    }
}

bool SmallFiles::add(const Input& input, const StreamOptions& options) {
    if (!input.is_regular() || input.is_standard() || input.size() > largest_input) return false;
    std::string bytes;
    try {
        bytes = File::input(input.path).read_all();
    } catch (const Failure&) {
        return false;
    }
    const Limits limits = measure(bytes);
    if (bytes.empty() || limits.output_bytes > largest_content || limits.blocks > most_blocks) return false;
    const auto too_wide = [&](const FrameInfo& frame) {
        return frame.window_bytes > options.max_window_bytes;
    };
    if (std::ranges::any_of(list_frames(bytes).frames, too_wide)) return false;

    items_.push_back({input_.size(), bytes.size(), limits_.output_bytes, limits.output_bytes});
    input_ += bytes;
    limits_ = limits_ + limits;
    return true;
}

void SmallFiles::decode(const Engine& engine, const StreamOptions& options) {
    const Device& device = engine.device;
    const Buffer input = require(device.upload(input_));
    Buffer output = require(device.allocate(limits_.output_bytes));
    std::vector<Item> placed = items_;
    for (Item& item : placed) {
        item.input += input.address();
        item.output += output.address();
    }
    const Buffer items = require(device.upload(placed));
    const Buffer results = require(device.allocate(placed.size() * sizeof(ItemResult)));
    const Buffer scratch = require(device.allocate(require(decode_scratch_bytes(device, limits_))));

    Commands commands = require(Commands::create(device));
    require(zlane::decode(commands, {items.address(), results.address(), placed.size()}, limits_, scratch,
                          {options.verify_checksums, engine.dictionaries}));
    if (!output.data()) {
        output_ = require(device.allocate(output.size(), Memory::host));
        require(commands.copy(output_, output));
    }
    require(commands.run());
    if (output.data()) output_ = std::move(output);
    results_.resize(placed.size());
    require(device.download(results_, results));
}

std::optional<Bytes> SmallFiles::content(std::size_t input) const {
    const std::size_t item = item_of_[input].value_or(results_.size());
    if (item >= results_.size() || results_[item].status != Code::ok) return std::nullopt;
    return Bytes{static_cast<const char*>(output_.data()) + items_[item].output, results_[item].size};
}

}  // namespace zlane::cli
