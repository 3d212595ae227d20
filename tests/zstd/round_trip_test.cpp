// Whatever libzstd writes comes back.
#include "support/batch.hpp"
#include "support/frames.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

class RoundTrip : public DeviceTest {
protected:
    void add_item(const Data& content, const Data& input) {
        jobs_.push_back({input, content.size() + (jobs_.size() % 2 == 0 ? 0 : 50)});
        contents_.push_back(content);
    }

    void add(const Data& content, const Compression& how = {}) { add_item(content, compress(content, how)); }

    void expect_all() {
        for (const Strategy strategy : strategies_of(device())) {
            const auto outcomes = run_batch(device(), jobs_, {strategy});
            for (std::size_t i = 0; i < jobs_.size(); ++i) {
                EXPECT_TRUE(decoded_to(outcomes[i], contents_[i]))
                    << "item " << i << ", strategy " << int(strategy);
            }
        }
    }

    Random random{2024};

private:
    std::vector<Job> jobs_;
    std::vector<Data> contents_;
};

TEST_P(RoundTrip, EveryLevel) {
    for (int level = -5; level <= 22; ++level) {
        for (std::size_t trial = 0; trial < effort(1, 2); ++trial) {
            Compression how{level, below(random, 2) == 0, below(random, 2) == 0};
            if (below(random, 3) == 0) how.window_log = 10 + static_cast<int>(below(random, 8));
            add(sample_content(random, below(random, effort(30'000, 400'000))), how);
        }
    }
    expect_all();
}

TEST_P(RoundTrip, EverySmallSize) {
    const Data content = sample_content(random, 600);
    for (std::size_t size = 0; size < effort(70, 600); ++size) add({content.data(), content.data() + size});
    expect_all();
}

// A wave hashes 32 bytes a lane at a time, and goes more carefully over the last two such amounts.
TEST_P(RoundTrip, ChecksumsOfSizesAroundWhatAWaveHashesAtOnce) {
    const std::size_t at_once = 32 * std::max<std::size_t>(device().info().wave_size, 1);
    const Data content = sample_content(random, 4 * at_once);
    for (const std::size_t boundary : {2 * at_once, 3 * at_once}) {
        for (std::size_t size = boundary - 1; size < boundary + 7; ++size)
            add({content.data(), content.data() + size});
    }
    expect_all();
}

TEST_P(RoundTrip, SizesAroundSegmentsAndBlocks) {
    const Data content = sample_content(random, (128 << 10) + 1);
    for (const std::size_t boundary : {std::size_t{16 << 10}, effort(20 << 10, 128 << 10)}) {
        for (const std::size_t size : {boundary - 1, boundary, boundary + 1})
            add({content.data(), content.data() + size});
    }
    expect_all();
}

TEST_P(RoundTrip, ManyBlocksThatShareTablesAndOffsets) {
    for (const int level : {1, 19}) {
        for (const std::size_t flush_every : {90U, 1100U}) {
            add(sample_content(random, effort(25'000, 300'000)),
                {.level = level, .flush_every = flush_every});
        }
    }
    expect_all();
}

TEST_P(RoundTrip, SeveralFramesInOneItem) {
    Data content;
    Data input = skippable_frame({});
    for (std::size_t frame = 0; frame < 150; ++frame) {
        const Data part = sample_content(random, frame % 50 == 7 ? 20'000 : below(random, 200));
        content = content + part;
        input =
            input +
            compress(part, {.checksum = frame % 2 == 0, .content_size = frame % 3 == 0, .flush_every = 5000});
        if (frame % 7 == 2) input = input + skippable_frame(part, frame % 16);
    }
    add_item(content, input);
    add_item({}, Data());
    add_item({}, skippable_frame({1, 2, 3}));
    expect_all();
}

TEST_P(RoundTrip, OneLargeFrameAmongManySmall) {
    for (std::size_t i = 0; i < effort(40, 3000); ++i) {
        add(sample_content(random, i == 17 ? effort(200'000, 4'000'000) : below(random, 1000)));
    }
    expect_all();
}

ZLANE_ON_EVERY_DEVICE(RoundTrip);

}  // namespace
}  // namespace zlane::test
