// cull_and_sort [DEVICE]: the frame of a Gaussian-splat renderer, from its cull to its draw, in one
// submission.
//
//     yours:   a visible bit and a key for each of a million splats
//     zlane:   compact -> sort by tile and depth -> each tile's range -> indirect arguments
//     yours:   a dispatch with a group for each tile that has splats, or a draw with a quad for each splat
//
// How many splats and tiles there are stays on the device. So that the example runs on any device, the host
// stands in for the renderer's shaders.
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <random>

#include "common.hpp"

using namespace example;

constexpr std::uint32_t splats = 1'000'000;
constexpr std::uint32_t tiles_across = 128;
constexpr std::uint32_t tiles = tiles_across * tiles_across;
constexpr std::uint32_t depth_bits =
    32;  // A key has its tile above the bits of its depth, which is positive.
constexpr std::uint32_t key_bits = depth_bits + std::bit_width(tiles - 1);

struct Footprint {
    float x, y, radius;

    bool operator==(const Footprint&) const = default;
};

/// What the cull and the keys shader write for each splat.
struct View {
    Data visible = Data(splats / 8);  ///< A bit each.
    std::vector<std::uint64_t> keys = std::vector<std::uint64_t>(splats);
    std::vector<Footprint> footprints = std::vector<Footprint>(splats);
};

View look_at_random_splats() {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> coordinate(-100, 100);
    const auto tile_of = [](float on_screen) {
        return std::min(std::uint64_t((on_screen + 1) / 2 * tiles_across), std::uint64_t{tiles_across - 1});
    };
    View view;
    for (std::uint32_t i = 0; i < splats; ++i) {
        const float x = coordinate(random), y = coordinate(random) / 4, z = coordinate(random);
        if (std::abs(x) >= z || std::abs(y) >= z) continue;
        view.visible[i / 8] |= std::uint8_t(1 << i % 8);
        view.keys[i] =
            (tile_of(y / z) * tiles_across + tile_of(x / z)) << depth_bits | std::bit_cast<std::uint32_t>(z);
        view.footprints[i] = {x / z, y / z, 0.1F / z};
    }
    return view;
}

/// The words that only the device writes and reads.
struct Counts {
    std::uint32_t splats;
    std::uint32_t tiles;
    std::array<std::uint32_t, 3> dispatch;
    std::array<std::uint32_t, 4> draw;
};

/// What the renderer's last shader reads.
struct Frame {
    explicit Frame(const zlane::Device& device)
        : footprints(must(device.allocate(splats * sizeof(Footprint)))),
          order(must(device.allocate(splats * sizeof(std::uint32_t)))),
          tile_numbers(must(device.allocate(tiles * sizeof(std::uint64_t)))),
          tile_starts(must(device.allocate(tiles * sizeof(std::uint32_t)))),
          tile_lengths(must(device.allocate(tiles * sizeof(std::uint32_t)))),
          counts(must(device.allocate(sizeof(Counts)))) {}

    zlane::Buffer footprints;  ///< Of the visible splats.
    zlane::Buffer order;       ///< Indices of those, by tile and then front to back.
    zlane::Buffer tile_numbers, tile_starts,
        tile_lengths;  ///< Ranges of `order`, for the tiles that have splats.
    zlane::Buffer counts;
};

void build_frame(const zlane::Device& device, const View& view, const Frame& frame) {
    const zlane::Buffer visible = must(device.upload(view.visible));
    const zlane::Buffer all_keys = must(device.upload(view.keys));
    const zlane::Buffer all_footprints = must(device.upload(view.footprints));
    const zlane::Buffer keys = must(device.allocate(all_keys.size()));
    const zlane::Address counts = frame.counts.address();
    const auto splat_count = zlane::Count::on_device(counts + offsetof(Counts, splats), splats);
    const auto tile_count = zlane::Count::on_device(counts + offsetof(Counts, tiles), tiles);

    const zlane::CompactArray footprints{.items = all_footprints.address(),
                                         .item_bytes = sizeof(Footprint),
                                         .output = frame.footprints.address()};
    const zlane::Compact cull{.flags = visible.address(),
                              .items = all_keys.address(),
                              .item_bytes = sizeof(std::uint64_t),
                              .output = keys.address(),
                              .count = splats,
                              .kept = splat_count.address,
                              .bit_flags = true,
                              .more = &footprints,
                              .more_count = 1};
    const zlane::Sort by_tile_and_depth{.key_type = zlane::Type::u64,
                                        .keys = keys.address(),
                                        .sorted_keys = keys.address(),
                                        .count = splat_count,
                                        .value_bytes = sizeof(std::uint32_t),
                                        .sorted_values = frame.order.address(),
                                        .options = {.end_bit = key_bits},
                                        .indices = true};
    const zlane::Runs tile_ranges{.key_type = zlane::Type::u64,
                                  .keys = keys.address(),
                                  .count = splat_count,
                                  .run_keys = frame.tile_numbers.address(),
                                  .starts = frame.tile_starts.address(),
                                  .lengths = frame.tile_lengths.address(),
                                  .found = tile_count.address,
                                  .options = {.shift = depth_bits}};
    const zlane::DispatchArguments group_per_tile{.output = counts + offsetof(Counts, dispatch),
                                                  .count = tile_count};
    const zlane::DrawArguments quad_per_splat{
        .output = counts + offsetof(Counts, draw), .count = splat_count, .vertices = 4};

    // The operations run one after another, so they can share their scratch.
    const zlane::Buffer scratch = must(device.allocate(std::max(
        {must(zlane::scratch_bytes(device, cull)), must(zlane::scratch_bytes(device, by_tile_and_depth)),
         must(zlane::scratch_bytes(device, tile_ranges))})));
    zlane::Commands commands = must(zlane::Commands::create(device));
    must(zlane::compact(commands, cull, scratch));
    must(zlane::sort(commands, by_tile_and_depth, scratch));
    must(zlane::runs(commands, tile_ranges, scratch));
    must(zlane::write_arguments(commands, group_per_tile));
    must(zlane::write_arguments(commands, quad_per_splat));
    must(commands.run());
}

/// The footprints in each tile that has any, front to back.
using Tiles = std::map<std::uint64_t, std::vector<Footprint>>;

template <class T>
std::vector<T> read_back(const zlane::Device& device, const zlane::Buffer& buffer) {
    std::vector<T> elements(buffer.size() / sizeof(T));
    must(device.download(elements, buffer));
    return elements;
}

/// Walks the frame as the indirect dispatch would. Only this check reads anything back.
Tiles tiles_from_device(const zlane::Device& device, const Frame& frame, const Counts& counts) {
    const auto footprints = read_back<Footprint>(device, frame.footprints);
    const auto order = read_back<std::uint32_t>(device, frame.order);
    const auto numbers = read_back<std::uint64_t>(device, frame.tile_numbers);
    const auto starts = read_back<std::uint32_t>(device, frame.tile_starts);
    const auto lengths = read_back<std::uint32_t>(device, frame.tile_lengths);
    Tiles found;
    for (std::uint32_t group = 0; group < counts.dispatch[0]; ++group) {
        for (std::uint32_t i = 0; i < lengths.at(group); ++i)
            found[numbers[group]].push_back(footprints.at(order.at(starts[group] + i)));
    }
    return found;
}

int main(int argc, char** argv) try {
    const zlane::Device device = must(zlane::Device::open(argc > 1 ? argv[1] : "auto"));
    const View view = look_at_random_splats();
    const Frame frame(device);
    build_frame(device, view, frame);

    std::vector<std::uint32_t> order;
    for (std::uint32_t i = 0; i < splats; ++i) {
        if (view.visible[i / 8] >> i % 8 & 1) order.push_back(i);
    }
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return view.keys[i]; });
    Tiles expected;
    for (const std::uint32_t i : order) expected[view.keys[i] >> depth_bits].push_back(view.footprints[i]);

    const Counts counts = read_back<Counts>(device, frame.counts)[0];
    require(tiles_from_device(device, frame, counts) == expected, "the tiles differ from std::stable_sort's");
    require(counts.draw == std::array{4U, std::uint32_t(order.size()), 0U, 0U}, "the draw is wrong");
    std::cout << order.size() << " of " << splats << " splats are visible, in " << expected.size() << " of "
              << tiles << " tiles and in order, on " << device.info().name << '\n';
} catch (const std::exception& error) {
    return report(error);
}
