#include "loader/seeking/passage.hpp"

#include "runtime/try.hpp"

namespace zlane::seeking {
namespace {

StreamOptions passage_options(const RangeOptions& options, Place start, const std::optional<Claim>& claim) {
    const std::uint64_t end = std::min(options.max_output_bytes, claim ? claim->end.content : UINT64_MAX);
    return {.max_window_bytes = options.max_window_bytes,
            .max_output_bytes = end - std::min(end, start.content),
            .verify_checksums = options.verify_checksums,
            .dictionaries = options.dictionaries,
            .trailing = claim ? Trailing::error : options.trailing};
}

}  // namespace

Passage::Passage(Setting& setting, loading::StreamSizes sizes, Place start)
    : Passage(setting, sizes, start, setting.table.start().input, std::nullopt) {}

Passage::Passage(Setting& setting, loading::StreamSizes sizes, const Claim& claim)
    : Passage(setting, sizes, claim.start, claim.end.input, claim) {}

Passage::Passage(Setting& setting, loading::StreamSizes sizes, Place start, std::uint64_t input_end,
                 std::optional<Claim> claim)
    : setting_(setting),
      start_(start),
      input_end_(input_end),
      claim_(claim),
      fetched_(start.input),
      stream_(setting.device, passage_options(setting.options, start, claim), sizes),
      chunk_{start.content, start.content} {
    stream_.start_at(start.input);
}

Status Passage::feed() {
    if (!stream_.wants_input()) return {};
    bool ended = fetched_ == input_end_;
    if (pending_.size == 0 && !ended) {
        constexpr std::uint64_t most = 1 << 20;
        const std::size_t bytes = std::min({input_end_ - fetched_, most, setting_.shares.input});
        if (const void* data = setting_.input.data()) {
            pending_ = {static_cast<const char*>(data) + fetched_, bytes};
        } else {
            if (!buffer_) buffer_ = detail::make_host_array<std::uint8_t>(setting_.device, bytes);
            const auto count = setting_.input.read(fetched_, {buffer_.get(), bytes});
            ZLANE_TRY(count);
            pending_ = {buffer_.get(), *count};
        }
        fetched_ += pending_.size;
        ended = pending_.size == 0 || fetched_ == input_end_;
    }
    stream_.write(pending_);
    if (ended && pending_.size == 0) stream_.finish();
    return {};
}

Status Passage::advance() {
    ZLANE_TRY(verdict_);
    chunk_ = {chunk_.end, chunk_.end};
    while (chunk_.size() == 0 && !stream_.done()) {
        ZLANE_TRY(feed());
        const auto chunk = stream_.read();
        if (!chunk) return verdict_ = explain(chunk.status());
        chunk_.end += chunk->size();
        chunk_.data = static_cast<const std::uint8_t*>(chunk->data);
    }
    setting_.decoded_bytes += chunk_.size();
    verdict_ = detail::out_of_host_memory();  // In case there is none for the true verdict's message.
    judge();
    return chunk_.size() == 0 ? verdict_ : Status();
}

/// Sets the verdict after a chunk, and cuts from the chunk what is known to be wrong. A reader that stopped
/// inside that content would never hear of the failure.
void Passage::judge() {
    const bool hashes = claim_ && claim_->checksum && setting_.options.verify_checksums;
    if (hashes && chunk_.size() != 0) checksum_.add(dialect::address_of(chunk_.data), chunk_.size());

    std::uint64_t good_end = chunk_.start;
    if (const Status* failure = stream_.failure(); failure && failure->code() == Code::checksum_mismatch) {
        good_end = last_frame_end().content;
        verdict_ = *failure;
    } else if (claim_ && stream_.done() && chunk_.end != claim_->end.content) {
        verdict_ = claim_->wrong_size(std::to_string(chunk_.end - start_.content));
        refutes_size_ = true;
    } else if (hashes && stream_.done() && checksum_.value() != claim_->checksum) {
        verdict_ = claim_->wrong_checksum();
    } else {
        good_end = chunk_.end;
        verdict_ = {};
    }
    chunk_ = chunk_.between(chunk_.start, good_end);
}

/// Puts a stream's failure in the reader's terms: what the stream took for a cap or a bad frame may be the
/// table's fault.
Status Passage::explain(const Status& failure) {
    if (failure.code() == Code::output_too_small) {
        if (!claim_ || claim_->end.content > setting_.options.max_output_bytes)
            return setting_.past_the_cap();
        Status verdict = claim_->wrong_size("more");
        refutes_size_ = true;
        return verdict;
    }
    const bool misplaced = failure.code() == Code::truncated || failure.code() == Code::not_zstandard;
    return claim_ && misplaced ? claim_->misplaced(failure) : failure;
}

Place Passage::last_frame_end() const {
    const loading::Stream::Progress& progress = stream_.progress();
    return {std::max(start_.input, progress.framed_input), start_.content + progress.framed_content};
}

}  // namespace zlane::seeking
