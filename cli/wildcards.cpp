// FindFirstFile is not used, because it also matches short 8.3 names: "*.zst" would take "x.zst_old", and
// --rm could then remove a file that was never meant.
#include "wildcards.hpp"

#include <algorithm>
#include <filesystem>
#include <string_view>

namespace zlane::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* separators = fs::path::preferred_separator == '/' ? "/" : "/\\:";

char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Where the UTF-8 character after the one at `at` starts.
std::size_t next_character(std::string_view text, std::size_t at) {
    for (++at; at < text.size() && (text[at] & 0xC0) == 0x80;) ++at;
    return at;
}

/// After a mismatch only the last star takes one more character, as it can absorb whatever an earlier could.
bool matches(std::string_view pattern, std::string_view name) {
    std::size_t in_pattern = 0;
    std::size_t after_star = 0;  // It stays 0 until there has been a star.
    std::size_t star_end = 0;    // Where that star's characters end in the name.
    for (std::size_t in_name = 0; in_name < name.size();) {
        const char wanted = in_pattern < pattern.size() ? pattern[in_pattern++] : '\0';
        if (wanted == '*') {
            after_star = in_pattern;
            star_end = in_name;
        } else if (wanted == '?') {
            in_name = next_character(name, in_name);
        } else if (lower_case(wanted) == lower_case(name[in_name])) {
            ++in_name;
        } else if (after_star != 0) {
            in_pattern = after_star;
            in_name = star_end = next_character(name, star_end);
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

fs::path from_utf8(const std::string& text) { return std::u8string(text.begin(), text.end()); }

/// Adds what matches `pattern`, whose first `settled` bytes are to be taken literally.
void add_matches(const std::string& pattern, std::size_t settled, std::vector<std::string>& found) {
    std::error_code error;
    const std::size_t wildcard = pattern.find_first_of("*?", settled);
    if (wildcard == std::string::npos) {
        if (fs::exists(from_utf8(pattern), error)) found.push_back(pattern);
        return;
    }
    const std::string directory = pattern.substr(0, pattern.find_last_of(separators, wildcard) + 1);
    const std::size_t end = std::min(pattern.find_first_of(separators, wildcard), pattern.size());
    std::string part = pattern.substr(directory.size(), end - directory.size());
    if (part == "*.*") part = "*";  // On Windows this has always meant every name, with a dot or without.
    for (fs::directory_iterator entry(from_utf8(directory.empty() ? "." : directory), error);
         !error && entry != fs::directory_iterator(); entry.increment(error)) {
        const std::u8string name = entry->path().filename().u8string();
        std::string path = directory;
        path.append(name.begin(), name.end());
        if (matches(part, std::string_view(path).substr(directory.size())))
            add_matches(path + pattern.substr(end), path.size(), found);
    }
}

}  // namespace

std::vector<std::string> expand_wildcards(const std::string& pattern) {
    constexpr std::string_view long_path = R"(\\?\)";  // This question mark is no wildcard.
    std::vector<std::string> found;
    add_matches(pattern, pattern.starts_with(long_path) ? long_path.size() : 0, found);
    std::ranges::sort(found);
    if (found.empty()) found.push_back(pattern);
    return found;
}

}  // namespace zlane::cli
