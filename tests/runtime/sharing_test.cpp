// What a device's users share: its threads and its pool.
#include "loader/relay.hpp"
#include "runtime/access.hpp"
#include "support/samples.hpp"
#include "support/streams.hpp"

#if !defined(_WIN32)
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace zlane::test {
namespace {

TEST(Workers, CallEachNumberOnceAndPassOnAnException) {
    for (const unsigned threads : {0U, 3U}) {
        detail::Workers workers(threads);
        std::vector<int> calls(1000);
        workers.for_each(calls.size(), [&](std::uint64_t number) { ++calls[number]; });
        EXPECT_EQ(calls, std::vector(1000, 1));
        EXPECT_THROW(workers.for_each(9,
                                      [](std::uint64_t number) {
                                          if (number == 7) throw std::bad_alloc();
                                      }),
                     std::bad_alloc);
    }
}

#if !defined(_WIN32)
TEST(Workers, TheChildOfAForkCanUseItsParentsCpuDevice) {
    Random random(2);
    const Data content = sample_content(random, 300'000);
    const Data frame = compress(content);
    std::optional<Device> device = must(Device::open("cpu"));
    const auto streams = [&] { return run_stream(*device, frame).content == content; };
    ASSERT_TRUE(streams());
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        const bool right = streams();
        device.reset();
        _exit(right ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}
#endif

TEST(Relay, GivesTheChecksumOfOneThread) {
    Random random(3);
    const Data content = sample_content(random, 3'000'000);
    const Address start = dialect::address_of(content.data());
    zstd::Checksum plain;
    plain.add(start, content.size());

    detail::Workers workers(7);
    for (const std::size_t head : {0U, 1U, 32U, 1'234'567U}) {
        zstd::Checksum relayed;
        loading::add_by_relay(workers, relayed, start, head);
        loading::add_by_relay(workers, relayed, start + head, content.size() - head);
        EXPECT_EQ(relayed.value(), plain.value()) << head;
    }
}

/// Host memory, on a device whose other users' work ends when the test says so.
class BusyBackend final : public detail::Backend {
public:
    BusyBackend() { info = real_.info; }

    Result<std::unique_ptr<detail::Allocation>> allocate(std::uint64_t bytes, Memory memory) override {
        return real_.allocate(bytes, memory);
    }
    Status prepare(const detail::Kernel& kernel) override { return real_.prepare(kernel); }
    Result<std::unique_ptr<detail::CommandList>> create_list() override { return real_.create_list(); }
    Result<std::shared_ptr<detail::Fence>> fence_all_work() override {
        return std::shared_ptr<detail::Fence>(work);
    }

    struct Work final : detail::Fence {
        bool passed() override { return ended; }
        bool ended = false;
    };
    const std::shared_ptr<Work> work = std::make_shared<Work>();

private:
    Device cpu_ = must(Device::open("cpu"));
    Backend& real_ = detail::Access::backend(cpu_);
};

TEST(Pool, PassesOverSharedMemoryUntilTheWorkOnItHasEnded) {
    const auto backend = std::make_shared<BusyBackend>();
    const Device device = detail::Access::make_device(backend);
    Buffer shared = must(device.allocate_pooled(5000));
    const Address address = shared.address();
    shared.mark_shared();
    shared = Buffer();

    const Buffer meanwhile = must(device.allocate_pooled(5000));
    EXPECT_NE(meanwhile.address(), address);
    backend->work->ended = true;
    EXPECT_EQ(must(device.allocate_pooled(4900)).address(), address);
    EXPECT_GE(device.trim_pool(), 5000U);
    EXPECT_EQ(device.trim_pool(), 0U);
}

TEST(Pool, KeepsNoMoreThanItsLimitAndItsBuffersOutliveIt) {
    Buffer survivor;
    {
        const Device device = must(Device::open("cpu"));
        survivor = must(device.allocate_pooled(100));
        std::vector<Buffer> buffers(5);
        for (Buffer& buffer : buffers) buffer = must(device.allocate_pooled(128 << 20));
        buffers.clear();
        EXPECT_EQ(device.trim_pool(), 256U << 20);
    }
    std::fill_n(static_cast<char*>(survivor.data()), survivor.size(), 'x');
}

}  // namespace
}  // namespace zlane::test
