// Building WebGPU's pipelines: side by side, beside a thread that records, and when a build fails.
#include <gmock/gmock.h>

#include <future>
#include <thread>

#include "embedding/fixture.hpp"
#include "webgpu/program.hpp"

namespace zlane::test {
namespace {

/// A test that passes never waits this long.
constexpr std::chrono::seconds patience(60);

class WebGpuPipelines : public testing::Test {
protected:
    void SetUp() override { need_api("webgpu"); }
    void TearDown() override { WebGpuProgram::before_build = {}; }

    /// Holds the first build until a second has started, and says whether one did.
    static bool builds_overlap_in(const std::function<void()>& work) {
        std::atomic<int> started = 0;
        std::promise<void> second;
        bool overlapped = false;
        WebGpuProgram::before_build = [&](WGPUComputePipelineDescriptor& /*pipeline*/) {
            const int number = ++started;
            if (number == 1) overlapped = second.get_future().wait_for(patience) == std::future_status::ready;
            if (number == 2) second.set_value();
        };
        work();
        WebGpuProgram::before_build = {};
        return overlapped;
    }

    /// Adds up three numbers. Their count is on the device, so it takes two kernels.
    static std::uint32_t sum_on(const Device& device) {
        std::array words{3U, 10U, 20U, 30U, 0U};
        const Buffer buffer = must(device.upload(words));
        must(reduce(device, {.input = buffer.address() + 4,
                             .result = buffer.address() + 16,
                             .count = Count::on_device(buffer.address(), 3)}));
        must(device.download(words, buffer));
        return words.back();
    }
};

TEST_F(WebGpuPipelines, AreBuiltSideBySide) {
    if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "this machine has one core";
    const WebGpuProgram program;
    const Device prepared = program.adopt(), unprepared = program.adopt();
    EXPECT_TRUE(builds_overlap_in([&] { must(prepare(prepared, Reduce{})); }));
    EXPECT_TRUE(builds_overlap_in([&] { EXPECT_EQ(sum_on(unprepared), 60U); }));
}

TEST_F(WebGpuPipelines, AreBuiltOnceForAllThreads) {
    const WebGpuProgram program;
    const Device device = program.adopt();
    const int before = WebGpuProgram::calls.pipelines;
    auto other = std::async(std::launch::async, [&] { return prepare(device, Reduce{}); });
    must(prepare(device, Reduce{}));
    must(other.get());
    EXPECT_EQ(WebGpuProgram::calls.pipelines - before, 2);
}

TEST_F(WebGpuPipelines, RecordingDoesNotWaitForAnotherThreadsBuild) {
    const WebGpuProgram program;
    const Device device = program.adopt();
    const Buffer buffer = must(device.allocate(4));
    const Fill sevens{.target = buffer, .pattern = 7, .length = 4};
    must(prepare(device, sevens));

    std::promise<void> building, recorded;
    bool was_released = false;
    WebGpuProgram::before_build = [&](WGPUComputePipelineDescriptor& /*pipeline*/) {
        building.set_value();
        was_released = recorded.get_future().wait_for(patience) == std::future_status::ready;
    };
    auto worker = std::async(std::launch::async, [&] { return prepare(device, DispatchArguments{}); });
    EXPECT_EQ(building.get_future().wait_for(patience), std::future_status::ready);
    program.submit([&](WGPUCommandEncoder encoder) {
        Commands commands = must(webgpu::commands(device, encoder));
        must(fill(commands, sevens));
    });
    recorded.set_value();
    must(worker.get());
    EXPECT_TRUE(was_released);
    std::array<std::uint32_t, 1> found{};
    must(device.download(found, buffer));
    EXPECT_EQ(found[0], 0x07070707U);
}

TEST_F(WebGpuPipelines, OneThatFailsNamesItsCauseAndIsTriedAgain) {
    const WebGpuProgram program;
    const Device device = program.adopt();
    WebGpuProgram::before_build = [](WGPUComputePipelineDescriptor& pipeline) {
        if (detail::webgpu::string_of(pipeline.label) == "plan_dispatches")
            pipeline.compute.entryPoint = {"absent", WGPU_STRLEN};
    };
    EXPECT_THAT(prepare(device, Reduce{}).message(),
                testing::ContainsRegex("building the pipeline plan_dispatches failed: .*absent"));
    WebGpuProgram::before_build = {};
    EXPECT_EQ(sum_on(device), 60U);
}

}  // namespace
}  // namespace zlane::test
