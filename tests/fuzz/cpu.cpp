// libFuzzer target: the CPU decoder against libzstd.
#include "fuzz/compare.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace zlane;
    static const Device cpu = *Device::open("cpu");
    fuzz::compare_with_libzstd({data, size}, fuzz::decode_exactly(cpu, {data, size}, 1 << 20));
    return 0;
}
