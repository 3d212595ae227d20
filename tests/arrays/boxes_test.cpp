#include "zlane/boxes.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "support/guarded.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

/// A box in an array of its own: where its first element is, and its strides.
struct Side {
    std::int64_t first = 0;
    std::vector<std::int64_t> strides{};
    std::size_t array_bytes = 0;
};

/// Unless it is `plain`, the axes are stored in any order, and some have steps, run backwards or have gaps.
Side random_side(Random& random, const std::vector<std::size_t>& counts, std::size_t element_bytes,
                 bool plain) {
    std::vector<std::size_t> order(counts.size());
    std::iota(order.rbegin(), order.rend(), 0);
    for (std::size_t i = 1; !plain && i < order.size(); ++i) std::swap(order[i], order[below(random, i + 1)]);
    Side side{0, std::vector<std::int64_t>(counts.size()), element_bytes};
    for (const std::size_t axis : order) {
        const std::size_t step = plain ? 1 : 1 + below(random, 2);
        side.strides[axis] = std::int64_t(side.array_bytes * step);
        if (!plain && counts[axis] != 0 && below(random, 4) == 0) {
            side.first += side.strides[axis] * std::int64_t(counts[axis] - 1);
            side.strides[axis] *= -1;
        }
        side.array_bytes *= counts[axis] * step + 4 * below(random, 2);
    }
    return side;
}

struct BoxCase {
    std::vector<std::size_t> counts;
    Side from;
    Side to;
    Data source;
    bool fills;

    [[nodiscard]] Data expected(const CopyBoxes& copy, const Data& fill) const {
        Data target(to.array_bytes, GuardedRanges::dirt);
        const std::size_t elements =
            std::accumulate(counts.begin(), counts.end(), std::size_t{1}, std::multiplies());
        for (std::size_t element = 0; element < elements; ++element) {
            std::int64_t read = from.first;
            std::int64_t written = to.first;
            for (std::size_t axis = 0, rest = element; axis < counts.size(); rest /= counts[axis++]) {
                read += std::int64_t(rest % counts[axis]) * from.strides[axis];
                written += std::int64_t(rest % counts[axis]) * to.strides[axis];
            }
            std::uint8_t* bytes = &target[std::size_t(written)];
            std::copy_n(fills ? fill.data() : &source[std::size_t(read)], copy.element_bytes, bytes);
            for (std::size_t at = 0; !fills && at < copy.element_bytes; at += copy.swap_bytes)
                std::reverse(bytes + at, bytes + at + copy.swap_bytes);
        }
        return target;
    }
};

class Boxes : public DeviceTest {
protected:
    BoxCase random_box(const CopyBoxes& copy, std::size_t longest) {
        std::vector<std::size_t> counts;
        for (std::size_t axis = 0; axis < copy.dimensions; ++axis)
            counts.push_back(below(random, 30) == 0 ? 0 : 1 + below(random, 5));
        if (!counts.empty() && below(random, 3) != 0) counts.back() = 4 * (1 + below(random, longest / 4));
        BoxCase box{counts,
                    random_side(random, counts, copy.element_bytes, below(random, 3) != 0),
                    random_side(random, counts, copy.element_bytes, below(random, 4) != 0),
                    {},
                    below(random, 4) == 0};
        box.source.resize(box.from.array_bytes);
        std::ranges::generate(box.source, [&] { return std::uint8_t(random()); });
        return box;
    }

    void check(CopyBoxes copy, std::size_t count, std::size_t longest) {
        SCOPED_TRACE(testing::Message()
                     << copy.dimensions << " axes of " << copy.element_bytes << ", " << copy.swap_bytes);
        GuardedRanges memory;
        std::vector<BoxCase> cases;
        const auto misalignment = [&] { return below(random, 3) == 0 ? below(random, 16) : 0; };
        for (std::size_t i = 0; i < count; ++i) {
            memory.add(cases.emplace_back(random_box(copy, longest)).source, misalignment());
            memory.add(cases.back().to.array_bytes, misalignment());
        }
        const bool has_fill = below(random, 3) != 0;
        Data fill(copy.element_bytes);
        if (has_fill) std::iota(fill.begin(), fill.end(), 1);
        const std::size_t fill_range = memory.add(fill, misalignment());
        memory.upload(device());

        std::vector<Box> boxes;
        std::vector<BoxAxis> axes;
        for (std::size_t i = 0; i < count; ++i) {
            const BoxCase& box = cases[i];
            boxes.push_back({box.fills ? 0 : memory.span(2 * i).address + Address(box.from.first),
                             memory.span(2 * i + 1).address + Address(box.to.first)});
            for (std::size_t axis = 0; axis < copy.dimensions; ++axis)
                axes.push_back({box.counts[axis], box.from.strides[axis], box.to.strides[axis]});
        }
        const Buffer box_table = must(device().upload(boxes));
        const Buffer axis_table = must(device().upload(axes));
        copy.boxes = box_table.address();
        copy.axes = axis_table.address();
        copy.count = count;
        copy.fill = has_fill ? memory.span(fill_range).address : 0;
        copy.largest_bytes = below(random, 2) == 0 ? 0 : UINT64_MAX;
        Commands commands = must(Commands::create(device()));
        must(copy_boxes(commands, copy));
        must(commands.run());
        memory.download(device());
        for (std::size_t i = 0; i < count; ++i)
            EXPECT_TRUE(memory.content(2 * i + 1) == cases[i].expected(copy, fill)) << "box " << i;
    }

    Random random{18};
};

TEST_P(Boxes, AnyShapeStrideAndByteOrder) {
    using Sizes = std::pair<std::uint32_t, std::uint32_t>;
    for (const auto& [element, swap] :
         {Sizes{1, 1}, Sizes{2, 2}, Sizes{3, 1}, Sizes{4, 1}, Sizes{4, 4}, Sizes{6, 2}, Sizes{8, 4},
          Sizes{8, 8}, Sizes{16, 8}, Sizes{16, 16}, Sizes{40, 4}}) {
        for (std::uint32_t dimensions = 0; dimensions <= effort(3, 4); ++dimensions)
            check({.dimensions = dimensions, .element_bytes = element, .swap_bytes = swap}, effort(4, 20),
                  16);
    }
}

TEST_P(Boxes, LargeOnesAreSharedOut) {
    for (const std::uint32_t dimensions : {1U, 2U})
        check({.dimensions = dimensions, .element_bytes = 4, .swap_bytes = 2 * dimensions}, 3,
              effort(3'000, 100'000));
}

TEST_P(Boxes, BadArgumentsAreNamed) {
    using testing::HasSubstr;
    Commands commands = must(Commands::create(device()));
    EXPECT_THAT(copy_boxes(commands, {.dimensions = 65}).message(), HasSubstr("65 dimensions"));
    EXPECT_THAT(copy_boxes(commands, {.element_bytes = 6, .swap_bytes = 4}).message(),
                HasSubstr("swap_bytes is 4"));
    EXPECT_THAT(copy_boxes(commands, {.boxes = 8, .count = 1}).message(), HasSubstr("CopyBoxes::axes"));
    EXPECT_TRUE(prepare(device(), CopyBoxes{}));
}

ZLANE_ON_EVERY_DEVICE(Boxes);

}  // namespace
}  // namespace zlane::test
