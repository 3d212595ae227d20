#include "support/loads.hpp"

#include <cstring>
#include <fstream>
#include <random>

#include "support/guarded.hpp"

namespace zlane::test {

SourceMaker::SourceMaker(Device device)
    : device_(std::move(device)),
      folder_(std::filesystem::temp_directory_path() / ("zlane-" + std::to_string(std::random_device()()))) {
    std::filesystem::create_directory(folder_);
}

SourceMaker::~SourceMaker() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path SourceMaker::write_file(const Data& bytes) {
    std::filesystem::path path = folder_ / std::to_string(files_++);
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), std::streamsize(bytes.size()));
    return path;
}

Source SourceMaker::make(From from, const Data& bytes) {
    if (from == From::file) return Source::file(write_file(bytes));
    if (from == From::host) return Source::host(copies_.emplace_back(bytes));
    if (from == From::device) return Source::device(buffers_.emplace_back(must(device_.upload(bytes))));
    const Buffer& pinned = buffers_.emplace_back(must(device_.allocate(bytes.size(), Memory::host)));
    std::ranges::copy(bytes, static_cast<std::uint8_t*>(pinned.data()));
    return Source::host({pinned.data(), bytes.size()});
}

std::ostream& operator<<(std::ostream& stream, const LoadedItem& item) {
    return stream << item.code << ", " << item.content.size() << " bytes at " << item.offset;
}

std::vector<LoadedItem> run_load(const Device& device, Load load, std::size_t items, To to, std::size_t room,
                                 const LoaderOptions& options) {
    const bool each = to == To::each_on_device || to == To::each_on_host;
    const bool on_device = to == To::device || to == To::each_on_device;
    const bool on_host = to == To::host || to == To::each_on_host;
    const Device owner = on_device ? device : must(Device::open("cpu"));
    GuardedRanges ranges;
    const std::size_t places = each ? items : on_device || on_host ? 1 : 0;
    for (std::size_t place = 0; place < places; ++place) ranges.add(room, (3 + 5 * place) % 16);
    ranges.upload(owner);
    for (std::size_t place = 0; place < places; ++place) {
        const Span span = ranges.span(place);
        const Destination destination =
            on_device ? Destination::device(span)
                      : Destination::host({reinterpret_cast<void*>(span.address), room});
        (each ? load.destinations.emplace_back(destination) : load.destination) = destination;
    }
    Data content(7, 7);
    if (to == To::vector) load.destination = Destination::vector(content);
    if (to == To::pooled_on_host) load.destination = Destination::pooled(Memory::host);

    Loader loader = must(Loader::create(device, options));
    const Loaded loaded = must(loader.submit(std::move(load)).take());
    ranges.download(owner);
    if (to == To::pooled || to == To::pooled_on_host) {
        content.resize(loaded.content.size());
        must(device.download(content, loaded.content));
    }
    if (places == 0) {
        EXPECT_EQ(content.size(), loaded.offsets.back());
    }
    if (!each && places != 0) content = ranges.content(0);

    EXPECT_EQ(loaded.sizes.size(), items);
    std::vector<LoadedItem> found(items);
    for (std::size_t item = 0; item < items; ++item) {
        if (each) content = ranges.content(item);
        const std::uint8_t* first = content.data() + loaded.offsets.at(item);
        found[item] = {Code::ok, loaded.offsets[item], Data(first, first + loaded.sizes[item])};
    }
    for (const LoadFailure& failure : loaded.failures) found.at(failure.item).code = failure.cause.code();
    return found;
}

std::uint64_t least_loader_budget(const Device& device) {
    const std::string message = Loader::create(device, {.memory_budget = 1}).status().message();
    return std::stoull(message.substr(message.find("budget of ") + 10));
}

}  // namespace zlane::test
