// decompress < FILE.zst > FILE: one call, on the best device. Each frame's checksum and size are verified.
#include <iostream>
#include <iterator>
#include <zlane/zlane.hpp>

int main() {
    const std::string compressed(std::istreambuf_iterator<char>(std::cin), {});
    const auto device = zlane::Device::open("auto");
    const auto content = device ? zlane::decompress(*device, compressed) : device.status();
    if (content) std::copy(content->begin(), content->end(), std::ostreambuf_iterator<char>(std::cout));
    if (!content) std::cerr << content.status().message() << '\n';
    return content ? 0 : 1;
}
