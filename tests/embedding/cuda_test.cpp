// zlane inside a program that uses the CUDA runtime.
#include "zlane/cuda.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <future>

#include "backends/shared_library.hpp"
#include "embedding/fixture.hpp"

namespace zlane::test {
namespace {

void must_run(cudaError_t error) { example::require(error == cudaSuccess, cudaGetErrorString(error)); }

/// Memory from the CUDA runtime.
struct Allocated : Span {
    explicit Allocated(std::uint64_t bytes) {
        must_run(cudaMalloc(&pointer, bytes));
        address = reinterpret_cast<Address>(pointer);
        size = bytes;
    }
    Allocated(const Allocated&) = delete;
    ~Allocated() { cudaFree(pointer); }

    void* pointer = nullptr;
};

/// A stream and the workload's memory, in the current context.
struct Program {
    explicit Program(const Device& device, const Dictionaries& dictionary = {})
        : workload(memory, dictionary), scratch(workload.scratch_bytes(device)) {
        must_run(cudaStreamCreate(&stream));
    }
    Program(const Program&) = delete;
    ~Program() { cudaStreamDestroy(stream); }

    /// `enqueue` must put the workload on the stream.
    void run_and_check(std::uint32_t seed, const std::function<void()>& enqueue) const {
        const auto image = workload.input(seed);
        must_run(cudaMemcpyAsync(memory.pointer, image.get(), memory.size, cudaMemcpyDefault, stream));
        enqueue();
        must_run(cudaMemcpyAsync(image.get(), memory.pointer, memory.size, cudaMemcpyDefault, stream));
        must_run(cudaStreamSynchronize(stream));
        Workload::check(*image, seed);
    }

    /// In the strictest mode, where any call that is unsafe in a capture fails it.
    cudaGraph_t capture(const Device& device, const std::function<void(Commands&)>& body) const {
        must_run(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        {
            Commands commands = must(cuda::commands(device, stream));
            body(commands);
        }
        cudaGraph_t graph = nullptr;
        must_run(cudaStreamEndCapture(stream, &graph));
        return graph;
    }

    const Allocated memory{sizeof(Workload::Image)};
    const Workload workload;
    const Allocated scratch;
    cudaStream_t stream = nullptr;
};

std::vector<cudaGraphNodeType> node_types(cudaGraph_t graph) {
    std::size_t count = 0;
    must_run(cudaGraphGetNodes(graph, nullptr, &count));
    std::vector<cudaGraphNode_t> nodes(count);
    if (count > 0) must_run(cudaGraphGetNodes(graph, nodes.data(), &count));
    std::vector<cudaGraphNodeType> types(count);
    for (std::size_t i = 0; i < count; ++i) must_run(cudaGraphNodeGetType(nodes[i], &types[i]));
    return types;
}

class InCuda : public testing::Test {
protected:
    // The runtime keeps the primary context alive from test to test.
    static void SetUpTestSuite() { cudaSetDevice(0); }
    void SetUp() override { need_api("cuda"); }
};

TEST_F(InCuda, EveryOperationIsCapturedAndReplaysOnNewData) {
    const Device device = must(cuda::adopt());
    const Program program(device, Workload::dictionary(device));
    program.workload.prepare(device);
    cudaGraph_t graph = program.capture(
        device, [&](Commands& commands) { program.workload.record(commands, program.scratch); });
    auto types = node_types(graph);
    std::erase(types, cudaGraphNodeTypeKernel);
    EXPECT_THAT(types, testing::ElementsAre(cudaGraphNodeTypeMemcpy));

    cudaGraphExec_t replay = nullptr;
    must_run(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    for (const std::uint32_t seed : {1U, 2U, 3U}) {
        program.run_and_check(seed, [&] { must_run(cudaGraphLaunch(replay, program.stream)); });
    }
    must_run(cudaGraphExecDestroy(replay));
    must_run(cudaGraphDestroy(graph));
}

TEST_F(InCuda, StagesAreTimedOnTheProgramsStream) {
    const Device device = must(cuda::adopt());
    const Program program(device);
    program.workload.prepare(device);
    Commands commands = must(cuda::timed_commands(device, program.stream, Timing::stages));
    program.run_and_check(4, [&] { program.workload.record(commands, program.scratch); });
    expect_stage_times(commands);
}

TEST_F(InCuda, TheCApiAdoptsItToo) {
    zlane_device* device = nullptr;
    ASSERT_EQ(zlane_cuda_adopt(nullptr, &device), ZLANE_OK) << zlane_last_error();
    const Allocated memory(3);
    zlane_commands* commands = nullptr;
    EXPECT_EQ(zlane_cuda_commands(device, nullptr, ZLANE_TIMING_NONE, &commands), ZLANE_OK);
    fill_through_c(device, commands, {memory.address, memory.size, 0, 0});
    zlane_cuda_mark* mark = nullptr;
    EXPECT_EQ(zlane_cuda_mark_create(device, nullptr, &mark), ZLANE_OK);
    EXPECT_EQ(zlane_cuda_mark_wait(mark), ZLANE_OK);
    expect_filled_through_c(device, {memory.address, memory.size, 0, 0});
    zlane_cuda_mark_destroy(mark);
    zlane_device_destroy(device);
}

TEST_F(InCuda, WhatIsNotPreparedLaunchesNothing) {
    const Device device = must(cuda::adopt());
    const Program program(device);
    must(prepare(device, program.workload.sums()));
    cudaGraph_t graph = program.capture(
        device, [&](Commands& commands) { expect_refusals(program.workload, commands, program.scratch); });
    EXPECT_THAT(node_types(graph), testing::IsEmpty());
    must_run(cudaGraphDestroy(graph));
}

TEST_F(InCuda, RecordingDoesNotWaitForTheStream) {
    const Device device = must(Device::open("cuda:0"));
    const Program program(device);
    program.workload.prepare(device);
    struct Gate {
        std::promise<void> recorded;
        bool opened_in_time = false;
    } gate;
    const auto block = [](void* data) {
        Gate& waiting = *static_cast<Gate*>(data);
        waiting.opened_in_time =
            waiting.recorded.get_future().wait_for(std::chrono::seconds(5)) == std::future_status::ready;
    };
    program.run_and_check(4, [&] {
        must_run(cudaLaunchHostFunc(program.stream, block, &gate));
        {
            Commands commands = must(cuda::commands(device, program.stream));
            program.workload.record(commands, program.scratch);
        }
        gate.recorded.set_value();
    });
    EXPECT_TRUE(gate.opened_in_time);
}

TEST_F(InCuda, TheCurrentContextNeedNotBeThePrimaryOne) {
    const auto driver = must(detail::SharedLibrary::open("libcuda.so.1"));
    CUresult (*create)(CUcontext*, unsigned, CUdevice) = nullptr;
    CUresult (*destroy)(CUcontext) = nullptr;
    ASSERT_TRUE(driver.find("cuCtxCreate_v2", create) && driver.find("cuCtxDestroy_v2", destroy));

    std::async(std::launch::async, [&] {
        EXPECT_THAT(cuda::adopt().status().message(), HasSubstr("no CUDA context is current"));
        CUcontext context = nullptr;
        ASSERT_EQ(create(&context, 0, 0), CUDA_SUCCESS);
        {
            const Device device = must(cuda::adopt());
            const Program program(device);
            program.workload.prepare(device);
            Commands commands = must(cuda::commands(device, program.stream));
            program.run_and_check(5, [&] { program.workload.record(commands, program.scratch); });
        }
        EXPECT_EQ(destroy(context), CUDA_SUCCESS);
    }).get();
}

}  // namespace
}  // namespace zlane::test
