// Commands as a CUDA graph: one launch submits them all, and dispatches with no barrier between them overlap.
#include <algorithm>

#include "backends/cuda/timestamps.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::cuda {
namespace {

class GraphList final : public CommandList {
public:
    explicit GraphList(CudaBackend& backend) : backend_(backend), driver_(backend.driver) {}

    ~GraphList() override {
        const ContextScope scope(driver_, backend_.context);
        if (executable_) driver_.cuGraphExecDestroy(executable_);
        if (graph_) driver_.cuGraphDestroy(graph_);
        if (stream_) driver_.cuStreamDestroy(stream_);
    }

    Status start() {
        const ContextScope scope(driver_, backend_.context);
        ZLANE_TRY(driver_.check(driver_.cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "cuStreamCreate"));
        return driver_.check(driver_.cuGraphCreate(&graph_, 0), "cuGraphCreate");
    }

    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) override {
        const auto function = backend_.function(kernel);
        ZLANE_TRY(function);
        bool beside = false;  // Nodes with no edge between them overlap anyway.
        std::array<void*, 2> parameters{const_cast<void*>(arguments.data), &beside};
        CUDA_KERNEL_NODE_PARAMS launch{};
        launch.func = function->handle;
        launch.gridDimX = groups;
        launch.blockDimX = function->threads;
        launch.gridDimY = launch.gridDimZ = launch.blockDimY = launch.blockDimZ = 1;
        launch.sharedMemBytes = function->bulk_shared_bytes;
        launch.kernelParams = parameters.data();
        const bool follows_kernel =
            before_barrier_.size() == 1 && std::ranges::count(kernels_, before_barrier_[0]) != 0;
        ZLANE_TRY(function->waits && follows_kernel ? add_early_kernel(launch)
                                                    : add_node(driver_.cuGraphAddKernelNode, &launch));
        kernels_.push_back(after_barrier_.back());
        return {};
    }

    Status barrier() override {
        if (!after_barrier_.empty()) before_barrier_ = std::exchange(after_barrier_, {});
        return {};
    }

    Status copy(Span to, Span from) override {
        constexpr std::uint64_t widest_row = 1 << 30;  // A node is a 3D copy, whose rows stop short of 2 GiB.
        ZLANE_TRY(barrier());
        for (std::uint64_t done = 0; done < from.size; done += widest_row) {
            CUDA_MEMCPY3D row{};
            row.srcMemoryType = row.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
            row.srcDevice = from.address + done;
            row.dstDevice = to.address + done;
            row.WidthInBytes = std::min(widest_row, from.size - done);
            row.Height = row.Depth = 1;
            ZLANE_TRY(add_node(driver_.cuGraphAddMemcpyNode, &row, backend_.context));
        }
        return barrier();
    }

    Status timestamp() override {
        const auto event = timestamps_.add();
        ZLANE_TRY(event);
        ZLANE_TRY(barrier());
        ZLANE_TRY(add_node(driver_.cuGraphAddEventRecordNode, *event));
        return barrier();
    }

    Status submit() override {
        const ContextScope scope(driver_, backend_.context);
        if (!executable_) {
            ZLANE_TRY(driver_.check(driver_.cuGraphInstantiateWithFlags(&executable_, graph_, 0),
                                    "instantiating a graph"));
        }
        return driver_.check(driver_.cuGraphLaunch(executable_, stream_), "launching a graph");
    }

    Status wait() override {
        const ContextScope scope(driver_, backend_.context);
        return driver_.check(driver_.cuStreamSynchronize(stream_), "running on the GPU");
    }

    Result<std::vector<double>> timestamps() override { return timestamps_.seconds(); }

private:
    /// Adds a kernel that may be launched before the one that it follows has ended.
    Status add_early_kernel(const CUDA_KERNEL_NODE_PARAMS& launch) {
        // The numbers are CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC and CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC.
        constexpr EdgeData programmatic{.from_port = 1, .to_port = 0, .type = 1, .reserved = {}};
        const ContextScope scope(driver_, backend_.context);
        CUgraphNode node = nullptr;
        ZLANE_TRY(driver_.check(driver_.cuGraphAddKernelNode(&node, graph_, nullptr, 0, &launch),
                                "adding to a graph"));
        after_barrier_.push_back(node);
        return driver_.check(driver_.add_edges(graph_, before_barrier_.data(), &node, &programmatic, 1),
                             "adding to a graph");
    }

    template <class Add, class... Details>
    Status add_node(Add add, Details... details) {
        const ContextScope scope(driver_, backend_.context);
        CUgraphNode node = nullptr;
        ZLANE_TRY(
            driver_.check(add(&node, graph_, before_barrier_.data(), before_barrier_.size(), details...),
                          "adding to a graph"));
        after_barrier_.push_back(node);
        return {};
    }

    CudaBackend& backend_;
    const Driver& driver_;
    CUstream stream_ = nullptr;
    CUgraph graph_ = nullptr;
    CUgraphExec executable_ = nullptr;
    std::vector<CUgraphNode> before_barrier_;  ///< What each new node depends on.
    std::vector<CUgraphNode> after_barrier_;
    std::vector<CUgraphNode> kernels_;
    Timestamps timestamps_{backend_};
};

}  // namespace

Result<std::unique_ptr<CommandList>> CudaBackend::create_list() {
    auto list = std::make_unique<GraphList>(*this);
    ZLANE_TRY(list->start());
    return std::unique_ptr<CommandList>(std::move(list));
}

}  // namespace zlane::detail::cuda
