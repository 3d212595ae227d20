// libFuzzer target: the headers of Blosc chunks and of the bitshuffle filter's. Whatever the parsers accept
// must lie within the chunk and add up to the content, and is then decoded into memory of just that size.
#include <cstdlib>

#include "arrays/recipe.hpp"

namespace {

using namespace zlane;

void require(bool holds) {
    if (!holds) std::abort();
}

void try_format(const ChunkFormat& format, arrays::StoredBytes stored) {
    constexpr std::uint64_t max_content = 100'000;
    if (format.content_bytes > max_content || !check(format)) return;
    const auto recipe = arrays::read_recipe(format, stored, 0);
    if (!recipe) return require(recipe.status().code() < Code::invalid_argument);

    std::uint64_t input = 0;
    std::uint64_t content = 0;
    for (const arrays::Part& part : recipe->parts) {
        require(std::uint64_t{part.start} + part.size <= stored.size());
        require(part.compressed || part.size == part.content_bytes);
        input += part.size;
        content += part.content_bytes;
    }
    require(input <= stored.size() && content == format.content_bytes);

    static const Device cpu = *Device::open("cpu", {.threads = 1});
    std::vector<std::uint8_t> output(content);
    const ChunkItem chunk{stored, reinterpret_cast<Address>(stored.data()),
                          reinterpret_cast<Address>(output.data())};
    const auto batch = ChunkBatch::create(cpu, format, {chunk});
    auto commands = Commands::create(cpu);
    require(batch && commands && batch->record(*commands) && commands->run() && batch->failures());
}

}  // namespace

// The expected size is taken from where each header has it, or hardly any input would get past that check.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const arrays::StoredBytes stored(data, size);
    const std::uint64_t in_blosc = size < 8 ? 1 : arrays::little_endian_word(stored, 4);
    const std::uint64_t in_bitshuffle = size < 8 ? 1 : 256U * data[6] + data[7];
    try_format({{{Filter::Kind::blosc}}, in_blosc}, stored);
    for (const std::uint32_t element_bytes : {1U, 3U, 8U})
        try_format({{{Filter::Kind::bitshuffle_zstd, element_bytes}}, in_bitshuffle}, stored);
    return 0;
}
