#include "loader/stream/conveyor.hpp"

#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane::loading {

Conveyor::~Conveyor() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    changed_.wait(lock, [&] { return !decoding_ && !verifying_; });
}

Status Conveyor::push(std::unique_ptr<Piece> piece) {
    ZLANE_TRY(piece->start_upload(device_));
    std::unique_lock lock(mutex_);
    pieces_.push_back(std::move(piece));
    start_stages(lock);
    return {};
}

Status Conveyor::push_rest(std::unique_ptr<Piece> piece) {
    piece->take_up_rest(decoder_.resumed());
    ZLANE_TRY(piece->start_upload(device_));
    std::unique_lock lock(mutex_);
    pieces_.push_front(std::move(piece));
    awaits_rest_ = false;
    start_stages(lock);
    return {};
}

std::size_t Conveyor::size() const {
    const std::lock_guard lock(mutex_);
    return pieces_.size();
}

bool Conveyor::oldest_is_ready() const {
    const std::lock_guard lock(mutex_);
    return verified_ != 0;
}

std::unique_ptr<Piece> Conveyor::take_oldest() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return verified_ != 0; });
    std::unique_ptr<Piece> piece = std::move(pieces_.front());
    pieces_.pop_front();
    --decoded_;
    --verified_;
    return piece;
}

/// Posts each stage that has work and is not running. It releases the lock meanwhile, because with no thread
/// to be had a stage runs inside `post`.
void Conveyor::start_stages(std::unique_lock<std::mutex>& lock) {
    const bool decode = can_decode() && !std::exchange(decoding_, true);
    const bool verify = can_verify() && !std::exchange(verifying_, true);
    lock.unlock();
    detail::Workers& drivers = detail::Access::state(device_).drivers;
    if (verify) drivers.post([this] { run_verifying(); });
    if (decode) drivers.post([this] { run_decoding(); });
    lock.lock();
}

void Conveyor::run_decoding() {
    std::unique_lock lock(mutex_);
    while (can_decode()) {
        Piece& piece = *pieces_[decoded_];
        lock.unlock();
        decoder_.decode(piece);
        if (Status moved = detail::within_memory([&] { return piece.start_download(device_); }); !moved)
            piece.abandon(std::move(moved));
        lock.lock();
        awaits_rest_ = piece.has_rest();
        ++decoded_;
        start_stages(lock);
    }
    decoding_ = false;
    changed_.notify_all();
}

void Conveyor::run_verifying() {
    std::unique_lock lock(mutex_);
    while (can_verify()) {
        Piece& piece = *pieces_[verified_];
        lock.unlock();
        Status device = detail::within_memory([&]() -> Status {
            ZLANE_TRY(piece.await_transfer());
            return verifies_ ? verifier_.verify(device_, piece) : Status();
        });
        if (!device) piece.abandon(std::move(device));
        lock.lock();
        ++verified_;
        changed_.notify_all();
    }
    verifying_ = false;
    changed_.notify_all();
}

}  // namespace zlane::loading
