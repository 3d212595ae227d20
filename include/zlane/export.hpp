// Marks the types whose layout depends on the standard library.
#pragma once

#include <cstddef>  // Any standard header says which library this is.

#include "zlane/c/export.h"

// libstdc++ has two settings that change the layout of strings and vectors, which cross this API. A program
// and a library that disagree on one would link, and then corrupt the heap. So the setting is made part of
// the functions' names, and the linker's "undefined reference" spells out what zlane has to be built with.
#if defined(__GLIBCXX__) && defined(_GLIBCXX_DEBUG) && !_GLIBCXX_USE_CXX11_ABI
#define ZLANE_ABI __attribute__((abi_tag("needs_zlane_built_with_GLIBCXX_DEBUG_and_GLIBCXX_USE_CXX11_ABI_0")))
#elif defined(__GLIBCXX__) && defined(_GLIBCXX_DEBUG)
#define ZLANE_ABI __attribute__((abi_tag("needs_zlane_built_with_GLIBCXX_DEBUG")))
#elif defined(__GLIBCXX__) && !_GLIBCXX_USE_CXX11_ABI
#define ZLANE_ABI __attribute__((abi_tag("needs_zlane_built_with_GLIBCXX_USE_CXX11_ABI_0")))
#else
#define ZLANE_ABI
#endif
