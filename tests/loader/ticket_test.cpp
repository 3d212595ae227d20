// Tickets: polling, waiting and cancelling, and a loader that is destroyed while it works.
#include <future>

#include "support/loads.hpp"
#include "support/samples.hpp"

namespace zlane::test {
namespace {

class Tickets : public DeviceTest {
protected:
    /// A load that starts, and then waits for `open`.
    Load gated() {
        return {.sources = {Source::host(frame)}, .wait_for = [this] {
                    started.set_value();
                    open.get_future().wait();
                    return Status();
                }};
    }

    Random random{16};
    const Data content = sample_content(random, 1000);
    const Data frame = compress(content);
    std::promise<void> started;
    std::promise<void> open;
};

TEST_P(Tickets, SubmittingReturnsAtOnceAndLoadsRunInOrder) {
    Loader loader = must(Loader::create(device()));
    Ticket first = loader.submit(gated());
    Ticket second = loader.submit({.sources = {Source::host(frame), Source::host(frame)}});
    EXPECT_FALSE(first.done());
    EXPECT_FALSE(second.wait_for(std::chrono::milliseconds(5)));
    open.set_value();
    EXPECT_TRUE(second.wait_for(std::chrono::milliseconds::max()));
    EXPECT_TRUE(first.done());
    second.cancel();  // Too late to matter.
    EXPECT_EQ(must(first.take()).content.size(), content.size());
    EXPECT_EQ(must(second.take()).content.size(), 2 * content.size());
    EXPECT_EQ(second.take().status().code(), Code::invalid_argument);
}

TEST_P(Tickets, ACancelledLoadEndsAndTheNextIsUnharmed) {
    Loader loader = must(Loader::create(device()));
    Ticket running = loader.submit(gated());
    Ticket queued = loader.submit({.sources = {Source::host(frame)}});
    Ticket last = loader.submit({.sources = {Source::host(frame)}});
    started.get_future().wait();
    queued.cancel();
    EXPECT_TRUE(queued.done()) << "it does not wait its turn";
    running.cancel();
    open.set_value();
    EXPECT_EQ(running.take().status().code(), Code::cancelled);
    EXPECT_EQ(queued.take().status().code(), Code::cancelled);
    EXPECT_EQ(must(last.take()).content.size(), content.size());
}

TEST_P(Tickets, ALoadOnThisThreadAsksWhetherToStop) {
    const auto dawdle = [] {
        std::this_thread::sleep_for(std::chrono::milliseconds(60));
        return Status();
    };
    const Loader loader = must(Loader::create(device()));
    const Load load{.sources = {Source::host(frame)}, .wait_for = dawdle};
    EXPECT_EQ(loader.run(load, [] { return true; }).status().code(), Code::cancelled);
    EXPECT_TRUE(loader.run(load, [] { return false; }));
}

TEST_P(Tickets, ProgressCountsWhatHasBeenLoadedEvenIfNothingIsKept) {
    Loader loader = must(Loader::create(device()));
    Ticket ticket = loader.submit(
        {.sources = {Source::host(frame), Source::host(frame)}, .destination = Destination::nowhere()});
    const Loaded loaded = must(ticket.take());
    EXPECT_EQ(loaded.sizes, std::vector<std::uint64_t>(2, content.size()));
    EXPECT_EQ(loaded.content.size(), 0U);
    EXPECT_EQ(ticket.progress().input_bytes, 2 * frame.size());
    EXPECT_EQ(ticket.progress().content_bytes, 2 * content.size());
}

TEST_P(Tickets, AFailureToWaitIsTheLoads) {
    Loader loader = must(Loader::create(device()));
    const auto refuse = [] { return Status(Code::device_lost, "gone"); };
    EXPECT_EQ(loader.submit({.wait_for = refuse}).take().status().message(), "gone");
}

TEST_P(Tickets, OutliveALoaderThatIsDestroyedWhileItWorks) {
    const std::size_t items = effort(3, 2000);
    std::vector<Ticket> tickets;
    {
        Loader loader = must(Loader::create(device(), {least_loader_budget(device())}));
        for (int load = 0; load < 4; ++load)
            tickets.push_back(loader.submit({.sources = std::vector(items, Source::host(frame))}));
        tickets[0].wait();
    }
    for (Ticket& ticket : tickets) {
        ASSERT_TRUE(ticket.done());
        const auto loaded = ticket.take();
        EXPECT_TRUE(loaded ? loaded->content.size() == items * content.size()
                           : &ticket != tickets.data() && loaded.status().code() == Code::cancelled);
    }
}

ZLANE_ON_EVERY_DEVICE(Tickets);

}  // namespace
}  // namespace zlane::test
