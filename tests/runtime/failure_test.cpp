// Whichever call to a backend fails, the caller gets that error back.
#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "simulator/simulator.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

using detail::Allocation;
using detail::CommandList;
using detail::Kernel;

/// Fails one call, counting from 0.
struct Fault {
    int countdown;
    Code code;

    Status next() { return countdown-- == 0 ? Status(code, "injected") : Status(); }
};

class FailingList final : public CommandList {
public:
    FailingList(std::unique_ptr<CommandList> list, Fault& fault) : list_(std::move(list)), fault_(fault) {}

    Status dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) override {
        ZLANE_TRY(fault_.next());
        return list_->dispatch(kernel, groups, arguments);
    }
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
        return real_.allocate(bytes, memory);
    }
    Status prepare(const Kernel& /*kernel*/) override { return fault_.next(); }
    Result<std::unique_ptr<CommandList>> create_list() override {
        ZLANE_TRY(fault_.next());
        return std::unique_ptr<CommandList>(std::make_unique<FailingList>(*real_.create_list(), fault_));
    }

private:
    Device simulator_ = simulator::open({});
    Backend& real_ = detail::Access::backend(simulator_);
    Fault& fault_;
};

/// Fails each call of `work` in turn. The device must then do the work after all.
void fail_each_call(const std::function<Status(const Device&)>& work) {
    for (int call = 0;; ++call) {
        Fault fault{call, call % 2 == 0 ? Code::out_of_memory : Code::device_lost};
        const Device device = detail::Access::make_device(std::make_shared<FailingBackend>(fault));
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
