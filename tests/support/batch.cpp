#include "support/batch.hpp"

#include <algorithm>

#include "runtime/access.hpp"
#include "support/guarded.hpp"
#include "zstd/dictionary.hpp"

namespace zlane::test {

Limits measure_jobs(const std::vector<Job>& jobs) {
    Limits limits;
    for (const Job& job : jobs) {
        Limits own = measure(job.input);
        own.largest_output = own.output_bytes = job.capacity;
        limits = limits + own;
    }
    return limits;
}

zstd::Tuning tuning_of(Strategy strategy, const Limits& limits) {
    constexpr std::uint32_t dear = UINT32_MAX;
    const auto stretch = static_cast<std::uint32_t>(5 + limits.output_bytes / 4096 / 16);
    if (strategy == Strategy::by_waves) return {stretch};
    if (strategy == Strategy::by_groups)
        return {.stretch_segments = stretch, .wave_cost = dear, .long_blocks = 3};
    const std::uint32_t cost = strategy == Strategy::chased ? dear : 1;
    return {.stretch_segments = stretch, .wave_cost = cost, .group_cost = cost, .long_blocks = 600};
}

std::vector<Outcome> run_batch(const Device& device, const std::vector<Job>& jobs, const Setup& setup) {
    const Limits limits = setup.limits ? *setup.limits : measure_jobs(jobs);
    const zstd::Capacity capacity = must(zstd::capacity_of(limits));
    const zstd::Tuning tuning = tuning_of(setup.strategy, limits);
    const bool automatic = setup.strategy == Strategy::automatic;

    GuardedRanges data;  // Input, output, input, output...
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        data.add(jobs[i].input, (i + jobs[i].input.size()) % 16);
        data.add(jobs[i].capacity, (7 * i + jobs[i].input.size() / 16) % 16);
    }
    data.upload(device);
    std::vector<Item> items;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        items.push_back(
            {data.span(2 * i).address, jobs[i].input.size(), data.span(2 * i + 1).address, jobs[i].capacity});
    }

    GuardedRanges control;
    const std::size_t item_range = control.add(items, 8);
    const std::size_t result_range = control.add(jobs.size() * sizeof(ItemResult), 8);
    const std::size_t scratch_range = control.add(
        automatic ? must(decode_scratch_bytes(device, limits))
                  : zstd::pipeline_scratch_bytes(detail::Access::backend(device), capacity, tuning));
    control.upload(device);

    Commands commands = must(Commands::create(device));
    const Extents extents{{data.whole()}, {data.whole()}};
    const Batch batch{control.span(item_range).address, control.span(result_range).address, jobs.size(),
                      &extents};
    const Span scratch = control.span(scratch_range);
    detail::Recording& recording = detail::Access::recording(commands);
    const auto presets =
        must(zstd::DictionarySet::presets_on(recording.backend(), setup.options.dictionaries));
    must(automatic ? decode(commands, batch, limits, scratch, setup.options)
                   : zstd::record_pipeline(recording,
                                           {batch,
                                            capacity,
                                            scratch,
                                            setup.options.verify_checksums,
                                            presets,
                                            {zstd::DictionarySet::contents_of(setup.options.dictionaries)}},
                                           tuning));
    must(commands.run());
    control.download(device);
    data.download(device);

    std::vector<Outcome> outcomes;
    for (const ItemResult& result : control.content<ItemResult>(result_range)) {
        const std::size_t i = outcomes.size();
        EXPECT_TRUE(data.content(2 * i) == jobs[i].input) << "the input of item " << i << " changed";
        Data content;
        if (result.status == Code::ok) {
            content = data.content(2 * i + 1);
            const auto end =
                content.begin() + static_cast<std::ptrdiff_t>(std::min(result.size, content.size()));
            EXPECT_EQ(std::count(end, content.end(), GuardedRanges::dirt), content.end() - end)
                << "item " << i << " wrote past its content";
            content.erase(end, content.end());
        }
        outcomes.push_back({result, std::move(content)});
    }
    return outcomes;
}

std::vector<Strategy> strategies_of(const Device& device) {
    if (device.info().kind == DeviceKind::cpu) return {Strategy::automatic};
    return {Strategy::by_waves, Strategy::by_groups, Strategy::chased};
}

testing::AssertionResult decoded_to(const Outcome& outcome, const Data& content) {
    if (outcome.result.status != Code::ok)
        return testing::AssertionFailure() << to_status(outcome.result).message();
    if (outcome.result.size != content.size()) {
        return testing::AssertionFailure() << outcome.result.size << " bytes instead of " << content.size();
    }
    const auto wrong =
        std::mismatch(content.begin(), content.end(), outcome.content.begin(), outcome.content.end()).first;
    if (wrong == content.end()) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "byte " << wrong - content.begin() << " of " << content.size() << " is wrong";
}

}  // namespace zlane::test
