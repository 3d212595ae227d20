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
        void* argument = const_cast<void*>(arguments.data);
        CUDA_KERNEL_NODE_PARAMS launch{};
        launch.func = function->handle;
        launch.gridDimX = groups;
        launch.blockDimX = function->threads;
        launch.gridDimY = launch.gridDimZ = launch.blockDimY = launch.blockDimZ = 1;
        launch.sharedMemBytes = function->bulk_shared_bytes;
        launch.kernelParams = &argument;
        const bool early =
            function->starts_early && before_barrier_.size() == 1 && before_barrier_[0].is_kernel;
        ZLANE_TRY(early ? add_early_kernel(launch) : add_node(driver_.cuGraphAddKernelNode, &launch));
        after_barrier_.back().is_kernel = true;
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
    struct Node {
        CUgraphNode handle = nullptr;
        bool is_kernel = false;
    };

    template <class Add, class... Details>
    Status add_node(Add add, Details... details) {
        std::vector<CUgraphNode> earlier(before_barrier_.size());
        std::ranges::transform(before_barrier_, earlier.begin(), &Node::handle);
        const ContextScope scope(driver_, backend_.context);
        CUgraphNode node = nullptr;
        ZLANE_TRY(driver_.check(add(&node, graph_, earlier.data(), earlier.size(), details...),
                                "adding to a graph"));
        after_barrier_.push_back({node});
        return {};
    }

    /// After the one kernel before the barrier, but without waiting for it to end.
    Status add_early_kernel(const CUDA_KERNEL_NODE_PARAMS& launch) {
        constexpr EdgeData programmatic{.from_port = 1, .type = 1};
        const ContextScope scope(driver_, backend_.context);
        CUgraphNode node = nullptr;
        CUresult result = driver_.cuGraphAddKernelNode(&node, graph_, nullptr, 0, &launch);
        if (result == CUDA_SUCCESS)
            result = driver_.add_edges(graph_, &before_barrier_[0].handle, &node, &programmatic, 1);
        ZLANE_TRY(driver_.check(result, "adding to a graph"));
        after_barrier_.push_back({node});
        return {};
    }

    CudaBackend& backend_;
    const Driver& driver_;
    CUstream stream_ = nullptr;
    CUgraph graph_ = nullptr;
    CUgraphExec executable_ = nullptr;
    std::vector<Node> before_barrier_;  ///< What each new node depends on.
    std::vector<Node> after_barrier_;
    Timestamps timestamps_{backend_};
};

}  // namespace

Result<std::unique_ptr<CommandList>> CudaBackend::create_list() {
    auto list = std::make_unique<GraphList>(*this);
    ZLANE_TRY(list->start());
    return std::unique_ptr<CommandList>(std::move(list));
}

}  // namespace zlane::detail::cuda
