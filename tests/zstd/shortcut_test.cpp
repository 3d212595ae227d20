// Items long enough for their walk to take shortcuts, with content that misleads the guesses.
#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/samples.hpp"
#include "zstd/layout.hpp"

namespace zlane::test {
namespace {

constexpr std::uint32_t long_input = dialect::MIN_SHORTCUT_INPUT;
constexpr std::size_t long_output = dialect::MIN_GUESSED_OUTPUT;

/// What raw blocks hold.
enum class Filling { noise, headers, zeros };

struct Sample {
    Data input;
    Data content;
};

class Shortcuts : public DeviceTest {
protected:
    /// Bytes that read as a list of blocks of one byte.
    static Data false_headers(std::size_t size) {
        Data bytes(size);
        for (std::size_t at = 0; at < size; at += 4) bytes[at] = 1 << 3;
        return bytes;
    }

    Data fill(Filling filling, std::size_t size) {
        Data bytes = filling == Filling::headers ? false_headers(size) : Data(size);
        if (filling == Filling::noise) std::ranges::generate(bytes, [&] { return std::uint8_t(random_()); });
        return bytes;
    }

    /// Adds blocks of up to `largest` bytes until the content has `size`.
    void grow(FrameBuilder& frame, Data& content, std::size_t size, std::size_t largest, Filling filling) {
        while (content.size() < size) {
            const Data bytes = fill(filling, 1 + below(random_, largest));
            frame.raw(bytes).rle(7, 2);
            content.insert(content.end(), bytes.begin(), bytes.end());
            content.insert(content.end(), 2, 7);
        }
    }

    Sample frame_of(std::size_t size, std::size_t largest, Filling filling = Filling::noise) {
        FrameBuilder frame;
        Data content;
        grow(frame, content, size, largest, filling);
        return {frame.finish(), content};
    }

    /// Makes the input long enough for shortcuts, with no more content for the simulator to execute.
    static Sample padded(const Sample& sample, std::size_t size) {
        return {sample.input + skippable_frame(Data(size, 0xFF)), sample.content};
    }

    void expect_all(const std::vector<Sample>& samples, std::size_t capacity = long_output) {
        std::vector<Job> jobs;
        jobs.reserve(samples.size());
        for (const Sample& sample : samples) jobs.push_back({sample.input, capacity});
        const auto outcomes = run_batch(device(), jobs, {strategies_of(device()).back()});
        for (std::size_t i = 0; i < jobs.size(); ++i)
            EXPECT_TRUE(decoded_to(outcomes[i], samples[i].content)) << "item " << i;
    }

private:
    Random random_{11};
};

TEST_P(Shortcuts, LeadThroughFramesOfTheFirstAndOfLaterItems) {
    const Sample first = frame_of(300'000, 9'000);
    const Sample second = frame_of(600'000, 100'000);
    const Sample both = padded({first.input + second.input, first.content + second.content}, long_input);
    expect_all({both, frame_of(100, 10), both});
}

TEST_P(Shortcuts, AreLeftByTheFirstWalkOfAnItemThatIsTooShortForGuesses) {
    const Sample one = frame_of(200'000, 3'000);
    Sample many;  // It has more runs of blocks than a route has room for.
    for (std::uint32_t i = 0; i < dialect::ROUTE_SHORTCUTS + 9; ++i) {
        const Sample frame = frame_of(60, 20);
        many = {many.input + frame.input, many.content + frame.content};
    }
    expect_all({frame_of(100, 10), padded(many, long_input), padded(one, long_input)},
               dialect::MIN_SHORTCUT_OUTPUT);
}

TEST_P(Shortcuts, AreNotTakenFromAFalseHeader) {
    // The frame inside a skippable one is a true list, which the walk must still not follow.
    const Sample hidden = frame_of(300'000, 5'000);
    const Sample after = frame_of(100, 10);
    expect_all({padded(frame_of(600'000, 50'000, Filling::headers), long_input),
                padded(frame_of(600'000, 50'000, Filling::zeros), long_input),
                padded({skippable_frame(hidden.input) + after.input, after.content}, long_input)});
}

TEST_P(Shortcuts, LeaveFaultsWhereTheyAre) {
    constexpr std::uint32_t window_log = 12;
    FrameBuilder frame(window_log);
    Data content;
    grow(frame, content, 400'000, 4'000, Filling::noise);
    const std::size_t fault = frame.finish().size();
    frame.raw(Data((1 << window_log) + 1));
    grow(frame, content, 800'000, 4'000, Filling::noise);
    const Data oversized = padded({frame.finish(), {}}, long_input).input;

    const Sample whole = frame_of(600'000, 20'000);
    Data cut = skippable_frame(Data(long_input, 0xFF)) + whole.input;
    cut.erase(cut.end() - 30'000, cut.end());
    const std::vector<Job> jobs{{oversized, long_output}, {cut, long_output}};
    const auto outcomes = run_batch(device(), jobs);
    EXPECT_EQ(outcomes[0].result.status, Code::corrupt);
    EXPECT_EQ(outcomes[0].result.position, fault);
    EXPECT_EQ(outcomes[1].result.status, Code::truncated);
    EXPECT_EQ(outcomes[1].result.position, run_batch(must(Device::open("cpu")), jobs)[1].result.position);
}

TEST_P(Shortcuts, OfAnItemThatIsNotAdmittedDescribeNothing) {
    if (device().info().kind == DeviceKind::cpu) GTEST_SKIP() << "cpu has no limit on blocks";
    const Sample small = frame_of(100, 50);
    const Sample large = padded(frame_of(600'000, 5'000), long_input);
    const std::vector<Job> jobs{{small.input, 1000}, {large.input, long_output}};
    Limits limits = measure_jobs(jobs);
    limits.blocks = 20;
    const auto outcomes = run_batch(device(), jobs, {.limits = limits});
    EXPECT_TRUE(decoded_to(outcomes[0], small.content));
    EXPECT_EQ(outcomes[1].result.status, Code::scratch_too_small);
}

ZLANE_ON_EVERY_DEVICE(Shortcuts);

}  // namespace
}  // namespace zlane::test
