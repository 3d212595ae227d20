// libFuzzer target: the kernels on the simulator, against the CPU decoder and libzstd.
#include "fuzz/compare.hpp"
#include "simulator/simulator.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace zlane;
    constexpr std::size_t max_output = 40'000;  // Enough to be chased, and quick to simulate.
    static const Device cpu = *Device::open("cpu");
    const Device simulated = simulator::open({.wave_size = 4U << size % 6, .resident_groups = 2});

    const fuzz::Decoded expected = fuzz::decode_exactly(cpu, {data, size}, max_output);
    const fuzz::Decoded found = fuzz::decode_exactly(simulated, {data, size}, max_output);
    fuzz::require(found.result.status == expected.result.status, "the status differs from cpu's");
    fuzz::require(found.result.size == expected.result.size, "the size differs from cpu's");
    fuzz::compare_with_libzstd({data, size}, found);
    return 0;
}
