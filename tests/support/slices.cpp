#include "support/slices.hpp"

#include <algorithm>

#include "support/guarded.hpp"

namespace zlane::test {

std::vector<std::uint32_t> even_slices(const Data& input, std::uint32_t blocks) {
    const std::uint64_t all = std::max<std::uint64_t>(measure(input).blocks.value_or(0), 1);
    return std::vector<std::uint32_t>((all + blocks - 1) / blocks, blocks);
}

std::vector<Outcome> run_slices(const Device& device, const std::vector<SlicedJob>& jobs,
                                const DecodeOptions& options, std::optional<std::uint64_t> budget) {
    GuardedRanges data;  // Input, output, state, input, output, state...
    std::uint32_t largest = 1;
    std::size_t turns = 0;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        data.add(jobs[i].job.input, i % 16);
        data.add(jobs[i].job.capacity, (7 * i + 3) % 16);
        data.add(slice_state_bytes);
        largest = std::max(largest, std::ranges::max(jobs[i].slices));
        turns = std::max(turns, jobs[i].slices.size());
    }
    data.upload(device);
    std::vector<Item> items;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        const Span input = data.span(3 * i), output = data.span(3 * i + 1);
        items.push_back({input.address, input.size, output.address, output.size});
    }
    GuardedRanges control;
    const std::size_t table = control.add(items, 8);
    const std::size_t results = control.add(jobs.size() * sizeof(ItemResult), 8);
    const std::size_t scratch =
        control.add(must(slice_scratch_bytes(device, {.blocks = largest, .scratch_budget = budget})));
    control.upload(device);

    Commands commands = must(Commands::create(device));
    const Extents extents{{data.whole()}, {data.whole()}};
    for (std::size_t turn = 0; turn < turns; ++turn) {
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            if (turn >= jobs[i].slices.size()) continue;
            const DecodeSlice slice{control.span(table).address + i * sizeof(Item),
                                    control.span(results).address + i * sizeof(ItemResult),
                                    data.span(3 * i + 2).address,
                                    turn == 0,
                                    jobs[i].slices[turn],
                                    budget,
                                    &extents};
            must(decode_slice(commands, slice, control.span(scratch), options));
        }
    }
    must(commands.run());
    control.download(device);
    data.download(device);

    std::vector<Outcome> outcomes;
    for (const ItemResult& result : control.content<ItemResult>(results)) {
        Data content = data.content(3 * outcomes.size() + 1);
        content.resize(result.status == Code::ok || result.status == Code::unfinished ? result.size : 0);
        outcomes.push_back({result, std::move(content)});
    }
    return outcomes;
}

testing::AssertionResult same_outcome(const Outcome& found, const Outcome& expected) {
    const auto fields = [](const ItemResult& result) {
        return std::tuple(result.status, result.detail, result.size, result.position);
    };
    if (fields(found.result) != fields(expected.result)) {
        return testing::AssertionFailure() << testing::PrintToString(fields(found.result)) << " instead of "
                                           << testing::PrintToString(fields(expected.result));
    }
    return found.content == expected.content ? testing::AssertionSuccess()
                                             : testing::AssertionFailure() << "the content differs";
}

}  // namespace zlane::test
