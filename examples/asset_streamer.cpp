// asset_streamer [--no-verify] MILLISECONDS PASSES FILE...: packs the files as a game would, and streams the
// pack into a buffer of the engine's own VkDevice, with 32 MiB of scratch and so many milliseconds of GPU
// time a frame. After each pass it checks every byte. At the end it prints what the frames took.
#include <algorithm>
#include <deque>
#include <iomanip>

#include "engine.hpp"
#include "packer.hpp"

using namespace example;

struct Frame {
    VkCommandBuffer command_buffer = VK_NULL_HANDLE;
    VkFence fence = VK_NULL_HANDLE;
    std::unique_ptr<zlane::Commands> commands;  ///< They hold the timestamps.
    zlane::AssetWork work;
};

class Streamer {
public:
    Streamer(Engine& engine, const zlane::Device& device, const zlane::AssetLoaderOptions& options,
             zlane::FrameBudget budget)
        : engine_(engine),
          device_(device),
          budget_(budget),
          loader_(must(zlane::AssetLoader::create(device, options))) {}

    /// The game's loop, with two frames in flight.
    void load(const Pack& pack, zlane::Span memory) {
        for (const PackEntry& entry : pack.entries) {
            must(loader_.submit({.source = zlane::Source::file(pack.path, entry.stored),
                                 .destination = memory.subspan(entry.start, entry.size),
                                 .priority = entry.priority,
                                 .shuffle = entry.shuffle}));
        }
        std::deque<Frame> in_flight;
        while (loader_.pending() != 0) {
            loader_.wait_for_reading();  // A game would not: its frames are far longer than these.
            in_flight.push_back(start_frame());
            if (in_flight.size() < 2) continue;
            end_frame(in_flight.front());
            in_flight.pop_front();
        }
        for (const Frame& frame : in_flight) end_frame(frame);
        require(failure_.empty(), failure_);
    }

    std::vector<double> frame_seconds;  ///< Of the frames that had work.

private:
    Frame start_frame() {
        Frame frame;
        frame.command_buffer = engine_.record([&](VkCommandBuffer command_buffer) {
            barrier(command_buffer, zlane_scope, zlane_scope);  // The last frame used the same scratch.
            frame.commands = std::make_unique<zlane::Commands>(
                must(zlane::vulkan::timed_commands(device_, command_buffer, zlane::Timing::total)));
            frame.work = must(loader_.record(*frame.commands, budget_));
            barrier(command_buffer, zlane_scope, host_scope);
        });
        frame.fence = engine_.submit(frame.command_buffer);
        return frame;
    }

    void end_frame(const Frame& frame) {
        engine_.retire(frame.command_buffer, frame.fence);
        const double seconds = must(frame.commands->seconds());
        for (const zlane::FinishedAsset& asset : must(loader_.finish(frame.work, seconds))) {
            if (!asset.status) failure_ = asset.status.message();
        }
        if (frame.work.number != 0) frame_seconds.push_back(seconds);
    }

    Engine& engine_;
    const zlane::Device& device_;
    zlane::FrameBudget budget_;
    zlane::AssetLoader loader_;
    std::string failure_;
};

/// Reads the buffer back, and clears it for the next pass.
void check(Engine& engine, const EngineBuffer& memory, const EngineBuffer& readback, const Pack& pack) {
    engine.submit_and_wait(engine.record([&](VkCommandBuffer command_buffer) {
        const VkBufferCopy all{0, 0, memory.size};
        barrier(command_buffer, zlane_scope, transfer_scope);
        vkCmdCopyBuffer(command_buffer, memory.handle, readback.handle, 1, &all);
        barrier(command_buffer, transfer_scope, transfer_scope);
        vkCmdFillBuffer(command_buffer, memory.handle, 0, VK_WHOLE_SIZE, 0);
        barrier(command_buffer, transfer_scope, zlane_scope);
        barrier(command_buffer, transfer_scope, host_scope);
    }));
    for (const PackEntry& entry : pack.entries) {
        require(
            std::memcmp(readback.mapped + entry.start, pack.content.data() + entry.start, entry.size) == 0,
            "an asset differs from what was packed");
    }
}

void print_times(std::vector<double> seconds, double bytes) {
    std::ranges::sort(seconds);
    double total = 0;
    for (const double each : seconds) total += each;
    const auto percentile = [&](std::size_t percent) {
        return 1e3 * seconds[(seconds.size() * percent + 99) / 100 - 1];
    };
    std::cout << std::setprecision(3) << seconds.size() << " frames. GPU time a frame, in ms: median "
              << percentile(50) << ", 99th percentile " << percentile(99) << ", most " << percentile(100)
              << ". " << bytes / total / 1e9 << " GB/s of GPU time\n";
}

int main(int argc, char** argv) try {
    std::vector<std::string> words(argv + 1, argv + argc);
    const bool verify = std::erase(words, "--no-verify") == 0;
    require(words.size() >= 3, "usage: asset_streamer [--no-verify] MILLISECONDS PASSES FILE...");
    const double milliseconds = std::atof(words[0].c_str());
    const int passes = std::atoi(words[1].c_str());
    require(milliseconds > 0 && passes > 0, "the milliseconds and the passes are numbers above 0");
    const Pack pack({words.begin() + 2, words.end()});
    require(!pack.content.empty(), "the files are empty");

    Engine engine;
    const zlane::Device device = must(zlane::vulkan::adopt(engine.gpu, engine.device, engine.features,
                                                           {.queue_family = engine.queue_family}));
    constexpr VkBufferUsageFlags transfers =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    const EngineBuffer memory = engine.create_buffer(
        pack.content.size(), zlane::vulkan::data_usage | transfers, zlane::Memory::device);
    const EngineBuffer readback = engine.create_buffer(memory.size, transfers, zlane::Memory::host);

    Streamer streamer(engine, device, {.scratch_bytes = 32 << 20, .verify_checksums = verify},
                      {milliseconds / 1e3});
    for (int pass = 0; pass < passes; ++pass) {
        streamer.load(pack, must(zlane::vulkan::span(device, memory.handle, 0, memory.size)));
        check(engine, memory, readback, pack);
    }
    std::cout << pack.entries.size() << " assets, " << pack.content.size() << " bytes from "
              << pack.entries.back().stored.stop << ", on " << device.info().name << '\n';
    print_times(streamer.frame_seconds, double(pack.content.size()) * passes);
} catch (const std::exception& error) {
    return report(error);
}
