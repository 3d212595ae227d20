// Whichever host allocation fails, a call gives the right result or `out_of_memory`. It neither throws nor
// aborts.
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>

#include "zlane/zlane.hpp"

namespace {

std::atomic<long> allocations_before_failure{-1};

}  // namespace

// Not inlined, or GCC takes the pairing of `new` with `free` for a mistake.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
    void* memory = allocations_before_failure-- == 0 ? nullptr : std::malloc(bytes == 0 ? 1 : bytes);
    if (!memory) throw std::bad_alloc();
    return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace zlane {
namespace {

constexpr std::size_t block_bytes = 64 << 10;
constexpr std::size_t blocks = 20;

/// Raw blocks of 'x', with no stated size.
std::string long_frame() {
    std::string frame("\x28\xb5\x2f\xfd\0\x58", 6);
    for (std::size_t block = 1; block <= blocks; ++block)
        frame += std::string{char(block == blocks), 0, 8} + std::string(block_bytes, 'x');
    return frame;
}

template <class T>
Code code_of(const Result<T>& result) {
    return result.status().code();
}

/// `call` allocates nothing itself, and returns `corrupt` for a wrong result. Each attempt has a new device,
/// so that starting its threads fails too.
void fail_each_allocation(const std::function<Code(const Device&)>& call) {
    for (long allocation = 0;; ++allocation) {
        allocations_before_failure = allocation;
        Code code = Code::ok;
        {
            const auto device = Device::open("cpu", {.threads = 4});
            code = device ? call(*device) : code_of(device);
        }
        if (allocations_before_failure.exchange(-1) >= 0) {
            EXPECT_GT(allocation, 3);
            EXPECT_EQ(code, Code::ok);
            return;
        }
        ASSERT_TRUE(code == Code::ok || code == Code::out_of_memory) << allocation << ": " << name_of(code);
    }
}

Code expect_size(std::uint64_t size, std::uint64_t frames = 1) {
    return size == frames * blocks * block_bytes ? Code::ok : Code::corrupt;
}

TEST(Allocations, InOneCall) {
    const std::string frame = long_frame();
    fail_each_allocation([&](const Device& device) {
        const auto dictionaries = Dictionaries::create_one(device, {"words", 5});
        if (!dictionaries) return code_of(dictionaries);
        const auto content = decompress(device, frame, {.dictionaries = *dictionaries});
        return content ? expect_size(content->size()) : code_of(content);
    });
    fail_each_allocation([&](const Device& device) {
        const Code code = code_of(decompress_to_buffer(device, {frame.data(), 100}));
        return code == Code::truncated ? list_frames(frame).status.code() : code;
    });
}

TEST(Allocations, InAStream) {
    const std::string frame = long_frame();
    fail_each_allocation([&](const Device& device) {
        auto decoder = StreamDecoder::create(device);
        if (!decoder) return code_of(decoder);
        std::uint64_t size = 0;
        for (Bytes rest = frame; !decoder->done();) {
            decoder->write(rest);
            if (rest.size == 0) decoder->finish();
            const auto chunk = decoder->read();
            if (!chunk) return code_of(chunk);
            size += chunk->size();
        }
        return expect_size(size);
    });
}

TEST(Allocations, InALoadOfFiles) {
    const std::string path = testing::TempDir() + "zlane-allocations-" + std::to_string(getpid());
    std::ofstream(path, std::ios::binary) << long_frame();
    const Load files{.sources = {Source::file(path), Source::file(path + "-missing"), Source::file(path)}};
    for (const std::uint64_t budget : {0U, 8U << 20}) {
        std::vector<Load> loads(2000, files);
        fail_each_allocation([&](const Device& device) {
            auto loader = Loader::create(device, {budget});
            if (!loader) return code_of(loader);
            Load load = std::move(loads.back());
            loads.pop_back();
            const auto loaded = loader->submit(std::move(load)).take();
            if (!loaded) return code_of(loaded);
            const Code first_failure = loaded->status().code();
            return first_failure == Code::unreadable ? expect_size(loaded->content.size(), 2) : first_failure;
        });
    }
    std::filesystem::remove(path);
}

TEST(Allocations, InAnAssetLoader) {
    const std::string frame = long_frame();
    fail_each_allocation([&](const Device& device) {
        const auto memory = device.allocate(blocks * block_bytes);
        auto loader = AssetLoader::create(device, {2 << 20});
        if (!memory || !loader) return memory ? code_of(loader) : code_of(memory);
        if (const auto id = loader->submit({Source::host(frame), *memory}); !id) return code_of(id);
        for (;;) {
            loader->wait_for_reading();
            auto commands = Commands::create(device);
            if (!commands) return code_of(commands);
            const auto work = loader->record(*commands, {1, 12 * block_bytes});
            if (!work) return code_of(work);
            if (const Status ran = commands->run(); !ran) return ran.code();
            const auto ended = loader->finish(*work);
            if (!ended) return code_of(ended);
            if (!ended->empty())
                return ended->front().status ? expect_size(ended->front().size)
                                             : ended->front().status.code();
        }
    });
}

TEST(Allocations, InThePrimitives) {
    fail_each_allocation([&](const Device& device) {
        std::array<std::uint32_t, 3> values{3, 1, 2};
        const std::array<std::uint8_t, 3> flags{0, 0, 1};
        if (const Status sorted = sort(device, values); !sorted) return sorted.code();
        if (const Status summed = scan(device, values); !summed) return summed.code();
        const auto kept = compact(device, 4, values, 1, flags);
        return !kept ? code_of(kept) : values[0] == 6 ? Code::ok : Code::corrupt;
    });
    fail_each_allocation([&](const Device& device) {
        const std::array<std::uint32_t, 3> keys{3, 1, 1};
        if (const auto order = argsort(device, keys, {.row_length = 2}); !order) return code_of(order);
        if (const auto found = runs(device, keys); !found) return code_of(found);
        const auto word = device.allocate(16);
        if (!word) return code_of(word);
        const Status written = write_arguments(device, DrawArguments{word->address()});
        return written ? code_of(reduce(device, keys)) : written.code();
    });
}

TEST(Allocations, InTimedCommands) {
    fail_each_allocation([&](const Device& device) {
        const auto buffer = device.allocate_pooled(64);
        auto commands = Commands::create(device, Timing::stages);
        if (!buffer || !commands) return buffer ? code_of(commands) : code_of(buffer);
        Status status = fill(*commands, {.target = *buffer});
        if (status) status = commands->run();
        return status ? code_of(commands->stage_times()) : status.code();
    });
}

}  // namespace
}  // namespace zlane
