// cull_and_sort [DEVICE]: keeps the visible ones of a million points and sorts them back to front, in one
// submission. Their number stays on the device, where an indirect draw would read it.
#include <cmath>
#include <random>

#include "common.hpp"

using namespace example;

constexpr std::uint32_t points = 1'000'000;

/// What a renderer's own shader would compute for each point.
struct View {
    std::vector<float> depths;
    Data visible;
};

View look_at_random_points() {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> coordinate(-100, 100);
    View view;
    for (std::uint32_t i = 0; i < points; ++i) {
        const float x = coordinate(random), y = coordinate(random), z = coordinate(random);
        view.depths.push_back(z);
        view.visible.push_back(std::abs(x) < z && std::abs(y) < z);
    }
    return view;
}

std::vector<std::uint32_t> order_on_device(const zlane::Device& device, const View& view) {
    const zlane::Buffer depths = must(device.upload(view.depths));
    const zlane::Buffer visible = must(device.upload(view.visible));
    const zlane::Buffer keys = must(device.allocate(points * sizeof(float)));
    const zlane::Buffer indices = must(device.allocate(points * sizeof(std::uint32_t)));
    const zlane::Buffer kept = must(device.allocate(sizeof(std::uint32_t)));

    const zlane::Compact keep_depths{
        .flags = visible.address(), .items = depths.address(), .output = keys.address(), .count = points};
    const zlane::Compact keep_indices{.flags = visible.address(),
                                      .indices = true,
                                      .output = indices.address(),
                                      .count = points,
                                      .kept = kept.address()};
    const zlane::Sort back_to_front{.key_type = zlane::Type::f32,
                                    .keys = keys.address(),
                                    .sorted_keys = keys.address(),
                                    .count = zlane::Count::on_device(kept.address(), points),
                                    .value_bytes = sizeof(std::uint32_t),
                                    .values = indices.address(),
                                    .sorted_values = indices.address(),
                                    .options = {.descending = true}};

    // The operations run one after another, so they can share their scratch.
    const zlane::Buffer scratch = must(device.allocate(std::max(
        must(zlane::scratch_bytes(device, keep_depths)), must(zlane::scratch_bytes(device, back_to_front)))));
    zlane::Commands commands = must(zlane::Commands::create(device));
    must(zlane::compact(commands, keep_depths, scratch));
    must(zlane::compact(commands, keep_indices, scratch));
    must(zlane::sort(commands, back_to_front, scratch));
    must(commands.run());

    // Only the check reads anything back.
    std::uint32_t count = 0;
    must(device.download({&count, sizeof count}, kept));
    std::vector<std::uint32_t> order(count);
    must(device.download(order, indices));
    return order;
}

std::vector<std::uint32_t> order_on_host(const View& view) {
    std::vector<std::uint32_t> order;
    for (std::uint32_t i = 0; i < points; ++i) {
        if (view.visible[i]) order.push_back(i);
    }
    std::stable_sort(order.begin(), order.end(),
                     [&](auto a, auto b) { return view.depths[a] > view.depths[b]; });
    return order;
}

int main(int argc, char** argv) try {
    const zlane::Device device = must(zlane::Device::open(argc > 1 ? argv[1] : "auto"));
    const View view = look_at_random_points();
    const auto order = order_on_device(device, view);
    require(order == order_on_host(view), "the order differs from std::stable_sort's");
    std::cout << order.size() << " of " << points << " points are visible, and in order, on "
              << device.info().name << '\n';
} catch (const std::exception& error) {
    return report(error);
}
