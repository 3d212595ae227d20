// Whichever host allocation fails, a call gives the right result or `out_of_memory`. It neither throws nor
// aborts. And with an `Allocator`, little comes from `operator new` however large the job is.
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>

#include "zlane/zlane.hpp"

namespace {

std::atomic<long> allocations_before_failure{-1};
std::atomic<std::uint64_t> bytes_from_new{0};

}  // namespace

// Not inlined, or GCC takes the pairing of `new` with `free` for a mistake.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
    bytes_from_new += bytes;
    void* memory = allocations_before_failure-- == 0 ? nullptr : std::malloc(bytes == 0 ? 1 : bytes);
    if (!memory) throw std::bad_alloc();
    return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

// The `cpu` device's own buffers come from this form.
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment,
                                     const std::nothrow_t& /*tag*/) noexcept {
    bytes_from_new += bytes;
    const auto step = std::size_t(alignment);
    return std::aligned_alloc(step, (bytes / step + 1) * step);
}
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}

namespace zlane {
namespace {

constexpr std::size_t block_bytes = 64 << 10;
constexpr std::size_t blocks = 20;

/// Raw blocks of 'x', with no stated size.
std::string long_frame(std::size_t count = blocks) {
    std::string frame("\x28\xb5\x2f\xfd\0\x58", 6);
    for (std::size_t block = 1; block <= count; ++block)
        frame += std::string{char(block == count), 0, 8} + std::string(block_bytes, 'x');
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

/// Each job has 32 MiB of input and as much content, on a `cpu` device whose allocator uses malloc.
class WithAnAllocator : public testing::Test {
protected:
    static constexpr std::size_t content_bytes = 32 << 20;

    void SetUp() override {
        const auto allocate = [this](std::uint64_t bytes, Memory /*memory*/) -> Result<AllocatedMemory> {
            if (is_full) return Status(Code::out_of_memory, "full");
            void* data = std::malloc(bytes);
            live_bytes += bytes;
            return AllocatedMemory{{reinterpret_cast<Address>(data), bytes}, data};
        };
        const auto free = [this](const AllocatedMemory& allocated, Memory /*memory*/) {
            live_bytes -= allocated.span.size;
            std::free(allocated.data);
        };
        ASSERT_TRUE(device.set_allocator({allocate, free}));
    }

    void TearDown() override {
        device.trim_pool();
        EXPECT_EQ(live_bytes, 0U);
        std::filesystem::remove(path);
    }

    /// `job` returns whether it succeeded. All that it takes from `operator new` counts, even if it is freed.
    static void expect_little_from_new(const std::function<bool()>& job, std::uint64_t most = 512 << 10) {
        const std::uint64_t before = bytes_from_new;
        EXPECT_TRUE(job());
        EXPECT_LT(bytes_from_new - before, most);
    }

    const std::string& file_of(const std::string& bytes) {
        std::ofstream(path, std::ios::binary) << bytes;
        return path;
    }

    /// The same content in frames of one block, with a seek table.
    static std::string seekable() {
        const auto word = [](std::size_t value) {
            return std::string{char(value), char(value >> 8), char(value >> 16), char(value >> 24)};
        };
        constexpr std::size_t count = content_bytes / block_bytes;
        const std::string one = long_frame(1);
        std::string frames, table = word(0x184D2A5E) + word(8 * count + 9);
        for (std::size_t i = 0; i < count; ++i) {
            frames += one;
            table += word(one.size()) + word(block_bytes);
        }
        return frames + table + word(count) + '\0' + word(0x8F92EAB1);
    }

    std::atomic<std::uint64_t> live_bytes{0};
    std::atomic<bool> is_full{false};
    const Device device = *Device::open("cpu", {.threads = 4});
    const std::string frame = long_frame(content_bytes / block_bytes);
    const std::string path = testing::TempDir() + "zlane-allocator-" + std::to_string(getpid());
};

TEST_F(WithAnAllocator, ALoadTakesLittleFromNew) {
    for (const Source& source : {Source::host(frame), Source::file(file_of(frame))}) {
        for (const std::uint64_t budget : {0U, 16U << 20}) {
            expect_little_from_new([&] {
                const auto loaded = Loader::create(device, {budget})->run({.sources = {source}});
                return loaded && loaded->content.size() == content_bytes;
            });
        }
    }
}

TEST_F(WithAnAllocator, ALoadOfManyItemsTakesLittleButItsResults) {
    constexpr std::size_t items = 100'000;
    const std::string tiny("\x28\xb5\x2f\xfd\x20\1\x09\0\0x", 10);
    const Load load{.sources = std::vector(items, Source::host(tiny))};
    constexpr std::size_t each_result = 2 * sizeof(std::uint64_t);  // An offset and a size.
    expect_little_from_new(
        [&] {
            const auto loaded = Loader::create(device)->run(load);
            return loaded && loaded->status() && loaded->sizes.size() == items;
        },
        items * each_result + (512 << 10));
}

TEST_F(WithAnAllocator, AStreamTakesLittleFromNew) {
    expect_little_from_new([&] {
        auto decoder = StreamDecoder::create(device);
        std::uint64_t size = 0;
        for (std::size_t at = 0; !decoder->done();) {
            Bytes some{frame.data() + at, std::min<std::size_t>(frame.size() - at, 100'000)};
            at += some.size;
            decoder->write(some);
            at -= some.size;
            if (at == frame.size()) decoder->finish();
            const auto chunk = decoder->read();
            if (!chunk) return false;
            size += chunk->size();
        }
        return size == content_bytes;
    });
}

TEST_F(WithAnAllocator, AnAssetLoaderAndDictionariesTakeLittleFromNew) {
    const Source source = Source::file(file_of(frame));
    expect_little_from_new([&] {
        const auto dictionaries = Dictionaries::create_one(device, {frame.data() + 9, 4 << 20});
        const auto memory = device.allocate(content_bytes);
        auto loader = AssetLoader::create(device, {.dictionaries = *dictionaries});
        if (!loader->submit({source, *memory})) return false;
        loader->wait_for_reading();
        auto commands = Commands::create(device);
        const auto work = loader->record(*commands, {10});
        if (!work || !commands->run()) return false;
        const auto ended = loader->finish(*work);
        return ended && ended->size() == 1 && ended->front().size == content_bytes;
    });
}

TEST_F(WithAnAllocator, ARangeReaderTakesLittleFromNew) {
    for (const std::string& input : {frame, seekable()}) {
        file_of(input);
        expect_little_from_new([&] {
            auto reader = RangeReader::open(device, *Readable::file(path));
            std::array<char, 4096> piece{};
            for (std::size_t at = 0; at < content_bytes; at += piece.size()) {
                const auto count = reader->read(at, piece);
                if (!count || *count != piece.size() || piece.back() != 'x') return false;
            }
            return reader->has_seek_table() == (input.size() != frame.size());
        });
    }
}

TEST_F(WithAnAllocator, ARangeReaderOutlivesItsRefusal) {
    const std::string input = seekable();
    auto reader = RangeReader::open(device, Readable::host(input));
    std::array<char, 8> piece{};
    is_full = true;
    EXPECT_EQ(code_of(reader->read(0, piece)), Code::out_of_memory);
    is_full = false;
    EXPECT_EQ(code_of(reader->read(0, piece)), Code::ok);
}

}  // namespace
}  // namespace zlane
