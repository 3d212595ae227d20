// Opening devices, buffers, transfers and commands.
#include <gmock/gmock.h>

#include "support/batch.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

using testing::HasSubstr;

TEST(Open, RefusesNamesThatItDoesNotKnow) {
    for (const char* id :
         {"", "gpu", "cuda:", "cuda:x", "vulkan:-1", "vulkan:0 ", "cpu:0", "cuda:99999999999"}) {
        EXPECT_EQ(Device::open(id).status().code(), Code::invalid_argument) << id;
    }
}

TEST(Open, NeverFallsBackFromANamedDevice) {
    for (const char* id : {"cuda:999", "vulkan:999"}) {
        const Status status = Device::open(id).status();
        EXPECT_EQ(status.code(), Code::device_unavailable);
        EXPECT_THAT(status.message(), HasSubstr(id));
    }
}

TEST(Open, AgreesWithTheList) {
    const auto devices = list_devices();
    EXPECT_EQ(devices.back().id, "cpu");
    for (const DeviceInfo& info : devices)
        EXPECT_EQ(static_cast<bool>(Device::open(info.id)), info.problem.empty()) << info.id;
    EXPECT_FALSE(must(Device::open()).info().software);
}

using Runtime = DeviceTest;

TEST_P(Runtime, TransfersOfAnySizeAndOffset) {
    Random random(1);
    for (const std::size_t size : {std::size_t{0}, std::size_t{1}, effort(4097, (33 << 20) + 5)}) {
        Data bytes(size);
        for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
        const Buffer buffer = must(device().allocate(size + 3));
        must(device().upload(buffer.span().subspan(3), bytes));
        Data back(size);
        must(device().download(back, buffer.span().subspan(3)));
        EXPECT_TRUE(back == bytes) << size;
    }
}

// Vulkan has a kernel for those that are large and aligned.
TEST_P(Runtime, LargeCopiesKeepToTheirRanges) {
    Random random(2);
    constexpr std::size_t large = 1 << 20;
    Data bytes(large + 64);
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
    const Buffer from = must(device().upload(bytes));
    using Case = std::tuple<std::size_t, std::size_t, std::size_t>;
    for (const auto& [source, target, size] :
         {Case{0, 16, large}, Case{32, 16, large + 21}, Case{3, 16, large}, Case{16, 5, large}}) {
        Data expected(bytes.size(), 0xA7);
        const Buffer to = must(device().upload(expected));
        Commands commands = must(Commands::create(device()));
        must(commands.copy(to.span().subspan(target), from.span().subspan(source, size)));
        must(commands.run());
        std::copy_n(&bytes[source], size, &expected[target]);
        Data found(bytes.size());
        must(device().download(found, to));
        EXPECT_TRUE(found == expected) << size << " bytes from " << source << " to " << target;
    }
}

TEST_P(Runtime, TransfersThatDoNotFitAreRefused) {
    const Buffer buffer = must(device().allocate(4));
    Data five(5);
    EXPECT_EQ(device().upload(buffer, five).code(), Code::invalid_argument);
    EXPECT_EQ(device().download(five, buffer).code(), Code::invalid_argument);
    EXPECT_EQ(must(Commands::create(device())).copy(buffer.span().subspan(1), buffer).code(),
              Code::invalid_argument);
    EXPECT_EQ(device().allocate(UINT64_MAX).status().code(), Code::out_of_memory);
}

TEST_P(Runtime, CommandsRunInOrderAndAgain) {
    const Buffer from = must(device().allocate(1, Memory::host));
    const Buffer through = must(device().allocate(1));
    const Buffer to = must(device().allocate(1, Memory::host));
    Commands commands = must(Commands::create(device()));
    must(commands.copy(through, from));
    must(commands.copy(to, through));
    for (const char value : {'a', 'b'}) {
        *static_cast<char*>(from.data()) = value;
        must(commands.run());
        EXPECT_EQ(*static_cast<char*>(to.data()), value);
    }
    EXPECT_THAT(commands.copy(to, from).message(), HasSubstr("were submitted"));
    EXPECT_THAT(commands.seconds().status().message(), HasSubstr("Timing::none"));
}

TEST_P(Runtime, StageTimesAddUpToTheTotal) {
    const Buffer items = must(device().upload(std::vector<Item>(1)));
    const Buffer results = must(device().allocate(sizeof(ItemResult)));
    const Limits limits{1, 100, 100};
    const Buffer scratch = must(device().allocate(must(decode_scratch_bytes(device(), limits))));
    Commands commands = must(Commands::create(device(), Timing::stages));
    for (int i = 0; i < 10; ++i)
        must(decode(commands, {items.address(), results.address(), 1}, limits, scratch));
    EXPECT_THAT(commands.stage_times().status().message(), HasSubstr("not been submitted"));
    must(commands.run());

    double sum = 0;
    const auto stages = must(commands.stage_times());
    for (const StageTime& stage : stages) sum += stage.seconds;
    EXPECT_EQ(stages.front().name, runs_kernels() ? "index" : "decode");
    EXPECT_LT(stages.size(), 12U) << "stages of one name are joined";
    EXPECT_NEAR(sum, must(commands.seconds()), 1e-9);
}

TEST_P(Runtime, ABufferKeepsItsDeviceOpen) {
    if (simulated()) GTEST_SKIP() << "the simulator has no name to open";
    const Buffer buffer = must(must(Device::open(GetParam())).allocate(4, Memory::host));
    *static_cast<volatile int*>(buffer.data()) = 7;
    EXPECT_EQ(*static_cast<int*>(buffer.data()), 7);
}

TEST_P(Runtime, AVulkanCopyNeedsOnlyBuffers) {
    if (GetParam() != "vulkan") GTEST_SKIP() << "only Vulkan has spans without an address";
    const Data content(3 << 20, 7);
    const Buffer from = must(device().upload(content));
    const Buffer to = must(device().allocate(content.size()));
    Span unaddressed = from;
    unaddressed.address = 0;
    Commands commands = must(Commands::create(device()));
    must(commands.copy(to, unaddressed));
    must(commands.run());
    Data found(content.size());
    must(device().download(found, to));
    EXPECT_TRUE(found == content);
}

ZLANE_ON_EVERY_DEVICE(Runtime);

}  // namespace
}  // namespace zlane::test
