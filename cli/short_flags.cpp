#include "short_flags.hpp"

#include <string_view>

#include "failure.hpp"

namespace zlane::cli {
namespace {

constexpr const char* digits = "0123456789";

std::string take_while(std::string_view& text, const char* characters) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
    text.remove_prefix(taken.size());
    return std::string(taken);
}

/// A number as zstd reads one: digits, and then perhaps a unit such as K, KB or KiB.
std::string take_number(std::string_view& text) {
    std::string number = take_while(text, digits);
    if (number.empty()) return "0";
    if (text.find_first_of("KMG") != 0) return number;
    for (const char* letters : {"KMG", "i", "B"}) {
        if (text.find_first_of(letters) != 0) continue;
        number += text.front();
        text.remove_prefix(1);
    }
    return number;
}

/// One argument's flags. Those that need a file take it from `rest`.
void split(std::string_view flags, std::span<const std::string>& rest, std::vector<std::string>& words) {
    while (take_while(flags, digits), !flags.empty()) {
        const char letter = flags.front();
        flags.remove_prefix(1);
        words.push_back({'-', letter});
        if (std::string_view("TMBeisP").find(letter) != std::string_view::npos) {
            words.push_back(take_number(flags));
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
        if (argument == "--long=") {
            words.emplace_back("--long=0");
        } else if (argument.size() > 3 && argument.starts_with("--") &&
                   argument.find('=') == argument.size() - 1) {
            // CLI11 would take the next argument for the value that is missing, and that may be an input.
            words.insert(words.end(), {argument.substr(0, argument.size() - 1), ""});
        } else if (argument.size() < 2 || argument[0] != '-' || argument[1] == '-') {
            words.push_back(argument);
        } else {
            split(std::string_view(argument).substr(1), arguments, words);
        }
    }
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
}

}  // namespace zlane::cli
