// Commands as plain launches on streams that zlane keeps, for work that runs once: building a graph would
// take longer than a small batch does. Dispatches with no barrier between them overlap here too, on side
// streams.
#include <algorithm>
#include <cstring>
#include <span>

#include "backends/cuda/backend.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::cuda {
namespace {

class OneTimeList final : public CommandList {
public:
    OneTimeList(CudaBackend& backend, std::list<Lanes> lanes)
        : backend_(backend), driver_(backend.driver), lanes_(std::move(lanes)) {}

    ~OneTimeList() override { backend_.spare_lanes.give_back(lanes_); }

    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) override {
        const auto function = backend_.function(kernel);
        ZLANE_TRY(function);
        Command& command = commands_.emplace_back(Command{.function = *function, .groups = groups});
        std::memcpy(command.arguments.data(), arguments.data, arguments.size);
        return {};
    }

    Status barrier() override {
        if (!commands_.empty()) commands_.back().ends_stage = true;
        return {};
    }

    Status copy(Span to, Span from) override {
        ZLANE_TRY(barrier());
        commands_.push_back({.to = to.address, .from = from});
        return barrier();
    }

    Status submit() override {
        ZLANE_TRY(barrier());
        const ContextScope scope(driver_, backend_.context);
        auto first = end_of_uploads();
        Status status = launch_uploads({commands_.begin(), first});
        for (auto last = first; status && last != commands_.end(); ++last) {
            if (last->ends_stage) status = launch_stage({std::exchange(first, last + 1), last + 1});
        }
        if (status) return {};
        // The caller will not wait after a failure, and may free what the earlier launches use.
        driver_.cuStreamSynchronize(backend_.upload_stream);
        for (CUstream stream : lanes_.front().streams) driver_.cuStreamSynchronize(stream);
        return status;
    }

    Status wait() override {
        const ContextScope scope(driver_, backend_.context);
        return driver_.check(driver_.cuStreamSynchronize(lanes_.front().streams[0]), "running on the GPU");
    }

private:
    /// A dispatch, or with no `function` a copy.
    struct Command {
        Function function{};
        std::uint32_t groups = 0;
        alignas(8) std::array<std::byte, max_argument_bytes> arguments{};
        Address to = 0;
        Span from{};
        bool ends_stage = false;

        [[nodiscard]] bool is_dispatch() const { return function.handle != nullptr; }
    };

    /// A list's *uploads* are the copies before its first kernel, if they start with a large one.
    std::vector<Command>::iterator end_of_uploads() {
        constexpr std::uint64_t large = 1 << 20;
        const auto kernel = std::ranges::find_if(commands_, &Command::is_dispatch);
        return kernel != commands_.end() && commands_.front().from.size >= large ? kernel : commands_.begin();
    }

    /// All lists' uploads go on one stream. The bus carries one at a time anyway, but from many streams it
    /// takes them in any order. A load's largest bundle could then arrive last, and be decoded with nothing
    /// to overlap.
    Status launch_uploads(std::span<Command> copies) {
        if (copies.empty()) return {};
        auto& [streams, event] = lanes_.front();
        const std::lock_guard lock(backend_.upload_mutex);
        for (Command& copy : copies) ZLANE_TRY(check(launch(copy, backend_.upload_stream)));
        ZLANE_TRY(check(driver_.cuEventRecord(event, backend_.upload_stream)));
        return check(driver_.cuStreamWaitEvent(streams[0], event, 0));
    }

    /// The side streams branch off the first one, and have joined it again when the stage ends.
    Status launch_stage(std::span<Command> stage) {
        auto& [streams, event] = lanes_.front();
        const std::size_t width = std::min(stage.size(), streams.size());
        if (width > 1) ZLANE_TRY(check(driver_.cuEventRecord(event, streams[0])));
        for (std::size_t i = 1; i < width; ++i)
            ZLANE_TRY(check(driver_.cuStreamWaitEvent(streams[i], event, 0)));
        for (std::size_t i = 0; i < stage.size(); ++i) ZLANE_TRY(check(launch(stage[i], streams[i % width])));
        for (std::size_t i = 1; i < width; ++i) {
            ZLANE_TRY(check(driver_.cuEventRecord(event, streams[i])));
            ZLANE_TRY(check(driver_.cuStreamWaitEvent(streams[0], event, 0)));
        }
        return {};
    }

    CUresult launch(Command& command, CUstream stream) const {
        const Function& function = command.function;
        if (!function.handle)
            return driver_.cuMemcpyAsync(command.to, command.from.address, command.from.size, stream);
        // Lists run side by side, so a kernel that came early and waited would take room from the others.
        return backend_.launch(function, command.groups, command.arguments.data(), stream, Start::in_order);
    }

    Status check(CUresult result) const { return driver_.check(result, "launching on the GPU"); }

    CudaBackend& backend_;
    const Driver& driver_;
    std::list<Lanes> lanes_;
    std::vector<Command> commands_;
};

}  // namespace

Status CudaBackend::create_lanes(Lanes& lanes) {
    const ContextScope scope(driver, context);
    // At the highest priority a load gets the next free multiprocessor, and does not queue behind the
    // kernels of a training step.
    int lowest = 0;
    int highest = 0;
    ZLANE_TRY(driver.check(driver.cuCtxGetStreamPriorityRange(&lowest, &highest), "creating a stream"));
    const auto create = [&](CUstream& stream) {
        return driver.check(driver.cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, highest),
                            "creating a stream");
    };
    for (CUstream& stream : lanes.streams) ZLANE_TRY(create(stream));
    if (const std::lock_guard lock(upload_mutex); !upload_stream) ZLANE_TRY(create(upload_stream));
    return driver.check(driver.cuEventCreate(&lanes.event, CU_EVENT_DISABLE_TIMING), "cuEventCreate");
}

void CudaBackend::destroy_lanes(const Lanes& lanes) const {
    const ContextScope scope(driver, context);
    for (CUstream stream : lanes.streams) {
        if (stream) driver.cuStreamDestroy(stream);
    }
    if (lanes.event) driver.cuEventDestroy(lanes.event);
}

Result<std::unique_ptr<CommandList>> CudaBackend::create_one_time_list() {
    std::list<Lanes> lanes = spare_lanes.take();
    if (lanes.empty()) {
        if (Status created = create_lanes(lanes.emplace_back()); !created) {
            destroy_lanes(lanes.front());
            return created;
        }
    }
    return std::unique_ptr<CommandList>(std::make_unique<OneTimeList>(*this, std::move(lanes)));
}

}  // namespace zlane::detail::cuda
