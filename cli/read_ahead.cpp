#include "read_ahead.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace zlane::cli {
namespace {

std::chrono::milliseconds time_until(std::chrono::steady_clock::time_point deadline) {
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::ceil<std::chrono::milliseconds>(std::max(deadline, now) - now);
}

}  // namespace

struct ReadAhead::Ring {
    /// Of one read, and of one loan.
    static constexpr std::size_t largest_run = 1 << 20;

    explicit Ring(File opened) : file(std::move(opened)) {}

    [[nodiscard]] std::size_t run_at(std::uint64_t position, std::uint64_t available) const {
        return std::min<std::uint64_t>({available, capacity - position % capacity, largest_run});
    }

    /// Reads once, into the room that is free. The lock is let go meanwhile.
    void read_more(std::unique_lock<std::mutex>& lock) {
        const WritableBytes room{&bytes[filled % capacity], run_at(filled, capacity - (filled - taken))};
        lock.unlock();
        std::size_t count = 0;
        std::exception_ptr thrown;
        try {
            count = file.read(room);
        } catch (...) {
            thrown = std::current_exception();
        }
        lock.lock();
        filled += count;
        error = std::move(thrown);
        ended = ended || count == 0;
        changed.notify_all();
    }

    void fill() {
        for (std::unique_lock lock(mutex); !ended;) {
            changed.wait(lock, [&] { return ended || filled - taken < capacity; });
            if (!ended) read_more(lock);
        }
    }

    const File file;
    /// The larger size is enough to keep reading while the caller writes a chunk.
    const std::size_t capacity = address_space_is_scarce() ? 2 * largest_run : 32 * largest_run;
    const std::unique_ptr<char[]> bytes{new char[capacity]};  ///< Not zeroed, so a short file touches little.
    std::mutex mutex;
    std::condition_variable changed;
    std::uint64_t filled = 0;
    std::uint64_t taken = 0;
    bool ended = false;
    std::exception_ptr error;
};

ReadAhead::ReadAhead(File file) : ring_(std::make_shared<Ring>(std::move(file))) {
    try {
        std::thread([ring = ring_] { ring->fill(); }).detach();
    } catch (const std::system_error&) {
        has_thread_ = false;
    }
}

ReadAhead::~ReadAhead() {
    const std::lock_guard lock(ring_->mutex);
    ring_->ended = true;
    ring_->changed.notify_all();
}

std::optional<Bytes> ReadAhead::next(Deadline deadline) {
    Ring& ring = *ring_;
    std::unique_lock lock(ring.mutex);
    ring.taken += std::exchange(lent_, 0);
    ring.changed.notify_all();
    const auto has_news = [&] { return ring.ended || ring.filled != ring.taken; };
    if (!has_thread_ && !has_news()) {
        if (deadline && !wait_for_input(ring.file.descriptor(), time_until(*deadline))) return std::nullopt;
        ring.read_more(lock);
    } else if (!deadline) {
        ring.changed.wait(lock, has_news);
    } else if (!ring.changed.wait_until(lock, *deadline, has_news)) {
        return std::nullopt;
    }
    lent_ = ring.run_at(ring.taken, ring.filled - ring.taken);
    if (lent_ == 0 && ring.error) std::rethrow_exception(ring.error);
    return Bytes{&ring.bytes[ring.taken % ring.capacity], lent_};
}

}  // namespace zlane::cli
