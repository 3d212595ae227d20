#include "embedding/workload.hpp"

#include <zstd.h>

#include <numeric>
#include <random>

#define AT(member) (range_.address + offsetof(Image, member))

namespace zlane::test {
namespace {

constexpr std::uint8_t filler = 0xEE;
constexpr std::uint32_t dictionary_seed = 99;

struct Input {
    explicit Input(std::uint32_t seed) {
        std::minstd_rand random(seed + 1);
        for (std::uint32_t i = 0; i < Workload::count; ++i) {
            values.push_back(static_cast<std::uint32_t>(random() % 1000));
            flags.push_back(random() % 3 == 0);
        }
    }

    std::vector<std::uint32_t> values;
    std::vector<std::uint8_t> flags;
};

}  // namespace

Dictionaries Workload::dictionary(const Device& device) {
    return must(Dictionaries::create_one(device, Input(dictionary_seed).values));
}

Count Workload::kept() const { return Count::on_device(AT(kept), count); }
Batch Workload::batch() const { return {AT(item), AT(result), 1}; }
Sort Workload::sorting() const { return {Type::u32, AT(sorted), AT(sorted), kept()}; }
Scan Workload::sums() const { return {Type::u32, AT(sorted), AT(sums), kept()}; }

Compact Workload::compaction() const {
    return {.flags = AT(flags), .items = AT(values), .output = AT(sorted), .count = count, .kept = AT(kept)};
}

Fill Workload::filling() const {
    return {.target = range_.subspan(offsetof(Image, flags), count), .pattern = filler, .length = kept()};
}

void Workload::prepare(const Device& device) const {
    must(prepare_decode(device, options_));
    must(zlane::prepare(device, compaction()));
    must(zlane::prepare(device, sorting()));
    must(zlane::prepare(device, sums()));
    must(zlane::prepare(device, filling()));
}

std::uint64_t Workload::scratch_bytes(const Device& device) const {
    const auto need = [&](const auto& operation) { return must(zlane::scratch_bytes(device, operation)); };
    return std::max({must(decode_scratch_bytes(device, limits)), need(compaction()), need(sorting()),
                     need(sums()), need(filling())});
}

void Workload::record(Commands& commands, Span scratch) const {
    must(decode(commands, batch(), limits, scratch, options_));
    must(compact(commands, compaction(), scratch));
    must(sort(commands, sorting(), scratch));
    must(scan(commands, sums(), scratch));
    must(commands.copy(range_.subspan(offsetof(Image, copied)),
                       range_.subspan(offsetof(Image, sums), sizeof(Values))));
    must(fill(commands, filling(), scratch));
}

std::unique_ptr<Workload::Image> Workload::input(std::uint32_t seed) const {
    const Input input(seed);
    auto image = std::make_unique<Image>();
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> encoder(ZSTD_createCCtx(), ZSTD_freeCCtx);
    const std::size_t size = ZSTD_compress_usingDict(
        encoder.get(), image->frame.data(), sizeof(Values), input.values.data(), sizeof(Values),
        Input(dictionary_seed).values.data(), options_.dictionaries.ids().size() * sizeof(Values), 1);
    image->item = {AT(frame), size, AT(values), sizeof(Values)};
    std::copy(input.flags.begin(), input.flags.end(), image->flags.begin());
    return image;
}

void Workload::check(const Image& image, std::uint32_t seed) {
    const auto expect = [](const auto& expected, const auto& found, const std::string& what) {
        example::require(std::equal(expected.begin(), expected.end(), found.begin()), what + " are wrong");
    };
    Input input(seed);
    must(to_status(image.result));
    expect(input.values, image.values, "the decoded values");

    std::vector<std::uint32_t> kept;
    for (std::uint32_t i = 0; i < count; ++i) {
        if (input.flags[i]) kept.push_back(input.values[i]);
    }
    example::require(image.kept == kept.size(), "the count is wrong");
    std::sort(kept.begin(), kept.end());
    expect(kept, image.sorted, "the sorted values");
    std::partial_sum(kept.begin(), kept.end(), kept.begin());
    expect(kept, image.copied, "the copied sums");
    std::fill_n(input.flags.begin(), kept.size(), filler);
    expect(input.flags, image.flags, "the filled bytes");
}

}  // namespace zlane::test

#undef AT
