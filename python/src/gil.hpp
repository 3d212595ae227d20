// Giving up the GIL, in a way that survives the interpreter's exit.
//
// Once Python has begun to exit, a daemon thread that asks for the GIL is ended with pthread_exit, which
// unwinds its stack. That aborts the process at the first `noexcept` frame, and nanobind has one under every
// call. So such a thread is stopped before it gets there, and sleeps until the process is gone.
#pragma once

#include <nanobind/nanobind.h>

namespace zlane::python {

/// Runs `step(argument)`, and never returns if Python ends the thread meanwhile.
void run_or_sleep(void (*step)(const void*), const void* argument);

/// Runs a step that may wait for the GIL, as any that runs Python code or drops a reference may. The step
/// uses Python's C API alone: nanobind's wrappers are `noexcept`, or have destructors that need the GIL.
template <class Step>
void enter_python(const Step& step) {
    run_or_sleep([](const void* erased) { (*static_cast<const Step*>(erased))(); }, &step);
}

/// Frees the GIL for as long as it lives. Use it in place of `nb::gil_scoped_release`.
class GilReleased {
public:
    GilReleased();
    GilReleased(const GilReleased&) = delete;
    GilReleased& operator=(const GilReleased&) = delete;
    ~GilReleased();

private:
    PyThreadState* state_;
};

using WithoutGil = nanobind::call_guard<GilReleased>;

/// Whether the interpreter has gone, so that nobody can receive the result of a call that is still running.
bool interpreter_has_exited();

/// Makes the process wait for calls that are still running, before it unloads the drivers under them.
void wait_for_calls_at_exit();

/// For the child of a fork, which has none of the threads that were in a call.
void forget_running_calls();

}  // namespace zlane::python
