#include "short_flags.hpp"

#include <string_view>

#include "failure.hpp"

namespace zlane::cli {
namespace {

std::string take_while(std::string_view& text, const char* characters) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
    text.remove_prefix(taken.size());
    return std::string(taken);
}

/// One argument's flags. Those that need a file take it from `rest`.
void split(std::string_view flags, std::span<const std::string>& rest, std::vector<std::string>& words) {
    constexpr const char* digits = "0123456789";
    while (take_while(flags, digits), !flags.empty()) {
        const char letter = flags.front();
        flags.remove_prefix(1);
        words.push_back({'-', letter});
        if (letter == 'T' || letter == 'M' || letter == 'B') {
            const std::string number = take_while(flags, digits);
            words.push_back(number.empty() ? "0" : number + take_while(flags, "KMGiB"));
        } else if (letter == 'o' || letter == 'D') {
            if (flags.starts_with('=')) {
                words.emplace_back(flags.substr(1));
                return;
            }
            if (rest.empty() || rest.front().starts_with('-')) {
                throw Failure(words.back() +
                              " needs a file name; write ./-x for one that starts with a dash");
            }
            words.push_back(rest.front());
            rest = rest.subspan(1);
        }
    }
}

}  // namespace

std::vector<std::string> split_short_flags(std::span<const std::string> arguments) {
    std::vector<std::string> words;
    while (!arguments.empty() && arguments.front() != "--") {
        const std::string& argument = arguments.front();
        arguments = arguments.subspan(1);
        if (argument.size() < 2 || argument[0] != '-' || argument[1] == '-') {
            words.push_back(argument);
        } else {
            split(std::string_view(argument).substr(1), arguments, words);
        }
    }
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
}

}  // namespace zlane::cli
