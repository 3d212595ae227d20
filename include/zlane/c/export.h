// Marks what a shared build of zlane exports.
#ifndef ZLANE_C_EXPORT_H
#define ZLANE_C_EXPORT_H

#if !defined(ZLANE_SHARED)
#define ZLANE_API
#elif !defined(_WIN32)
#define ZLANE_API __attribute__((visibility("default")))
#elif defined(ZLANE_BUILDING)
#define ZLANE_API __declspec(dllexport)
#else
#define ZLANE_API __declspec(dllimport)
#endif

#ifdef __cplusplus
#define ZLANE_C_API extern "C" ZLANE_API
#else
#define ZLANE_C_API ZLANE_API
#endif

#endif
