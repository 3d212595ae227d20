// Running a hot loop with the best instructions that this CPU has.
#pragma once

namespace zlane::zstd {

#if defined(__x86_64__) && defined(__GNUC__)

template <class Body>
[[gnu::target("bmi,bmi2,lzcnt,avx2"), gnu::flatten]] auto with_bmi2(const Body& body) {
    return body();
}

/// Compiles `body`, and all that it calls, twice. BMI2's shifts and masks take one instruction for three.
template <class Body>
auto with_best_instructions(const Body& body) {
    return __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("avx2") ? with_bmi2(body) : body();
}

#else

template <class Body>
auto with_best_instructions(const Body& body) {
    return body();
}

#endif

/// Any address will do.
inline void prefetch_line([[maybe_unused]] unsigned long long address) {
#if defined(__GNUC__)
    __builtin_prefetch(reinterpret_cast<const void*>(address));
#endif
}

}  // namespace zlane::zstd
