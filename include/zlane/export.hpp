// Marks what a shared build of zlane exports.
#pragma once

#if !defined(ZLANE_SHARED)
#define ZLANE_API
#elif !defined(_WIN32)
#define ZLANE_API __attribute__((visibility("default")))
#elif defined(ZLANE_BUILDING)
#define ZLANE_API __declspec(dllexport)
#else
#define ZLANE_API __declspec(dllimport)
#endif
