// Running a hot loop with the best instructions that this CPU has.
#pragma once

namespace zlane::zstd {

#if defined(__x86_64__) && defined(__GNUC__)

// Every CPU with BMI2 has the others. AVX2 gains nothing, as no move is wider than 16 bytes.
template <class Body>
[[gnu::target("bmi,bmi2,lzcnt,ssse3"), gnu::flatten]] auto with_bmi2(const Body& body) {
    return body();
}

/// Compiles `body`, and all that it calls, twice. BMI2's shifts and masks take one instruction for three.
/// Clang flattens only one level of calls, so the large functions of a loop say ZLANE_ALWAYS_INLINE
/// themselves.
template <class Body>
auto with_best_instructions(const Body& body) {
    return __builtin_cpu_supports("bmi2") ? with_bmi2(body) : body();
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
