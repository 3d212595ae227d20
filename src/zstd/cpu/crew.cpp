#include "zstd/cpu/crew.hpp"

#include <exception>

namespace zlane::zstd {

Crew::Crew(Station& own, std::span<Station> stations)
    : own_(own.decoder), depth_(stations.empty() ? 1 : 2 * (stations.size() + 1)) {
    for (std::size_t i = 0; i < depth_; ++i) {
        slots_[i].script = &(i < 2 ? own : stations[i / 2 - 1]).scripts[i % 2];
        slots_[i].state = State::idle;
    }
    for (Station& station : stations) {
        try {
            helpers_.emplace_back([this, &station] {
                for (std::unique_lock lock(mutex_); !stopping_;) {
                    if (!help(station.decoder, lock)) has_work_.wait(lock);
                }
            });
        } catch (const std::exception&) {
            break;  // The owner does what no helper takes.
        }
    }
}

Crew::~Crew() {
    if (helpers_.empty()) return;
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    has_work_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
}

bool Crew::is_shared(const BlockTask& task) const {
    // A smaller block is decoded in less time than a thread takes to wake.
    return !helpers_.empty() && task.sound && task.walk.block.size >= 2048;
}

void Crew::add(const BlockTask& task) {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (!helpers_.empty()) lock.lock();
    Slot& slot = slots_[added_++ % depth_];
    slot.task = task;
    slot.state = is_shared(task) ? State::waiting : State::idle;
    if (slot.state != State::waiting) return;
    lock.unlock();
    has_work_.notify_one();
}

bool Crew::help(EntropyDecoder& decoder, std::unique_lock<std::mutex>& lock) {
    offered_ = std::max(offered_, added_ - std::min<std::uint64_t>(added_, depth_));
    while (offered_ < added_ && slots_[offered_ % depth_].state != State::waiting) ++offered_;
    if (offered_ == added_) return false;
    Slot& slot = slots_[offered_ % depth_];
    slot.state = State::taken;
    lock.unlock();
    slot.script->repeats = dialect::symbolic_offsets();
    const bool decoded = decoder.decode(slot.task, *slot.script);
    lock.lock();
    slot.state = decoded ? State::decoded : State::corrupt;
    has_result_.notify_one();
    return true;
}

const Script* Crew::script_of_oldest(dialect::RepeatOffsets incoming) {
    Slot& slot = slots_[retired_ % depth_];
    if (!is_shared(slot.task)) {
        slot.script->repeats = incoming;
        return own_.decode(slot.task, *slot.script) ? slot.script : nullptr;
    }
    std::unique_lock lock(mutex_);
    while (slot.state < State::decoded) {
        if (!help(own_, lock)) has_result_.wait(lock);
    }
    return slot.state == State::decoded ? slot.script : nullptr;
}

std::optional<BlockEffect> Crew::write_oldest(const Placement& place, Room room) {
    const Slot& slot = slots_[retired_ % depth_];
    if (is_shared(slot.task) || slot.task.sections.sequence_count == 0) return {};
    if (!own_.literals.decode(slot.task, *slot.script)) return {};
    return own_.sequences.write(slot.task, slot.script->literals, place, room);
}

void Crew::retire_oldest() {
    // A helper may still be filling a script that was not asked for.
    if (is_shared(oldest())) script_of_oldest({});
    ++retired_;
}

}  // namespace zlane::zstd
