#include "stream_file.hpp"

#include "failure.hpp"
#include "formats.hpp"
#include "read_ahead.hpp"

namespace zlane::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::string_view view_of(Bytes bytes) { return {static_cast<const char*>(bytes.data), bytes.size}; }

class Pump {
public:
    Pump(const StreamJob& job, File file, StreamDecoder decoder)
        : job_(job), source_(std::move(file)), decoder_(std::move(decoder)) {}

    std::uint64_t run() {
        while (!decoder_.done()) {
            // Writing a chunk takes long, so first the decoder gets all the input that is there and fits.
            for (bool may_wait = true; fetch(may_wait) && feed();) may_wait = false;
            const auto chunk = decoder_.read();
            if (!chunk) return other_data(chunk.status());
            if (chunk->size() != 0) emit({chunk->data, chunk->size()});
            draining_ = draining_ && chunk->size() != 0;
        }
        // To the library this is empty content. As a file it is more likely a failed download.
        if (taken_ == 0) throw Failure("truncated: it is empty");
        return content_;
    }

private:
    /// The longest that content waits in the decoder for a slow pipe to bring more.
    static constexpr std::chrono::milliseconds patience{50};
    static constexpr std::size_t magic_bytes = 4;

    /// False if there is no input to offer.
    bool fetch(bool may_wait) {
        if (pending_.size != 0 || ended_ || draining_) return pending_.size != 0;
        const Clock::time_point now = Clock::now();
        if (deadline_ && now >= *deadline_) {
            decoder_.flush();
            deadline_.reset();
            draining_ = true;
            return false;
        }
        const auto fetched = source_.next(may_wait ? deadline_ : now);
        pending_ = fetched.value_or(Bytes());
        ended_ = fetched && fetched->size == 0;
        if (ended_) decoder_.finish();
        return pending_.size != 0;
    }

    /// False if the decoder did not take it all.
    bool feed() {
        const std::string_view offered = view_of(pending_);
        decoder_.write(pending_);
        const std::size_t taken = offered.size() - pending_.size;
        if (taken == 0) return false;
        taken_ += taken;
        last_taken_ += offered.substr(0, taken).substr(taken - std::min(taken, magic_bytes));
        last_taken_.erase(0, last_taken_.size() - std::min(last_taken_.size(), magic_bytes));
        if (!deadline_ && !job_.input.is_regular()) deadline_ = Clock::now() + patience;
        job_.console.advance(taken, 0);
        return pending_.size == 0;
    }

    void emit(Bytes content) {
        job_.output.write(content);
        content_ += content.size;
        job_.console.advance(0, content.size);
        if (deadline_) deadline_ = Clock::now() + patience;
    }

    /// The decoder has failed. It may have met data of another kind, which can be named or passed through.
    std::uint64_t other_data(const Status& failure) {
        const std::uint64_t stray = taken_ - decoder_.framed_bytes();
        const bool too_short_to_tell = failure.code() == Code::truncated && stray < magic_bytes;
        if (failure.code() != Code::not_zstandard && !too_short_to_tell) throw Failure(failure.message());

        std::string first = last_taken_.substr(last_taken_.size() - stray) + std::string(view_of(pending_));
        while (first.size() < longest_signature && !ended_) {
            const std::string_view more = view_of(*source_.next());
            first += more;
            ended_ = more.empty();
        }
        if (const auto format = other_format(first)) {
            throw Failure("at byte " + std::to_string(decoder_.framed_bytes()) + " it is " + *format);
        }
        if (!job_.pass_through) throw Failure(failure.message());
        for (Bytes bytes = first; bytes.size != 0; bytes = *source_.next()) emit(bytes);
        return content_;
    }

    const StreamJob& job_;
    ReadAhead source_;
    StreamDecoder decoder_;
    Bytes pending_;
    bool ended_ = false;
    bool draining_ = false;  ///< It has flushed, and reads the content before it waits for input.
    ReadAhead::Deadline deadline_;
    std::uint64_t taken_ = 0;
    std::string last_taken_;  ///< The decoder takes bytes that start like a magic number.
    std::uint64_t content_ = 0;
};

}  // namespace

std::uint64_t stream_file(const StreamJob& job, File file, StreamDecoder decoder) {
    return Pump(job, std::move(file), std::move(decoder)).run();
}

}  // namespace zlane::cli
