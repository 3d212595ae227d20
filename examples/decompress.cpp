// decompress FILE.zst OUTPUT: one call, on the best device. Each frame's checksum and size are verified.
#include <fstream>
#include <iostream>
#include <zlane/zlane.hpp>

int fail(const std::string& message) {
    std::cerr << message << '\n';
    return 1;
}

int main(int argc, char** argv) {
    std::ifstream input(argc == 3 ? argv[1] : "", std::ios::binary);
    if (!input) return fail("usage: decompress FILE.zst OUTPUT, with a file that can be read");
    const std::string compressed(std::istreambuf_iterator<char>(input), {});

    const auto device = zlane::Device::open("auto");
    const auto content = device ? zlane::decompress(*device, compressed) : device.status();
    if (!content) return fail(content.status().message());

    std::ofstream output(argv[2], std::ios::binary);
    output.write(reinterpret_cast<const char*>(content->data()), std::streamsize(content->size()));
    return output.flush() ? 0 : fail("cannot write the output");
}
