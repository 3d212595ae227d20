// Whichever call to a backend fails, the caller gets that error back.
#include <gmock/gmock.h>

#include <atomic>

#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "simulator/simulator.hpp"
#include "support/frames.hpp"
#include "support/loads.hpp"
#include "support/samples.hpp"
#include "support/streams.hpp"

namespace zlane::test {
namespace {

using detail::Allocation;
using detail::CommandList;
using detail::Kernel;

/// Fails one call, counting from 0, and every allocation that would pass a limit.
struct Fault {
    std::atomic<int> countdown{-1};
    Code code = Code::ok;
    std::uint64_t memory = UINT64_MAX;
    std::atomic<std::uint64_t> allocated{0};
    std::uint64_t peak = 0;

    Status next() { return countdown-- == 0 ? Status(code, "injected") : Status(); }
};

class CountedAllocation final : public Allocation {
public:
    CountedAllocation(std::unique_ptr<Allocation> real, Fault& fault)
        : real_(std::move(real)), fault_(fault) {
        span = real_->span;
        host = real_->host;
        fault_.peak = std::max(fault_.peak, fault_.allocated += span.size);
    }
    ~CountedAllocation() override { fault_.allocated -= span.size; }

private:
    std::unique_ptr<Allocation> real_;
    Fault& fault_;
};

class FailingList final : public CommandList {
public:
    FailingList(std::unique_ptr<CommandList> list, Fault& fault) : list_(std::move(list)), fault_(fault) {}

    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) override {
        ZLANE_TRY(fault_.next());
        return list_->dispatch(kernel, groups, arguments);
    }
    Status use(const detail::Use& range) override { return list_->use(range); }
    Status end_operation() override { return list_->end_operation(); }
    Status barrier() override { return fault_.next(); }
    Status copy(Span to, Span from) override {
        ZLANE_TRY(fault_.next());
        return list_->copy(to, from);
    }
    Status timestamp() override { return list_->timestamp(); }
    Status submit() override {
        ZLANE_TRY(fault_.next());
        return list_->submit();
    }
    Status wait() override { return fault_.next(); }
    Result<std::vector<double>> timestamps() override { return list_->timestamps(); }

private:
    std::unique_ptr<CommandList> list_;
    Fault& fault_;
};

/// The simulator, made to stage its transfers as a GPU does.
class FailingBackend final : public detail::Backend {
public:
    explicit FailingBackend(Fault& fault) : fault_(fault) {
        info = real_.info;
        traits = real_.traits;
        traits.host_addresses = traits.indirect = false;
    }

    Result<std::unique_ptr<Allocation>> allocate(std::uint64_t bytes, Memory memory) override {
        ZLANE_TRY(fault_.next());
        const std::lock_guard lock(mutex_);
        if (fault_.allocated + bytes > fault_.memory) return Status(Code::out_of_memory, "injected");
        return std::unique_ptr<Allocation>(
            std::make_unique<CountedAllocation>(*real_.allocate(bytes, memory), fault_));
    }
    Status prepare(const Kernel& /*kernel*/) override { return fault_.next(); }
    Result<std::unique_ptr<CommandList>> create_list() override {
        ZLANE_TRY(fault_.next());
        return std::unique_ptr<CommandList>(std::make_unique<FailingList>(*real_.create_list(), fault_));
    }

private:
    Device simulator_ = simulator::open({});
    Backend& real_ = detail::Access::backend(simulator_);
    std::mutex mutex_;
    Fault& fault_;
};

Device failing_device(Fault& fault) {
    return detail::Access::make_device(std::make_shared<FailingBackend>(fault));
}

/// Fails each call of `work` in turn. The device must then do the work after all.
void fail_each_call(const std::function<Status(const Device&)>& work, bool with_out_of_memory = true) {
    for (int call = 0;; ++call) {
        Fault fault{call, with_out_of_memory && call % 2 == 0 ? Code::out_of_memory : Code::device_lost};
        const Device device = failing_device(fault);
        const Status status = work(device);
        if (fault.countdown >= 0) {
            EXPECT_GT(call, 10);
            return must(status);
        }
        ASSERT_EQ(status.code(), fault.code) << "call " << call << ": " << status.message();
        if (call % 8 == 0) must(work(device));
    }
}

TEST(Failures, ComeBackFromDecompress) {
    Random random(1);
    const Data content = sample_content(random, 500);
    const Data frame = compress(content);
    fail_each_call([&](const Device& device) {
        ZLANE_TRY(prepare_decode(device));
        const auto decoded = decompress(device, frame);
        EXPECT_TRUE(!decoded || *decoded == content);
        return decoded.status();
    });
}

TEST(Failures, ComeBackFromAStreamWithADictionary) {
    Random random(1);
    const Data model = sample_content(random, 200);
    const Data content = resembling(random, model, 200);
    const Data frame = compress(content, {.flush_every = 100, .dictionary = model});
    const auto work = [&](const Device& device) {
        const auto dictionaries = Dictionaries::create_one(device, model);
        ZLANE_TRY(dictionaries);
        const Streamed streamed = run_stream(
            device, frame, {.flush_every = frame.size() - 1, .options = {.dictionaries = *dictionaries}});
        EXPECT_TRUE(std::equal(streamed.content.begin(), streamed.content.end(), content.begin()));
        EXPECT_TRUE(!streamed.status || streamed.content == content);
        return streamed.status;
    };
    fail_each_call(work, false);  // A stream gets over some failed allocations.
}

/// Streams 3 MiB, in frames of so many blocks.
Status stream_runs(Fault& fault, std::uint64_t budget, std::size_t frame_blocks = 1,
                   std::uint32_t window_log = 17) {
    Data input;
    Data content;
    while (content.size() < 3 << 20) {
        FrameBuilder frame(window_log);
        for (std::size_t block = 0; block < frame_blocks; ++block) {
            const auto byte = static_cast<std::uint8_t>(content.size() >> 17);
            frame.rle(byte, 128 << 10);
            content.resize(content.size() + (128 << 10), byte);
        }
        input = std::move(input) + frame.finish();
    }
    const Streamed streamed =
        run_stream(failing_device(fault), input, {.options = {.memory_budget = budget}});
    EXPECT_TRUE(!streamed.status || streamed.content == content);
    EXPECT_EQ(fault.allocated, 0U);
    return streamed.status;
}

TEST(Failures, AStreamKeepsToItsBudgetAndWindow) {
    for (const std::uint64_t budget : {4U << 20, 12U << 20}) {
        Fault fault;
        must(stream_runs(fault, budget, 24));
        EXPECT_LE(fault.peak, budget + (128 << 10));
        EXPECT_GE(fault.peak, budget / 3);
    }
}

TEST(Failures, AStreamShortOfMemoryTakesSmallerPiecesOrSaysWhatItNeeds) {
    Fault tight{.memory = 5 << 20};
    must(stream_runs(tight, 0));

    Fault hopeless{.memory = 1 << 20};
    const Status status = stream_runs(hopeless, 0);
    EXPECT_EQ(status.code(), Code::out_of_memory);
    ASSERT_THAT(status.message(), testing::StartsWith("the stream needs "));
    Fault enough{.memory = std::stoull(status.message().substr(17))};
    must(stream_runs(enough, 0));

    Fault no_window{.memory = 5 << 20};
    EXPECT_THAT(stream_runs(no_window, 4 << 20, 24, 23).message(),
                testing::HasSubstr("8388608 bytes for a window"));
}

/// Loads items of so many full blocks, from host memory that has to be staged, and into the caller's own.
Status load_runs(Fault& fault, std::uint64_t budget, std::size_t items, std::size_t item_blocks) {
    FrameBuilder builder(17, item_blocks << 17);
    for (std::size_t block = 0; block < item_blocks; ++block) builder.rle(7, 128 << 10);
    const Data input = builder.finish() + skippable_frame(Data(20'000));
    Data content(items * item_blocks << 17);
    const auto loader = Loader::create(failing_device(fault), {budget});
    ZLANE_TRY(loader);
    const auto loaded = loader->run(
        {.sources = std::vector(items, Source::host(input)), .destination = Destination::host(content)});
    ZLANE_TRY(loaded);
    EXPECT_TRUE(content == Data(content.size(), 7));
    return loaded->status();
}

TEST(Failures, ALoadKeepsToItsBudgetForTenTimesTheInput) {
    constexpr std::uint64_t budget = 8 << 20;
    for (const auto& [items, item_blocks] : {std::pair(4U, 1U), {40U, 1U}, {1U, 4U}, {1U, 40U}}) {
        Fault fault;
        must(load_runs(fault, budget, items, item_blocks));
        EXPECT_LE(fault.peak, budget + (128 << 10)) << items << " items of " << item_blocks;
        EXPECT_EQ(fault.allocated, 0U);
    }
}

TEST(Failures, ALoadShortOfMemoryTakesSmallerSteps) {
    for (const auto& [items, item_blocks] : {std::pair(16U, 1U), {1U, 16U}}) {
        Fault tight{.memory = 8 << 20};
        must(load_runs(tight, 0, items, item_blocks));
    }
    Fault hopeless{.memory = 100 << 10};
    EXPECT_EQ(load_runs(hopeless, 0, 16, 1).code(), Code::out_of_memory);
}

TEST(Failures, ComeBackFromThePrimitives) {
    fail_each_call([&](const Device& device) {
        std::vector<std::uint32_t> values{3, 1, 2};
        ZLANE_TRY(sort(device, values));
        ZLANE_TRY(scan(device, values));
        ZLANE_TRY(compact(device, values, Data{0, 0, 1}));
        EXPECT_EQ(values[0], 6U);
        return Status();
    });
}

}  // namespace
}  // namespace zlane::test
