#include "simulator/machine.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <span>
#include <utility>

#include "simulator/fiber.hpp"

namespace zlane::simulator {
namespace {

struct Group;

struct Lane {
    Fiber* fiber = nullptr;
    Group* group = nullptr;
    std::uint32_t thread = 0;
    std::uint32_t value = 0;
    std::uint32_t operand = 0;
    std::uint32_t result = 0;
};

/// Lanes that have reached a collective or a barrier, and wait for the rest.
struct Meeting {
    std::uint32_t arrived = 0;
    Collective kind = Collective::sync;
    int line = 0;
};

struct SharedArray {
    const void* key;
    std::vector<std::uint8_t> bytes;
};

struct Group {
    std::uint32_t index = 0;
    std::uint32_t unfinished = 0;
    std::vector<Lane> lanes;
    std::vector<Meeting> waves;
    Meeting barrier;
    std::vector<SharedArray> shared;
    std::size_t shared_used = 0;
};

void evaluate_ranks(std::span<Lane> lanes) {
    std::array<Lane*, 256> latest{};
    for (Lane& lane : lanes) {
        Lane* previous = std::exchange(latest[lane.value], &lane);
        lane.result = previous ? previous->result-- + 2 : 1;
    }
}

void evaluate(Collective kind, std::span<Lane> lanes) {
    if (kind == Collective::rank) return evaluate_ranks(lanes);
    std::uint32_t sum = 0;
    std::uint32_t last_flagged = UINT32_MAX;
    for (std::uint32_t i = 0; i < lanes.size(); ++i) {
        Lane& lane = lanes[i];
        sum += lane.value;
        if (lane.value != 0) last_flagged = i;
        if (kind == Collective::read && lane.operand >= lanes.size()) fault("wave_read names no lane");
        lane.result = kind == Collective::read           ? lanes[lane.operand].value
                      : kind == Collective::last_flagged ? last_flagged
                                                         : sum;
    }
    if (kind != Collective::any && kind != Collective::count) return;
    for (Lane& lane : lanes) lane.result = sum;
}

class Machine;
thread_local Machine* machine = nullptr;

/// Fresh stacks cost twenty times as much as warm ones.
thread_local std::vector<std::unique_ptr<Fiber>> fibers;

class Machine {
public:
    Machine(const Config& config, std::minstd_rand& random, const KernelEntry& kernel, const void* arguments)
        : config_(config), random_(random), kernel_(kernel), arguments_(arguments) {}

    std::string run(std::uint32_t groups) {
        position.wave_size = config_.wave_size;
        position.groups = groups;
        position.shared_bytes = config_.shared_bytes;
        position.forward_progress = config_.forward_progress;
        position.tuning = &config_.tuning;
        waiting_groups_.resize(groups);
        std::iota(waiting_groups_.begin(), waiting_groups_.end(), 0U);
        std::shuffle(waiting_groups_.begin(), waiting_groups_.end(), random_);

        groups_.resize(std::min(groups, config_.resident_groups));
        while (fibers.size() < groups_.size() * kernel_.threads)
            fibers.push_back(std::make_unique<Fiber>(lane_body));
        for (Group& group : groups_) launch(group);
        while (!ready_.empty() && problem_.empty()) {
            step();
            if (ready_.empty() && !held_.empty()) release_one();
        }

        const bool stuck =
            std::any_of(groups_.begin(), groups_.end(), [](const Group& g) { return g.unfinished; });
        if (stuck && problem_.empty())
            problem_ = "some lanes wait at a collective or barrier that others never reach";
        if (stuck) fibers.clear();
        return problem_;
    }

    std::uint32_t collective(Collective kind, int line, std::uint32_t value, std::uint32_t operand) {
        const std::uint32_t size = config_.wave_size;
        if (!config_.waves) fault("a wave operation on a device that has none");
        if (kernel_.threads % size != 0) fault("a wave operation in a group that is not whole waves");
        Lane& lane = *running_;
        lane.value = value;
        lane.operand = operand;
        const std::uint32_t wave = lane.thread / size;
        meet(lane.group->waves[wave], std::span(lane.group->lanes).subspan(std::size_t{wave} * size, size),
             kind, line);
        return lane.result;
    }

    void barrier(int line) { meet(running_->group->barrier, running_->group->lanes, Collective::sync, line); }

    void after_atomic() {
        idle_yields_ = 0;
        if (config_.hold_back && !std::exchange(has_held_, true)) hold();
    }

    void before_publishing() {
        if (config_.stall_odds != 0 && random_() % config_.stall_odds == 0) hold();
    }

    void yield() {
        constexpr std::uint32_t endless = 300'000;
        if (!held_.empty() && ++idle_yields_ > endless) fault("a group waits for one that is held back");
        ready_.push_back(running_);
        running_->fiber->suspend();
    }

    void* shared(const void* key, std::size_t bytes) {
        Group& group = *running_->group;
        for (SharedArray& array : group.shared) {
            if (array.key == key) return array.bytes.data();
        }
        group.shared_used += bytes;
        if (group.shared_used > config_.shared_bytes) fault("more shared memory than the device has");
        group.shared.push_back({key, std::vector<std::uint8_t>(bytes, 0xCD)});
        return group.shared.back().bytes.data();
    }

    [[noreturn]] void fault(const char* reason) {
        problem_ = reason;
        running_->fiber->suspend();
        std::abort();  // Never resumed.
    }

private:
    static void lane_body() {
        machine->kernel_.run(machine->arguments_);
        --machine->running_->group->unfinished;
    }

    void hold() {
        held_.push_back(running_);
        running_->fiber->suspend();
    }

    void release_one() {
        std::swap(held_[random_() % held_.size()], held_.back());
        ready_.push_back(held_.back());
        held_.pop_back();
    }

    void launch(Group& group) {
        const auto slot = static_cast<std::size_t>(&group - groups_.data());
        group = Group();
        group.index = waiting_groups_.back();
        waiting_groups_.pop_back();
        group.unfinished = kernel_.threads;
        group.waves.resize(kernel_.threads / config_.wave_size);
        group.lanes.resize(kernel_.threads);
        for (std::uint32_t thread = 0; thread < kernel_.threads; ++thread) {
            group.lanes[thread] = {fibers[slot * kernel_.threads + thread].get(), &group, thread};
            ready_.push_back(&group.lanes[thread]);
        }
    }

    void step() {
        std::swap(ready_[std::uint64_t{random_()} * ready_.size() >> 31], ready_.back());
        running_ = ready_.back();
        ready_.pop_back();
        Group& group = *running_->group;
        position.thread = running_->thread;
        position.group = group.index;
        running_->fiber->resume();
        if (group.unfinished == 0 && !waiting_groups_.empty()) launch(group);
    }

    void meet(Meeting& meeting, std::span<Lane> lanes, Collective kind, int line) {
        if (meeting.arrived++ == 0) meeting = {1, kind, line};
        if (meeting.kind != kind || meeting.line != line)
            fault("lanes disagree about which collective they are in");
        if (meeting.arrived == lanes.size()) {
            meeting.arrived = 0;
            if (kind != Collective::sync) evaluate(kind, lanes);
            for (Lane& lane : lanes) ready_.push_back(&lane);
        }
        running_->fiber->suspend();
    }

    const Config& config_;
    std::minstd_rand& random_;
    const KernelEntry& kernel_;
    const void* arguments_;
    std::vector<std::uint32_t> waiting_groups_;
    std::vector<Group> groups_;
    std::vector<Lane*> ready_;
    Lane* running_ = nullptr;
    std::vector<Lane*> held_;
    bool has_held_ = false;
    std::uint32_t idle_yields_ = 0;  ///< Since the last atomic operation.
    std::string problem_;
};

}  // namespace

std::uint32_t wave_collective(Collective kind, int line, std::uint32_t value, std::uint32_t operand) {
    return machine->collective(kind, line, value, operand);
}
void group_barrier(int line) { machine->barrier(line); }
void yield() { machine->yield(); }
void after_atomic() { machine->after_atomic(); }
void before_publishing() { machine->before_publishing(); }
void* shared_storage(const void* key, std::size_t bytes) { return machine->shared(key, bytes); }
void fault(const char* reason) { machine->fault(reason); }

std::string run_dispatch(const Config& config, std::minstd_rand& random, const KernelEntry& kernel,
                         std::uint32_t groups, const void* arguments) {
    Machine running(config, random, kernel, arguments);
    machine = &running;
    std::string problem = running.run(groups);
    machine = nullptr;
    return problem;
}

}  // namespace zlane::simulator
