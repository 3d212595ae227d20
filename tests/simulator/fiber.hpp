// A stack that can be suspended: one for each simulated lane.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

namespace zlane::simulator {

/// Runs `body` over and over: a resume() after it has returned begins it anew, on the same warm stack.
class Fiber {
public:
    explicit Fiber(void (*body)());
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;
    ~Fiber();

    /// From outside: runs until the body suspends or returns.
    void resume();

    /// From inside the body.
    void suspend();

private:
    static void enter(boost::context::detail::transfer_t transfer);
    void arrive(boost::context::detail::fcontext_t caller);

    void (*body_)();
    void* stack_;
    boost::context::detail::fcontext_t inside_;
    boost::context::detail::fcontext_t outside_ = nullptr;
    const void* outer_stack_ = nullptr;
    std::size_t outer_size_ = 0;
};

}  // namespace zlane::simulator
