#include "gil.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace zlane::python {
namespace {

/// A load stops within a fraction of a second. A call that takes longer than this is waiting for something
/// that may never come, such as a stream of the program's, and must not keep the process alive.
constexpr std::chrono::seconds patience_at_exit{10};

std::atomic<int> running_calls = 0;
std::atomic<bool> exited = false;

/// This is a destructor and not a `catch (...)`, as the C++ runtime aborts if it catches the end of a thread
/// while another exception is being handled.
struct SleepIfUnwound {
    bool returned = false;
    ~SleepIfUnwound() {
        if (returned) return;
        for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
};

void wait_for_calls() {
    exited = true;
    const auto deadline = std::chrono::steady_clock::now() + patience_at_exit;
    while (running_calls > 0 && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

}  // namespace

// Inlined into a `noexcept` caller, the destructor could be dropped in favour of terminating at once.
NB_NOINLINE void run_or_sleep(void (*step)(const void*), const void* argument) {
    SleepIfUnwound guard;
    step(argument);
    guard.returned = true;
}

GilReleased::GilReleased() {
    ++running_calls;  // This comes first, as Python cannot exit while this thread has the GIL.
    state_ = PyEval_SaveThread();
}

GilReleased::~GilReleased() {
    --running_calls;
    enter_python([this] { PyEval_RestoreThread(state_); });
}

bool interpreter_has_exited() { return exited; }

// Python calls this after it has stopped its daemon threads, and before the C library's exit handlers. If its
// table of such functions is full, the process exits without waiting.
void wait_for_calls_at_exit() { Py_AtExit(wait_for_calls); }

void forget_running_calls() { running_calls = 0; }

}  // namespace zlane::python
