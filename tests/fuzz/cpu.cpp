// libFuzzer target: the CPU decoder against libzstd.
#include "fuzz/compare.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace zlane;
    constexpr std::size_t max_output = 300'000;
    static const Device cpu = *Device::open("cpu", {.threads = 1});
    fuzz::compare_with_libzstd({data, size}, fuzz::decode_exactly(cpu, {data, size}, max_output), max_output);
    return 0;
}
