// What the WebAssembly module imports from web/src/driver.ts. An object is a handle there, which is never
// null. Numbers of bytes are doubles, since those are JavaScript's own.
#pragma once

#include <cstddef>
#include <cstdint>

#define ZLANE_IMPORT(name) __attribute__((import_module("webgpu"), import_name(#name))) name

namespace zlane::detail::webgpu::page {
extern "C" {

/// These three take the names that WebGPU has, such as "maxBufferSize", "subgroups" or "vendor".
double ZLANE_IMPORT(number)(const char* name);
bool ZLANE_IMPORT(has)(const char* name);
std::size_t ZLANE_IMPORT(text)(const char* name, char* to, std::size_t room);

void ZLANE_IMPORT(retain)(void* object);
void ZLANE_IMPORT(release)(void* object);

void* ZLANE_IMPORT(createBuffer)(double bytes, std::uint32_t usage);
double ZLANE_IMPORT(sizeOf)(void* buffer);
std::uint32_t ZLANE_IMPORT(usageOf)(void* buffer);
void ZLANE_IMPORT(writeBuffer)(void* buffer, double offset, const void* from, std::size_t bytes);

void* ZLANE_IMPORT(createPipeline)(const char* name, const char* wgsl, std::size_t slots, bool in_background);
/// Three numbers for each binding: its buffer, offset and size.
void* ZLANE_IMPORT(createBindGroup)(const double* bindings, std::size_t count);

/// Three numbers for each dispatch: its pipeline, bind group and groups.
void ZLANE_IMPORT(computePass)(void* encoder, const double* dispatches, std::size_t count);
void ZLANE_IMPORT(copyBuffer)(void* encoder, void* to, double to_offset, void* from, double from_offset,
                              double bytes);
void ZLANE_IMPORT(submit)(void* encoder);

// The module is suspended during these. WebGPU reports errors late, so each gives the zlane::Code of any that
// has come up since the last, and text("failure") then has its message.

/// Until the pipelines that are being built in the background are ready.
std::uint32_t ZLANE_IMPORT(createEncoder)(void** encoder);
std::uint32_t ZLANE_IMPORT(finishWork)();
std::uint32_t ZLANE_IMPORT(readBuffer)(void* buffer, void* to, std::size_t bytes);
}
}  // namespace zlane::detail::webgpu::page
