#include "zstd/device_batch.hpp"

#include <cstring>

namespace zlane::bench {

DeviceBatch::DeviceBatch(const Device& owner, const Workload& source)
    : device(owner),
      workload(source),
      output(must(device.allocate(workload.output_bytes()))),
      window_(must(device.allocate(std::min<std::uint64_t>(output.size(), 32 << 20), Memory::host))) {
    const Data joined = workload.joined_input();
    input = must(device.upload(joined));
    items = workload.place(input.address(), output.address());
    if (!workload.from_host) return;
    pinned_input = must(device.allocate(joined.size(), Memory::host));
    std::memcpy(pinned_input.data(), joined.data(), joined.size());
}

void DeviceBatch::poison() const {
    std::memset(window_.data(), 0xA7, window_.size());
    Commands commands = must(Commands::create(device));
    for (std::uint64_t at = 0; at < output.size(); at += window_.size()) {
        must(commands.copy(output.span().subspan(at), window_.span().subspan(0, output.size() - at)));
    }
    must(commands.run());
}

void DeviceBatch::verify() const {
    std::uint64_t fetched =
        0;  // Of the output; the window holds the last `left` of them that are not yet compared.
    std::uint64_t left = 0;
    const std::uint8_t* found = nullptr;
    for (std::size_t i = 0; i < workload.items.size(); ++i) {
        const Data& expected = workload.items[i]->content;
        for (std::uint64_t done = 0; done < expected.size();) {
            if (left == 0) {
                const Span piece = output.span().subspan(fetched, window_.size());
                Commands commands = must(Commands::create(device));
                must(commands.copy(window_, piece));
                must(commands.run());
                fetched += left = piece.size;
                found = static_cast<const std::uint8_t*>(window_.data());
            }
            const std::uint64_t size = std::min<std::uint64_t>(left, expected.size() - done);
            if (std::memcmp(found, &expected[done], size) != 0) {
                throw std::runtime_error("wrong bytes in item " + std::to_string(i));
            }
            found += size;
            left -= size;
            done += size;
        }
    }
}

}  // namespace zlane::bench
