// zlane-threads-test DEVICE: eight threads share a device that has just been opened, so they race to build
// its pipelines too. It and its copy of the library are built with ThreadSanitizer.
#include <filesystem>
#include <future>

#include "embedding/workload.hpp"
#include "loader/relay.hpp"
#include "support/required.hpp"

using namespace zlane;
using namespace zlane::test;

namespace {

/// Flushed often, so that the decoder's own threads have pieces to pass along.
example::Data stream(const Device& device, Bytes input, const Dictionaries& dictionary) {
    StreamDecoder decoder = must(StreamDecoder::create(device, {.dictionaries = dictionary}));
    example::Data content;
    while (!decoder.done()) {
        Bytes piece{input.data, std::min<std::size_t>(input.size, 20'000)};
        if (piece.size == 0) decoder.finish();
        const std::size_t offered = piece.size;
        decoder.write(piece);
        decoder.flush();
        input = {piece.data, input.size - (offered - piece.size)};
        const Chunk chunk = must(decoder.read());
        std::copy_n(static_cast<const std::uint8_t*>(chunk.data), chunk.size(), std::back_inserter(content));
    }
    return content;
}

/// Loads of short items and of long ones, which are cancelled or lose their loader at different moments.
void interrupt_loads(const Device& device, Bytes frame, const Dictionaries& dictionary,
                     std::uint32_t thread) {
    constexpr std::size_t frames = 6;
    example::Data joined;
    for (std::size_t i = 0; i < frames; ++i)
        std::copy_n(static_cast<const std::uint8_t*>(frame.data), frame.size, std::back_inserter(joined));
    const Load load{.sources = thread % 2 == 0 ? std::vector(frames, Source::host(frame))
                                               : std::vector{Source::host(joined)},
                    .dictionaries = dictionary};
    std::vector<Ticket> tickets;
    {
        Loader loader = must(Loader::create(device, {.memory_budget = 8 << 20}));
        for (int i = 0; i < 4; ++i) tickets.push_back(loader.submit(load));
        tickets[0].wait();
        if (!tickets[1].wait_for(std::chrono::milliseconds(thread))) tickets[1].cancel();
        tickets[1].wait();
        static_cast<void>(tickets[2].wait_for(std::chrono::milliseconds(3 * thread)));
    }
    for (Ticket& ticket : tickets) {
        const auto loaded = ticket.take();
        example::require(loaded ? loaded->content.size() == frames * sizeof(Workload::Image::values)
                                : loaded.status().code() == Code::cancelled,
                         "a load is neither whole nor cancelled");
    }
}

/// Frames that do not wait for the reading, with cancellations, and a loader that is destroyed as it reads.
void stream_assets(const Device& device, Bytes frame, const Dictionaries& dictionary) {
    constexpr std::uint64_t assets = 8, size = sizeof(Workload::Image::values);
    const Buffer memory = must(device.allocate(assets * size));
    AssetLoader loader = must(AssetLoader::create(device, {2 << 20, 4 * size, true, dictionary}));
    const auto submit_all = [&] {
        for (std::uint64_t i = 0; i < assets; ++i)
            must(loader.submit(
                {Source::host(frame), memory.span().subspan(i * size, size), std::int32_t(i % 3)}));
    };
    submit_all();
    for (std::uint64_t id = 1; id <= assets; id += 2) loader.cancel(id);
    while (loader.pending() != 0) {
        Commands commands = must(Commands::create(device));
        const AssetWork work = must(loader.record(commands));
        must(commands.run());
        for (const FinishedAsset& asset : must(loader.finish(work))) {
            example::require(asset.id % 2 == 0 ? asset.size == size : asset.status.code() == Code::cancelled,
                             "an asset is neither whole nor cancelled");
        }
    }
    submit_all();
}

/// The relay runs only where there are many cores, so it is given threads of its own here.
void hash_by_relay() {
    const example::Data content(4 << 20, 1);
    zstd::Checksum plain;
    zstd::Checksum relayed;
    plain.add(dialect::address_of(content.data()), content.size());
    detail::Workers workers(7);
    loading::add_by_relay(workers, relayed, dialect::address_of(content.data()), content.size());
    example::require(relayed.value() == plain.value(), "the relay's checksum is wrong");
}

void work(const Device& device, const Dictionaries& dictionary, std::uint32_t thread) {
    const Buffer memory = must(device.allocate(sizeof(Workload::Image)));
    const Workload workload(memory, dictionary);
    if (thread % 2 == 0) workload.prepare(device);
    const Buffer scratch = must(device.allocate(workload.scratch_bytes(device)));
    Commands commands = must(Commands::create(device));
    workload.record(commands, scratch);

    for (const std::uint32_t seed : {2 * thread, 2 * thread + 1}) {
        const auto image = workload.input(seed);
        must(device.upload(memory, {image.get(), sizeof *image}));
        must(commands.run());
        must(device.download({image.get(), sizeof *image}, memory));
        Workload::check(*image, seed);

        const Bytes frame{image->frame.data(), image->item.input_size};
        const auto content = seed % 2 == 0 ? stream(device, frame, dictionary)
                                           : must(decompress(device, frame, {.dictionaries = dictionary}));
        const auto* values = reinterpret_cast<const std::uint8_t*>(image->values.data());
        example::require(content == example::Data(values, values + sizeof image->values),
                         "the content is wrong");
        if (seed % 2 == 0) interrupt_loads(device, frame, dictionary, thread);
        if (seed % 8 == 1) stream_assets(device, frame, dictionary);
    }
}

}  // namespace

// lavapipe keeps buffer addresses in a table that it guards with a futex of its own, which ThreadSanitizer
// cannot see. So two threads that each make the table grow look like a race.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __tsan_default_suppressions() { return "race:_mesa_hash_table_rehash"; }

int main(int argc, char** argv) try {
    constexpr int skipped = 77;
    example::require(argc == 2, "usage: zlane-threads-test DEVICE");
    if (std::string(argv[1]) == "vulkan" && std::filesystem::exists("/dev/nvidiactl")) {
        std::cerr << "Skipped: ThreadSanitizer crashes with NVIDIA's Vulkan driver\n";
        return skipped;
    }
    const auto device = Device::open(argv[1]);
    if (!device) {
        std::cerr << device.status().message() << '\n';
        return is_required(argv[1]) ? 1 : skipped;
    }
    const Dictionaries dictionary = Workload::dictionary(*device);
    std::array<std::future<void>, 8> threads;
    for (std::uint32_t i = 0; i < threads.size(); ++i)
        threads[i] = std::async(std::launch::async, work, *device, dictionary, i);
    for (auto& thread : threads) thread.get();
    hash_by_relay();
    std::cout << "8 threads agree with the host on " << device->info().name << '\n';
} catch (const std::exception& error) {
    return example::report(error);
}
