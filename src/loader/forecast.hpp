// How much content a load has still to place, so that memory which grows can do so once.
#pragma once

#include <algorithm>

#include "loader/inputs.hpp"
#include "loader/sizing.hpp"

namespace zlane::loading {

/// Items in memory state their sizes, as a rule. Those that do not, and files, which have not been read yet,
/// are expected to expand as much as their kind has so far.
class Forecast {
public:
    Forecast(const Inputs& inputs, const Load& load) : inputs_(inputs), alignment_(load.alignment) {
        stated_.reserve(inputs.count());
        for (std::size_t item = 0; item < inputs.count(); ++item) {
            const Input& input = inputs[item];
            const bool stated = input.failed || input.survey.exact != 0;
            stated_.push_back(stated);
            if (stated) stated_ahead_ += stated_room(input);
            if (!stated) unknown_ahead_ += input.size;
        }
    }

    /// The items before `end` are no longer ahead.
    void pass_items(std::size_t end) {
        for (; passed_ < end; ++passed_) {
            const Input& input = inputs_[passed_];
            if (stated_[passed_]) {
                stated_ahead_ -= stated_room(input);
            } else {
                unknown_ahead_ -= input.size;
            }
        }
    }

    /// Takes note that `input` bytes have decoded to `content`.
    void observe(std::uint64_t input, std::uint64_t content) {
        seen_input_ += input;
        seen_content_ += content;
    }

    /// With some to spare, as growing again costs more than that does.
    [[nodiscard]] std::uint64_t content_of(std::uint64_t input) const {
        constexpr double usual_ratio = 3;
        const double ratio = seen_input_ == 0 ? usual_ratio : double(seen_content_) / double(seen_input_);
        return std::uint64_t(1.125 * std::min(ratio, double(expected_ratio)) * double(input));
    }

    [[nodiscard]] std::uint64_t ahead() const { return stated_ahead_ + content_of(unknown_ahead_); }

private:
    [[nodiscard]] std::uint64_t stated_room(const Input& input) const {
        return input.survey.exact != 0 ? input.survey.most_output + alignment_ - 1 : 0;
    }

    const Inputs& inputs_;
    const std::uint64_t alignment_;
    std::vector<bool> stated_;
    std::size_t passed_ = 0;
    std::uint64_t stated_ahead_ = 0;
    std::uint64_t unknown_ahead_ = 0;  ///< Of input.
    std::uint64_t seen_input_ = 0;
    std::uint64_t seen_content_ = 0;
};

}  // namespace zlane::loading
