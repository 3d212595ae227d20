#include "self_test.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>

#include "devices.hpp"
#include "failure.hpp"
#include "sample_frames.hpp"
#include "text.hpp"

namespace zlane::cli {
namespace {

using Content = std::vector<std::uint8_t>;
using Words = std::vector<std::uint32_t>;

/// Many tiles of each primitive, and a part of one.
constexpr std::size_t test_elements = 300'007;

template <class Element>
void expect_same(const std::vector<Element>& found, const std::vector<Element>& right, const char* element) {
    if (found.size() != right.size())
        throw Failure(format("%zu %ss instead of %zu", found.size(), element, right.size()));
    const auto wrong = std::ranges::mismatch(found, right).in1;
    if (wrong != found.end())
        throw Failure(format("%s %zu is wrong", element, static_cast<std::size_t>(wrong - found.begin())));
}

Words random_words() {
    std::mt19937 random(1);
    Words words(test_elements);
    for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(random());
    return words;
}

/// The checksum that zstd gave it vouches for this.
Content sample_content() { return require(decompress(require(Device::open("cpu")), sample_frame())); }

Loaded load_items(const Device& device, const std::vector<std::string>& items, Content& content) {
    Load load{.destination = Destination::vector(content)};
    for (const std::string& item : items) load.sources.push_back(Source::host(item));
    return require(require(Loader::create(device)).run(load));
}

void expect_copies(const Device& device, const std::vector<std::string>& items, std::size_t copies) {
    const Content sample = sample_content();
    Content found, right;
    require(load_items(device, items, found).status());
    for (std::size_t i = 0; i < copies; ++i) right.insert(right.end(), sample.begin(), sample.end());
    expect_same(found, right, "byte");
}

void check_small_frames(const Device& device) {
    constexpr std::size_t frames = 1000;
    expect_copies(device, {frames, std::string(sample_frame())}, frames);
}

template <std::size_t frames, std::size_t runs>
void check_long_frames(const Device& device) {
    expect_copies(device, {frames, repeating_frame(sample_content().size(), runs)},
                  frames * runs * copies_in_a_run);
}

/// Each byte of the sample is changed in turn. Every device gives the same verdicts.
void check_damage(const Device& device) {
    std::vector<std::string> items(sample_frame().size(), std::string(sample_frame()));
    for (std::size_t i = 0; i < items.size(); ++i) items[i][i] = static_cast<char>(items[i][i] ^ 1 << i % 8);
    const auto verdicts_of = [&](const Device& judge) {
        Content content;
        std::vector<Code> verdicts(items.size(), Code::ok);
        for (const LoadFailure& failure : load_items(judge, items, content).failures)
            verdicts[failure.item] = failure.cause.code();
        return verdicts;
    };
    expect_same(verdicts_of(device), verdicts_of(require(Device::open("cpu"))), "verdict");
}

void check_scan(const Device& device) {
    Words found = random_words(), right = found;
    require(scan(device, found));
    std::partial_sum(right.begin(), right.end(), right.begin());
    expect_same(found, right, "sum");
}

void check_sort(const Device& device) {
    const Words keys = random_words();
    Words sorted = keys, found(keys.size());
    std::iota(found.begin(), found.end(), 0U);
    Words right = found;
    require(sort(device, sorted, found));
    std::ranges::stable_sort(right, {}, [&](std::uint32_t index) { return keys[index]; });
    expect_same(found, right, "value");
    for (std::uint32_t& index : right) index = keys[index];
    expect_same(sorted, right, "key");
}

void check_compact(const Device& device) {
    Words found = random_words(), flags, right;
    for (const std::uint32_t word : found) {
        if (flags.emplace_back(word % 3) != 0) right.push_back(word);
    }
    found.resize(require(compact(device, found, flags)));
    expect_same(found, right, "item");
}

void check_fill(const Device& device) {
    Content found(test_elements), right = found;
    const Buffer buffer = require(device.upload(found));
    require(fill(device, {.target = buffer.span(), .pattern = 7, .start = 3, .length = found.size() - 5}));
    require(device.download(found, buffer.span()));
    std::fill(right.begin() + 3, right.end() - 2, 7);
    expect_same(found, right, "byte");
}

/// `record` must make `right` out of `input`. It returns a buffer that its commands need.
template <class Record>
void expect_rearranged(const Device& device, const Words& input, const Words& right, const Record& record) {
    const Buffer from = require(device.upload(input)), to = require(device.upload(Words(right.size())));
    Commands commands = require(Commands::create(device));
    const Buffer description = record(commands, from.address(), to.address());
    require(commands.run());
    Words found(right.size());
    require(device.download(found, to.span()));
    expect_same(found, right, "word");
}

void check_unshuffle(const Device& device) {
    Words right = random_words();
    right.resize(right.size() / 32 * 32);
    for (const Shuffle shuffle : {Shuffle::bytes, Shuffle::bits}) {
        const std::size_t width = shuffle == Shuffle::bytes ? 8 : 1;
        Words planes(right.size());
        for (std::size_t at = 0; at < 32 * right.size(); at += width) {
            const std::size_t plane = at / width / right.size(), element = at / width % right.size();
            planes[at / 32] |= (right[element] >> plane * width & ((1U << width) - 1)) << at % 32;
        }
        expect_rearranged(device, planes, right, [&](Commands& commands, Address from, Address to) {
            Buffer item = require(device.upload(std::array{ShuffledItem{from, to, 4 * right.size()}}));
            require(unshuffle(commands,
                              {.items = item.address(), .count = 1, .shuffle = shuffle, .element_bytes = 4}));
            return item;
        });
    }
}

void check_boxes(const Device& device) {
    constexpr std::size_t rows = 601, columns = 499;
    const Words matrix = random_words();
    Words transposed(rows * columns);
    for (std::size_t i = 0; i < transposed.size(); ++i) transposed[i] = matrix[i % rows * columns + i / rows];
    const Buffer axes =
        require(device.upload(std::array{BoxAxis{rows, 4 * columns, 4}, BoxAxis{columns, 4, 4 * rows}}));
    expect_rearranged(device, matrix, transposed, [&](Commands& commands, Address from, Address to) {
        Buffer box = require(device.upload(std::array{Box{from, to}}));
        require(copy_boxes(commands, {.boxes = box.address(),
                                      .axes = axes.address(),
                                      .count = 1,
                                      .dimensions = 2,
                                      .element_bytes = 4}));
        return box;
    });
}

struct Check {
    const char* name;
    bool Operations::*needs;
    void (*run)(const Device&);
};

constexpr Check device_checks[]{
    {"fill", &Operations::fill, check_fill},
    {"unshuffle", &Operations::fill, check_unshuffle},
    {"copy boxes", &Operations::fill, check_boxes},
    {"scan", &Operations::scan, check_scan},
    {"compact", &Operations::compact, check_compact},
    {"sort", &Operations::sort, check_sort},
    {"decode small frames", &Operations::decode, check_small_frames},
    {"decode larger frames", &Operations::decode, check_long_frames<50, 4>},
    {"decode one long frame", &Operations::decode, check_long_frames<1, 200>},
    {"refuse damage", &Operations::decode, check_damage},
};

bool run_check(const Check& check, const Device& device) {
    // If the driver hangs or crashes, this is the last thing shown.
    std::printf("  %-22s ", check.name);
    std::fflush(stdout);
    if (!(device.info().operations.*check.needs)) {
        std::printf("skipped: %s\n", device.info().limitation.c_str());
        return true;
    }
    const auto start = std::chrono::steady_clock::now();
    try {
        check.run(device);
    } catch (const Failure& failure) {
        std::printf("FAILED: %s\n", failure.what());
        return false;
    }
    std::printf("ok, %.2f s\n",
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    return true;
}

bool test_device(const Device& device) {
    const DeviceInfo& info = device.info();
    std::printf("\nTesting %s\n", info.id.c_str());
    if (!info.driver.empty()) std::printf("  %-22s %s\n", "driver", info.driver.c_str());
    bool passed = true;
    for (const Check& check : device_checks) {
        // `cpu` gives the verdicts that the others are held to.
        if (check.run != check_damage || info.kind != DeviceKind::cpu) passed &= run_check(check, device);
    }
    return passed;
}

}  // namespace

bool self_test(const Options& options) {
    std::printf("zlane %s, built for %s\n", version(), ZLANE_BUILT_FOR);
    for (const char* name : {"ZLANE_TUNING", "VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_INSTANCE_LAYERS",
                             "CUDA_VISIBLE_DEVICES"}) {
        if (const char* value = std::getenv(name)) std::printf("%s=%s\n", name, printable(value).c_str());
    }
    std::fflush(stdout);
    const std::vector<DeviceInfo> listed = list_devices();
    print_devices(listed);

    std::vector<std::string> ids{options.device};
    if (options.device == "auto") {
        ids.clear();
        for (const DeviceInfo& info : listed) {
            if (info.problem.empty()) ids.push_back(info.id);
        }
    }
    bool passed = !ids.empty();
    for (const std::string& id : ids) {
        const auto device = Device::open(id, {.threads = options.threads});
        if (!device) std::printf("\nFAILED: %s\n", device.status().message().c_str());
        passed &= device && test_device(*device);
    }
    std::printf("\n%s\n",
                passed ? "No check failed." : "A check FAILED. Please put all of this in a bug report.");
    return passed;
}

}  // namespace zlane::cli
