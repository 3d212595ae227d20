// All that the command says on standard error: messages, questions and the progress bar.
#pragma once

#include <chrono>

#include "options.hpp"

namespace zlane::cli {

class Console {
public:
    explicit Console(int verbosity) : verbosity_(verbosity) {}

    /// A line, if the verbosity is at least this.
    void say(Verbosity level, const std::string& line);

    /// What is wrong with one file.
    void complain(const std::string& name, const std::string& cause) {
        say(errors, "zlane: " + name + ": " + cause);
    }

    /// False without asking if the user wants quiet, or if standard input is data.
    bool confirm(const std::string& question);
    void forbid_questions() { may_ask_ = false; }

    /// `input_bytes` is 0 if it is not known.
    void start_progress(std::uint64_t input_bytes);
    void advance(std::uint64_t input_bytes, std::uint64_t content_bytes);
    /// For work that is about to be done again.
    void take_back(std::uint64_t input_bytes, std::uint64_t content_bytes) {
        input_ -= input_bytes;
        content_ -= content_bytes;
    }
    void clear_progress();

private:
    using Clock = std::chrono::steady_clock;

    [[nodiscard]] std::string progress_line(double seconds) const;

    int verbosity_;
    bool may_ask_ = true;
    std::optional<Clock::time_point> started_;
    Clock::time_point next_draw_;
    std::size_t drawn_columns_ = 0;
    std::uint64_t total_ = 0;
    std::uint64_t input_ = 0;
    std::uint64_t content_ = 0;
};

}  // namespace zlane::cli
