#include "runtime/workers.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/parallel.hpp"

#if !defined(_WIN32)
#include <unistd.h>
#endif

namespace zlane::detail {
namespace {

#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
constexpr bool has_threads = false;
#else
constexpr bool has_threads = true;
#endif

long this_process() {
#if defined(_WIN32)
    return 0;  // It has no fork.
#else
    return getpid();
#endif
}

/// One call of for_each. A helper that wakes after the call has returned finds no number left, and so never
/// touches `body`.
class SharedLoop {
public:
    SharedLoop(std::uint64_t count, const std::function<void(std::uint64_t)>& body)
        : numbers_(count), unfinished_(count), body_(body) {}

    void help() {
        std::uint64_t finished = 0;
        std::exception_ptr thrown;
        for (std::uint64_t number = 0; numbers_.take(number); ++finished) {
            try {
                body_(number);
            } catch (...) {
                thrown = std::current_exception();
            }
        }
        if (finished == 0) return;
        const std::lock_guard lock(mutex_);
        if (thrown) thrown_ = std::move(thrown);
        unfinished_ -= finished;
        if (unfinished_ == 0) ended_.notify_one();
    }

    void wait() {
        std::unique_lock lock(mutex_);
        ended_.wait(lock, [&] { return unfinished_ == 0; });
        if (thrown_) std::rethrow_exception(thrown_);
    }

private:
    WorkQueue numbers_;
    std::uint64_t unfinished_;
    const std::function<void(std::uint64_t)>& body_;
    std::mutex mutex_;
    std::condition_variable ended_;
    std::exception_ptr thrown_;
};

}  // namespace

class Workers::Team {
public:
    ~Team();
    bool enqueue(const std::function<void()>& task, std::uint64_t copies, unsigned most_threads) noexcept;

private:
    void serve();

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::deque<std::function<void()>> tasks_;
    std::vector<std::thread> threads_;
    std::size_t busy_ = 0;
    bool stopping_ = false;
};

Workers::Workers(unsigned most)
    : most_(has_threads ? most : 0), process_(this_process()), team_(std::make_unique<Team>()) {}

Workers::~Workers() {
    // A child would wait for ever for threads that it does not have.
    [[maybe_unused]] const Team* leaked = process_ == this_process() ? nullptr : team_.release();
}

bool Workers::enqueue(const std::function<void()>& task, std::uint64_t copies) noexcept {
    return process_ == this_process() && team_->enqueue(task, copies, most_);
}

Workers::Team::~Team() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    has_work_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

void Workers::post(const std::function<void()>& task) noexcept {
    if (!enqueue(task, 1)) task();
}

void Workers::for_each(std::uint64_t count, const std::function<void(std::uint64_t)>& body,
                       unsigned helpers) {
    if (count <= 1) {
        if (count == 1) body(0);
        return;
    }
    const auto loop = std::make_shared<SharedLoop>(count, body);
    enqueue([loop] { loop->help(); }, std::min<std::uint64_t>({count - 1, helpers, most_}));
    loop->help();
    loop->wait();
}

bool Workers::Team::enqueue(const std::function<void()>& task, std::uint64_t copies,
                            unsigned most_threads) noexcept {
    std::uint64_t queued = 0;
    std::unique_lock lock(mutex_);
    try {
        while (threads_.size() < std::min<std::uint64_t>(most_threads, busy_ + tasks_.size() + copies))
            threads_.emplace_back([this] { serve(); });
    } catch (const std::exception&) {  // The threads that did start do the work.
    }
    try {
        for (; queued < copies && !threads_.empty(); ++queued) tasks_.push_back(task);
    } catch (const std::bad_alloc&) {  // The caller does what is not queued.
    }
    const bool wakes_all = queued >= threads_.size();
    lock.unlock();
    if (wakes_all) {
        has_work_.notify_all();  // One system call, where each notify_one is another.
    } else {
        for (std::uint64_t woken = 0; woken < queued; ++woken) has_work_.notify_one();
    }
    return queued != 0;
}

void Workers::Team::serve() {
    for (std::unique_lock lock(mutex_);;) {
        has_work_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
        if (tasks_.empty()) return;
        std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        ++busy_;
        lock.unlock();
        task();
        task = nullptr;
        lock.lock();
        --busy_;
    }
}

}  // namespace zlane::detail
