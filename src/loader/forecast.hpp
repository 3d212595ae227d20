// How much content a load has still to place, so that memory which grows can do so once.
#pragma once

#include <algorithm>

#include "loader/inputs.hpp"
#include "loader/sizing.hpp"

namespace zlane::loading {

/// Items in memory state their sizes, as a rule. Those that do not, and files, which have not been read yet,
/// are expected to expand by the ratio that the load has shown so far.
class Forecast {
public:
    Forecast(const Inputs& inputs, const Load& load)
        : ahead_(inputs.outlook()), items_ahead_(inputs.count()), padding_(load.alignment - 1) {}

    /// Takes items out of what is ahead, once work on them starts. `outlook` is their sum.
    void leave_behind(std::size_t items, const Outlook& outlook) {
        items_ahead_ -= items;
        ahead_.input -= outlook.input;
        ahead_.unknown_input -= outlook.unknown_input;
        ahead_.stated_content -= outlook.stated_content;
    }

    /// Takes note that `input` bytes have decoded to `content`.
    void observe(std::uint64_t input, std::uint64_t content) {
        seen_input_ += input;
        seen_content_ += content;
    }

    /// The content to expect of this much input, with an eighth to spare, since growing twice costs more.
    [[nodiscard]] std::uint64_t content_of(std::uint64_t input) const {
        constexpr double usual_ratio = 3;
        const double ratio = seen_input_ == 0 ? usual_ratio : double(seen_content_) / double(seen_input_);
        return std::uint64_t(1.125 * std::min(ratio, double(expected_ratio)) * double(input));
    }

    [[nodiscard]] std::uint64_t input_ahead() const { return ahead_.input; }

    /// The room that the items ahead are likely to need, with the padding that aligns them.
    [[nodiscard]] std::uint64_t ahead() const {
        return ahead_.stated_content + content_of(ahead_.unknown_input) + items_ahead_ * padding_;
    }

private:
    Outlook ahead_;
    std::uint64_t items_ahead_;
    std::uint64_t padding_;
    std::uint64_t seen_input_ = 0;
    std::uint64_t seen_content_ = 0;
};

}  // namespace zlane::loading
