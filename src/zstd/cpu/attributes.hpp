// Hints for the hot loops, as each compiler spells them.
#pragma once

#if defined(__GNUC__) || defined(__clang__)
#define ZLANE_ALWAYS_INLINE [[gnu::always_inline]]
#define ZLANE_COLD [[gnu::cold]]
#else
#define ZLANE_ALWAYS_INLINE [[msvc::forceinline]]
#define ZLANE_COLD
#endif
