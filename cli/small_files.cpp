#include "small_files.hpp"

#include <algorithm>

namespace zlane::cli {
namespace {

constexpr std::uint64_t largest_input = 4 << 20;
constexpr std::uint64_t largest_content = 16 << 20;
constexpr std::uint64_t batch_input = 24 << 20;
constexpr std::uint64_t batch_content = 80 << 20;

}  // namespace

SmallFiles::SmallFiles(std::span<const Input> inputs, const Engine& engine, const StreamOptions& options) {
    load_ = {.verify_checksums = options.verify_checksums,
             .max_output_bytes = largest_content,
             .max_window_bytes = options.max_window_bytes,
             .dictionaries = engine.dictionaries};
    for (std::uint64_t bytes = 0;
         item_of_.size() < std::min(inputs.size(), most_files) && bytes < batch_input;) {
        const Input& input = inputs[item_of_.size()];
        item_of_.emplace_back();
        if (!input.is_regular() || input.is_standard() || input.size() == 0 || input.size() > largest_input)
            continue;
        item_of_.back() = input_of_.size();
        input_of_.push_back(item_of_.size() - 1);
        load_.sources.push_back(Source::file(input.path));
        bytes += input.size();
    }
    if (load_.sources.empty()) return;

    // A stream needs less memory, and reports for each file whatever else keeps a load from running.
    const std::uint64_t room = std::min(batch_content, largest_content * load_.sources.size());
    room_.reset(new (std::nothrow) char[room]);  // Not zeroed, so little content touches little.
    auto loader = Loader::create(engine.device);
    if (!room_ || !loader) return;
    load_.destination = Destination::host({room_.get(), room});
    loader_ = std::move(*loader);
}

void SmallFiles::start() {
    if (loader_) ticket_ = loader_->submit(std::move(load_));
}

std::size_t SmallFiles::wait() {
    if (auto loaded = ticket_ ? ticket_->take() : loader_ ? loader_->run(load_) : Loaded(); loaded)
        loaded_ = std::move(*loaded);
    for (const LoadFailure& failure : loaded_.failures) {
        // The room is full, so the next batch starts with this file. The first file always has room.
        if (failure.cause.code() == Code::output_too_small && failure.least_content <= largest_content)
            return input_of_[failure.item];
        item_of_[input_of_[failure.item]].reset();
    }
    return item_of_.size();
}

std::optional<Bytes> SmallFiles::content(std::size_t input) const {
    const std::size_t item = item_of_[input].value_or(SIZE_MAX);
    if (item >= loaded_.sizes.size()) return std::nullopt;
    return Bytes{&room_[loaded_.offsets[item]], loaded_.sizes[item]};
}

}  // namespace zlane::cli
