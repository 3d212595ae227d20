#include "decode_files.hpp"

#include <algorithm>
#include <filesystem>

#include "destinations.hpp"
#include "failure.hpp"
#include "range_file.hpp"
#include "small_files.hpp"
#include "stream_file.hpp"
#include "test_file.hpp"
#include "text.hpp"

namespace zlane::cli {
namespace {

using Clock = std::chrono::steady_clock;

bool acts_as_terminal(int descriptor, const Options& options) {
    return options.fake_terminal[static_cast<std::size_t>(descriptor)] || is_terminal(descriptor);
}

/// Removes an input only if it is still the file that was decoded, with nothing added or altered.
void remove_unchanged(const std::string& path, const FileStatus& before_reading) {
    const std::optional<FileStatus> now = status_of(path);
    if (!now && errno == ENOENT) return;
    if (!now) fail_with_errno("cannot remove it");
    if (*now != before_reading)
        throw Failure("it changed while it was decoded, so it is kept; its output may lack the change");
    if (std::error_code error; !std::filesystem::remove(path, error) && error)
        throw Failure("cannot remove it: " + error.message());
}

class Run {
public:
    Run(const Options& options, const std::vector<Input>& inputs, Console& console)
        : options_(options),
          inputs_(inputs),
          console_(console),
          engines_(options),
          destinations_(options, inputs, console),
          common_(destinations_.open_common()),
          decoding_{.max_window_bytes = engines_.max_window_bytes(),
                    .verify_checksums = options.verify_checksums} {}

    bool decode_all() {
        start_progress();
        if (options_.range) {
            for (const Input& input : inputs_) {
                attempt(input, [&] { decode_range(input); });
                if (common_ && common_->is_broken()) return false;
            }
            return finish();
        }
        std::span<const Input> rest = inputs_;
        for (auto next = choose_batch(rest, SmallFiles::most_files); !rest.empty();) {
            const std::unique_ptr<SmallFiles> batch = std::move(next);
            const auto own = rest.first(batch->wait());
            rest = rest.subspan(own.size());
            next = choose_batch(rest, 2 * own.size());
            next->start();  // It is decoded while this one's files are written.
            for (std::size_t i = 0; i < own.size(); ++i) {
                attempt(own[i], [&] { decode_one(own[i], batch->content(i)); });
                if (common_ && common_->is_broken()) return false;
            }
        }
        return finish();
    }

private:
    [[nodiscard]] bool writes_stdout(const Input& input) const {
        return options_.action != Action::test &&
               (options_.to_stdout || (input.is_standard() && options_.output.empty()));
    }

    [[nodiscard]] bool writes_only_stdout() const {
        return std::ranges::all_of(inputs_, [&](const Input& input) { return writes_stdout(input); });
    }

    void start_progress() {
        const bool suits = acts_as_terminal(2, options_) &&
                           options_.verbosity >= (writes_only_stdout() ? details : summaries) &&
                           !(writes_only_stdout() && acts_as_terminal(1, options_));
        if (!options_.progress.value_or(suits)) return;
        std::uint64_t total = 0;
        for (const Input& input : inputs_) total += input.size();
        const auto endless = [](const Input& input) {
            return input.status && input.status->kind == FileKind::fifo;
        };
        console_.start_progress(options_.range || std::ranges::any_of(inputs_, endless) ? 0 : total);
    }

    std::unique_ptr<SmallFiles> choose_batch(std::span<const Input> rest, std::size_t files) {
        return std::make_unique<SmallFiles>(rest.first(std::min(files, rest.size())), engines_.usual(),
                                            decoding_);
    }

    void attempt(const Input& input, const std::function<void()>& decode) {
        try {
            if (input.status && input.status->kind == FileKind::directory)
                throw Failure("it is a directory; -r goes into those");
            decode();
        } catch (const Failure& failure) {
            console_.complain(input.name(), failure.what());
        } catch (const std::bad_alloc&) {
            console_.complain(input.name(), "out of host memory");
        }
    }

    std::uint64_t stream(const Input& input, File file, Output& output, const Engine& engine) {
        StreamOptions options = decoding_;
        options.dictionaries = engine.dictionaries;
        const bool pass_through = options_.pass_through.value_or(options_.force && writes_stdout(input));
        return stream_file({input, output, console_, pass_through}, std::move(file),
                           require(StreamDecoder::create(engine.device, options)));
    }

    void decode_range(const Input& input) {
        RangeFile file(input, options_, engines_);
        const std::unique_ptr<Output> own = common_ ? nullptr : destinations_.open_for(input);
        const std::uint64_t size = file.decode(common_ ? *common_ : *own, console_);
        if (own) destinations_.publish(*own, false);
        count(input, size, file.engine());
    }

    void decode_one(const Input& input, std::optional<Bytes> decoded) {
        // A batch was read some time ago. If the file is to be removed and has changed since, it is read
        // again.
        if (decoded && options_.remove_sources && status_of(input.path) != input.status) decoded.reset();
        std::optional<File> file = decoded ? std::nullopt : std::optional(File::input(input.path));
        const std::optional<FileStatus> before_reading = file ? status_of(file->descriptor()) : input.status;
        const std::unique_ptr<Output> own = common_ ? nullptr : destinations_.open_for(input);
        Output& output = common_ ? *common_ : *own;

        const Engine& engine = engines_.for_file(input.size());
        if (decoded) {
            output.write(*decoded);
            console_.advance(input.size(), decoded->size);
        }
        std::optional<std::uint64_t> known = decoded ? std::optional(decoded->size) : std::nullopt;
        if (!known && options_.action == Action::test) known = test_file(input, engine, decoding_, console_);
        const std::uint64_t size = known ? *known : stream(input, *std::move(file), output, engine);

        const bool remove = own && own->is_draft() && options_.remove_sources && !input.is_standard() &&
                            before_reading && before_reading->kind == FileKind::regular;
        if (own) destinations_.publish(*own, remove);
        if (remove) remove_unchanged(input.path, *before_reading);
        count(input, size, engine);
    }

    void count(const Input& input, std::uint64_t size, const Engine& engine) {
        ++decoded_files_;
        decoded_bytes_ += size;
        devices_.insert(engine.device.info().id + " (" + engine.device.info().name + ")");
        if (inputs_.size() > 1) console_.say(details, input.name() + ": " + std::to_string(size) + " bytes");
    }

    bool finish() {
        const bool all = decoded_files_ == inputs_.size();
        if (common_ && (all || !common_->is_draft())) common_->publish(false);
        console_.clear_progress();
        if (decoded_files_ == 0 || (common_ && common_->is_draft() && !all)) return all;

        std::string summary = inputs_.size() == 1 ? inputs_[0].name()
                                                  : std::to_string(decoded_files_) + " of " +
                                                        std::to_string(inputs_.size()) + " files";
        summary += ": " + std::to_string(decoded_bytes_) + " bytes";
        if (options_.verbosity >= details) {
            const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
            summary +=
                format(" in %.3f s, %.0f MB/s", seconds, static_cast<double>(decoded_bytes_) / seconds / 1e6);
            for (const std::string& device : devices_) summary += ", on " + device;
        }
        console_.say(writes_only_stdout() ? details : summaries, summary);
        return all;
    }

    const Clock::time_point start_ = Clock::now();
    const Options& options_;
    const std::vector<Input>& inputs_;
    Console& console_;
    Engines engines_;
    Destinations destinations_;
    const std::unique_ptr<Output> common_;
    const StreamOptions decoding_;
    std::size_t decoded_files_ = 0;
    std::uint64_t decoded_bytes_ = 0;
    std::set<std::string> devices_;
};

}  // namespace

bool decode_files(const Options& options, const std::vector<Input>& inputs, Console& console) {
    if (!options.patch_from.empty() && inputs.size() > 1) throw Failure("--patch-from takes one patch");
    if (std::ranges::any_of(inputs, &Input::is_standard)) {
        if (acts_as_terminal(0, options) && !options.force)
            throw Failure("standard input is a terminal; name a file, or give -f");
        console.forbid_questions();
    }
    return inputs.empty() || Run(options, inputs, console).decode_all();
}

}  // namespace zlane::cli
