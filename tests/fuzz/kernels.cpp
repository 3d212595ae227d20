// libFuzzer target: the kernels on the simulator, against the CPU decoder and libzstd.
#include "fuzz/compare.hpp"
#include "simulator/simulator.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace zlane;
    constexpr std::size_t max_output = 40'000;  // Enough to be chased, and quick to simulate.
    static const Device cpu = *Device::open("cpu");
    const detail::VendorTuning& row = detail::vendor_tunings[size / 6 % detail::vendor_tunings.size()];
    const Device simulated =
        simulator::open({.wave_size = 4U << size % 6, .resident_groups = 2, .tuning = row});

    const fuzz::WithDictionary input({data, size});
    const auto decode_on = [&](const Device& device) {
        const auto dictionaries = Dictionaries::create_one(device, input.dictionary);
        const bool usable = dictionaries && !input.dictionary.empty();
        return fuzz::decode_exactly(device, input.item, max_output, usable ? *dictionaries : Dictionaries());
    };

    const fuzz::Decoded expected = decode_on(cpu);
    const fuzz::Decoded found = decode_on(simulated);
    fuzz::require(found.result.status == expected.result.status, "the status differs from cpu's");
    fuzz::require(found.result.size == expected.result.size, "the size differs from cpu's");
    fuzz::require(found.content == expected.content, "the content differs from cpu's");
    if (Dictionaries::create_one(cpu, input.dictionary))
        fuzz::compare_with_libzstd(input.item, expected, max_output, input.dictionary);
    return 0;
}
