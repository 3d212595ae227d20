#include "backends/webgpu/templates.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace zlane::detail::webgpu {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// With its line break.
std::string_view first_line(std::string_view text) {
    return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

/// The first line, and the block that it may open. That ends with a brace at the same indentation.
std::string_view first_statement(std::string_view text) {
    const std::string_view line = first_line(text);
    if (!line.ends_with("{\n")) return line;
    const std::string end = "\n" + std::string(line.find_first_not_of(' '), ' ') + "}\n";
    return text.substr(0, text.find(end) + end.size());
}

/// Those that follow the line's first word, each after one space.
std::array<std::uint32_t, 3> numbers_in(std::string_view line) {
    std::array<std::uint32_t, 3> numbers{};
    for (std::uint32_t& number : numbers) {
        const std::size_t space = line.find(' ');
        if (space == nowhere) break;
        line.remove_prefix(space + 1);
        std::from_chars(line.data(), line.data() + line.size(), number);
    }
    return numbers;
}

std::uint32_t evaluate(std::string_view formula, const std::vector<std::uint32_t>& earlier,
                       const std::vector<Constant>& constants) {
    const auto [first, second, third] = numbers_in(formula);
    if (formula.starts_with("number")) return first;
    if (formula.starts_with("constant")) {
        const auto found = std::ranges::find(constants, first, &Constant::id);
        return found == constants.end() ? 0 : found->value;
    }
    const std::uint32_t left = earlier[first];
    const std::uint32_t right = earlier[second];
    switch (formula.front()) {
        case '+': return left + right;
        case '-': return left - right;
        case '*': return left * right;
        case '/': return right == 0 ? 0 : left / right;
        case '|': return left | right;
        case '=': return left == right;
        case '<': return left < right;
        default: return left != 0 ? right : earlier[third];
    }
}

}  // namespace

std::string replace_all(std::string_view text, std::string_view mark, std::uint32_t number) {
    std::string result;
    for (std::size_t at = text.find(mark); at != nowhere; at = text.find(mark)) {
        result.append(text.substr(0, at)).append(std::to_string(number));
        text.remove_prefix(at + mark.size());
    }
    return result.append(text);
}

std::string repeat_marked_lines(std::string_view text, const Marks& marks) {
    std::string result;
    while (!text.empty()) {
        std::string_view statement = first_line(text);
        if (const std::size_t at = statement.find('$'); at == nowhere) {
            result.append(statement);
        } else {
            const std::string_view name = statement.substr(at + 1, statement.find('$', at + 1) - at - 1);
            statement = first_statement(text);
            for (const std::uint32_t number : marks.at(name))
                result.append(replace_all(statement, text.substr(at, name.size() + 2), number));
        }
        text.remove_prefix(statement.size());
    }
    return result;
}

std::string settle_constants(std::string_view text, const std::vector<Constant>& constants) {
    struct Open {
        std::size_t start;  ///< In the result.
        std::uint32_t times;
    };
    std::string result;
    std::vector<std::uint32_t> values;
    std::vector<Open> open;
    while (!text.empty()) {
        const std::string_view line = first_line(text);
        text.remove_prefix(line.size());
        if (line.starts_with("//= ")) {
            values.push_back(evaluate(line.substr(4), values, constants));
        } else if (line.starts_with("//{")) {
            // A count in a branch that is not taken may be anything.
            const bool is_dropped = !open.empty() && open.back().times == 0;
            open.push_back({result.size(), is_dropped ? 0 : values[numbers_in(line)[0]]});
        } else if (line.starts_with("//}")) {
            const std::string once = result.substr(open.back().start);
            result.resize(open.back().start);
            for (std::uint32_t copy = 0; copy < open.back().times; ++copy) result.append(once);
            open.pop_back();
        } else {
            result.append(line);
        }
    }
    return result;
}

}  // namespace zlane::detail::webgpu
