#include "read_ahead.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "failure.hpp"

namespace zlane::cli {

struct ReadAhead::Ring {
    /// Enough to keep reading while the caller writes a chunk.
    static constexpr std::size_t capacity = 32 << 20;
    /// Of one read, and of one loan.
    static constexpr std::size_t largest_run = 1 << 20;

    explicit Ring(File opened) : file(std::move(opened)) {}

    static std::size_t run_at(std::uint64_t position, std::uint64_t available) {
        return std::min<std::uint64_t>({available, capacity - position % capacity, largest_run});
    }

    void fill() {
        for (std::unique_lock lock(mutex); !ended;) {
            changed.wait(lock, [&] { return ended || filled - taken < capacity; });
            if (ended) break;
            const WritableBytes room{&bytes[filled % capacity], run_at(filled, capacity - (filled - taken))};
            lock.unlock();
            std::size_t count = 0;
            std::string failure;
            try {
                count = file.read(room);
            } catch (const Failure& cause) {
                failure = cause.what();
            }
            lock.lock();
            filled += count;
            error = failure;
            ended = ended || count == 0;
            changed.notify_all();
        }
    }

    const File file;
    const std::unique_ptr<char[]> bytes{new char[capacity]};  ///< Not zeroed, so a short file touches little.
    std::mutex mutex;
    std::condition_variable changed;
    std::uint64_t filled = 0;
    std::uint64_t taken = 0;
    bool ended = false;
    std::string error;
};

ReadAhead::ReadAhead(File file) : ring_(std::make_shared<Ring>(std::move(file))) {
    std::thread([ring = ring_] { ring->fill(); }).detach();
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
    if (!deadline) {
        ring.changed.wait(lock, has_news);
    } else if (!ring.changed.wait_until(lock, *deadline, has_news)) {
        return std::nullopt;
    }
    lent_ = Ring::run_at(ring.taken, ring.filled - ring.taken);
    if (lent_ == 0 && !ring.error.empty()) throw Failure(ring.error);
    return Bytes{&ring.bytes[ring.taken % Ring::capacity], lent_};
}

}  // namespace zlane::cli
