#include "simulator/fiber.hpp"

#include <sys/mman.h>

#include <new>

// ASan has to be told when the stack changes.
#if defined(ZLANE_SANITIZE)
#include <sanitizer/asan_interface.h>
#define START_SWITCH(bottom, size) __sanitizer_start_switch_fiber(nullptr, bottom, size)
#define FINISH_SWITCH(bottom, size) __sanitizer_finish_switch_fiber(nullptr, bottom, size)

// Fake stacks would have to be saved at every switch.
extern "C" const char* __asan_default_options() { return "detect_stack_use_after_return=0"; }
#else
#define START_SWITCH(bottom, size) static_cast<void>(bottom), static_cast<void>(size)
#define FINISH_SWITCH(bottom, size)
#endif

namespace zlane::simulator {
namespace {

namespace context = boost::context::detail;

constexpr std::size_t stack_bytes = 128 << 10;

void* map_stack() {
    void* stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED) throw std::bad_alloc();
    return stack;
}

/// Stacks that all start at the same offset would fight over the same cache sets.
std::size_t stagger(const void* stack) {
    return reinterpret_cast<std::size_t>(stack) / stack_bytes % 61 * 320;
}

}  // namespace

Fiber::Fiber(void (*body)())
    : body_(body),
      stack_(map_stack()),
      inside_(context::make_fcontext(static_cast<char*>(stack_) + stack_bytes - stagger(stack_),
                                     stack_bytes - stagger(stack_), enter)) {}

Fiber::~Fiber() {
#if defined(ZLANE_SANITIZE)
    ASAN_UNPOISON_MEMORY_REGION(stack_, stack_bytes);
#endif
    munmap(stack_, stack_bytes);
}

void Fiber::resume() {
    START_SWITCH(stack_, stack_bytes);
    inside_ = context::jump_fcontext(inside_, this).fctx;
    FINISH_SWITCH(nullptr, nullptr);
}

void Fiber::suspend() {
    START_SWITCH(outer_stack_, outer_size_);
    arrive(context::jump_fcontext(outside_, nullptr).fctx);
}

void Fiber::arrive(context::fcontext_t caller) {
    FINISH_SWITCH(&outer_stack_, &outer_size_);
    outside_ = caller;
}

void Fiber::enter(context::transfer_t transfer) {
    auto* self = static_cast<Fiber*>(transfer.data);
    self->arrive(transfer.fctx);
    for (;;) {
        self->body_();
        self->suspend();
    }
}

}  // namespace zlane::simulator
