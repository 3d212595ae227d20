// The public face of the loader: a queue of loads, and their tickets. job.hpp follows a load from here on.
#include "zlane/loader.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "loader/job.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace loading {

/// A load and its outcome, which a ticket and its loader share.
struct Submitted {
    explicit Submitted(Load work) : load(std::move(work)) {}

    /// True for one caller only, who must then call `end`: the queue when the load's turn comes, or a
    /// cancellation that comes before that.
    bool claim() { return !claimed.exchange(true); }

    void end(Result<Loaded> result) {
        // The load's dictionaries keep the device open. They are dropped before the caller can wake, or
        // one of the device's own threads could be left to close it.
        load = {};
        const std::lock_guard lock(mutex);
        outcome = std::move(result);
        ended.notify_all();
    }

    void cancel() {
        controls.cancelled = true;
        if (claim()) end(cancellation());
    }

    Load load;
    std::atomic<bool> claimed{false};
    Controls controls;
    std::mutex mutex;
    std::condition_variable ended;
    std::optional<Result<Loaded>> outcome;
};

/// A loader's submitted loads. The first that arrives borrows one of the device's planners, which runs them
/// in order until none is left.
class Queue {
public:
    Queue(Device opened, Budget allowed) : device(std::move(opened)), budget(allowed) {}
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    ~Queue() {
        std::unique_lock lock(mutex_);
        for (const auto& submitted : loads_) submitted->cancel();
        emptied_.wait(lock, [&] { return loads_.empty(); });
    }

    void push(std::shared_ptr<Submitted> submitted) {
        std::unique_lock lock(mutex_);
        loads_.push_back(std::move(submitted));
        if (loads_.size() != 1) return;
        lock.unlock();
        detail::Access::state(device).planners.post([this] { serve(); });
    }

    const Device device;
    const Budget budget;

private:
    void serve() {
        std::unique_lock lock(mutex_);
        for (; !loads_.empty(); loads_.pop_front()) {
            Submitted& next = *loads_.front();
            lock.unlock();
            if (next.claim()) next.end(run_job(device, budget, next.load, next.controls));
            lock.lock();
        }
        emptied_.notify_all();
    }

    std::mutex mutex_;
    std::condition_variable emptied_;
    std::deque<std::shared_ptr<Submitted>> loads_;  ///< The first is the one that is running.
};

}  // namespace loading

Status Loaded::status() const try {
    if (failures.empty()) return {};
    const LoadFailure& first = failures.front();
    const std::u8string path = first.file.u8string();
    std::string name(path.begin(), path.end());
    // A name is the user's text, and must not drive a terminal.
    std::ranges::replace_if(
        name, [](unsigned char byte) { return byte < ' ' || byte == 127; }, '?');
    return {first.cause.code(), "item " + std::to_string(first.item) +
                                    (name.empty() ? "" : " (" + name + ")") + ": " + first.cause.message()};
}
ZLANE_CATCH

// A ticket with nothing behind it is one that there was no memory for. It has ended, and says so.
Ticket::Ticket(std::shared_ptr<loading::Submitted> submitted) : submitted_(std::move(submitted)) {}
Ticket::Ticket(Ticket&&) noexcept = default;

Ticket& Ticket::operator=(Ticket&& other) noexcept {
    const Ticket replaced(std::exchange(submitted_, std::move(other.submitted_)));
    return *this;
}

Ticket::~Ticket() {
    cancel();
    wait();
}

bool Ticket::done() const {
    if (!submitted_) return true;
    const std::lock_guard lock(submitted_->mutex);
    return submitted_->outcome.has_value();
}

bool Ticket::wait_for(std::chrono::milliseconds time) const {
    if (!submitted_) return true;
    // A longer wait could overflow the clock.
    constexpr std::chrono::milliseconds longest = std::chrono::hours(24 * 365);
    std::unique_lock lock(submitted_->mutex);
    return submitted_->ended.wait_for(lock, std::min(time, longest),
                                      [&] { return submitted_->outcome.has_value(); });
}

void Ticket::wait() const {
    if (!submitted_) return;
    std::unique_lock lock(submitted_->mutex);
    submitted_->ended.wait(lock, [&] { return submitted_->outcome.has_value(); });
}

LoadProgress Ticket::progress() const {
    if (!submitted_) return {};
    return {submitted_->controls.input_bytes, submitted_->controls.content_bytes};
}

void Ticket::cancel() {
    if (submitted_) submitted_->cancel();
}

Result<Loaded> Ticket::take() try {
    if (!submitted_) return detail::out_of_host_memory();
    wait();
    const std::lock_guard lock(submitted_->mutex);
    return std::exchange(*submitted_->outcome, Status(Code::invalid_argument, "already taken"));
}
ZLANE_CATCH

Loader::Loader() = default;
Loader::Loader(Loader&&) noexcept = default;
Loader& Loader::operator=(Loader&&) noexcept = default;
Loader::~Loader() = default;

Result<Loader> Loader::create(const Device& device, const LoaderOptions& options) try {
    const auto budget = loading::Budget::of(device, options);
    ZLANE_TRY(budget);
    Loader loader;
    loader.queue_ = std::make_unique<loading::Queue>(device, *budget);
    return loader;
}
ZLANE_CATCH

Ticket Loader::submit(Load load) try {
    Ticket ticket(std::make_shared<loading::Submitted>(std::move(load)));
    queue_->push(ticket.submitted_);
    return ticket;
} catch (const std::bad_alloc&) {
    return Ticket(nullptr);
}

Result<Loaded> Loader::run(const Load& load, std::function<bool()> should_stop) const {
    loading::Controls controls{std::move(should_stop)};
    return loading::run_job(queue_->device, queue_->budget, load, controls);
}

}  // namespace zlane
