#include "console.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "text.hpp"

namespace zlane::cli {

void Console::say(Verbosity level, const std::string& line) {
    if (verbosity_ < level) return;
    clear_progress();
    std::fprintf(stderr, "%s\n", printable(line).c_str());
}

bool Console::confirm(const std::string& question) {
    if (!may_ask_ || verbosity_ < summaries) return false;
    clear_progress();
    std::fprintf(stderr, "zlane: %s (y/n) ", printable(question).c_str());
    const int answer = std::getchar();
    for (int rest = answer; rest != '\n' && rest != EOF;) rest = std::getchar();
    if (answer == EOF) std::fputc('\n', stderr);
    return answer == 'y' || answer == 'Y';
}

void Console::start_progress(std::uint64_t input_bytes) {
    started_ = next_draw_ = Clock::now();
    total_ = input_bytes;
}

std::string Console::progress_line(double seconds) const {
    const auto speed = static_cast<std::uint64_t>(static_cast<double>(content_) / std::max(seconds, 1e-6));
    std::string amounts = human_size(content_) + "  " + human_size(speed) + "/s";
    if (total_ == 0 || input_ == 0) return amounts;

    constexpr std::size_t width = 24;
    const double done = std::min(static_cast<double>(input_) / static_cast<double>(total_), 1.0);
    const auto left = static_cast<unsigned>(std::min(std::ceil(seconds * (1 - done) / done), 1e9));
    std::string bar(static_cast<std::size_t>(done * width), '#');
    bar.resize(width, '.');
    return format("[%s] %3.0f%%  %s  %u:%02u left", bar.c_str(), 100 * done, amounts.c_str(), left / 60,
                  left % 60);
}

void Console::advance(std::uint64_t input_bytes, std::uint64_t content_bytes) {
    input_ += input_bytes;
    content_ += content_bytes;
    const Clock::time_point now = Clock::now();
    if (!started_ || content_ == 0 || now < next_draw_) return;
    next_draw_ = now + std::chrono::milliseconds(150);
    const std::string line = progress_line(std::chrono::duration<double>(now - *started_).count());
    drawn_columns_ = std::max(drawn_columns_, line.size());
    std::fprintf(stderr, "\r%-*s", static_cast<int>(drawn_columns_), line.c_str());
}

void Console::clear_progress() {
    if (drawn_columns_ != 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(drawn_columns_), "");
    drawn_columns_ = 0;
}

}  // namespace zlane::cli
