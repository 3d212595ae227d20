// libFuzzer target: reading a dictionary and decoding with it, against libzstd.
#include "fuzz/compare.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace zlane;
    constexpr std::size_t max_output = 300'000;
    static const Device cpu = *Device::open("cpu", {.threads = 1});
    const fuzz::WithDictionary input({data, size});
    const auto dictionaries = Dictionaries::create_one(cpu, input.dictionary);
    fuzz::compare_dictionary_verdict(input.dictionary, dictionaries.status());
    if (!dictionaries) return 0;
    const fuzz::Decoded decoded = fuzz::decode_exactly(cpu, input.item, max_output, *dictionaries);
    fuzz::compare_with_libzstd(input.item, decoded, max_output, input.dictionary);
    return 0;
}
