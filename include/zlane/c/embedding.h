// Inside a program of CUDA, Vulkan, Direct3D 12 or WebGPU. zlane.h has the rules.
//
// This needs none of their headers, and takes their handles as they are. Every function exists in every
// build, and fails with ZLANE_DEVICE_UNAVAILABLE if its API was left out.
#ifndef ZLANE_C_EMBEDDING_H
#define ZLANE_C_EMBEDDING_H

#include "zlane/c/devices.h"

// cuda.hpp. A context or a stream may be null, as there.

struct CUctx_st;
struct CUstream_st;

ZLANE_C_API zlane_code zlane_cuda_adopt(struct CUctx_st* context, zlane_device** device);
ZLANE_C_API zlane_code zlane_cuda_commands(const zlane_device* device, struct CUstream_st* stream,
                                           uint32_t timing, zlane_commands** commands);

typedef struct zlane_cuda_mark zlane_cuda_mark;

ZLANE_C_API zlane_code zlane_cuda_mark_create(const zlane_device* device, struct CUstream_st* stream,
                                              zlane_cuda_mark** mark);
/// It suits `zlane_load::wait_for`, with the `zlane_cuda_mark` as `user`.
ZLANE_C_API zlane_code zlane_cuda_mark_wait(void* mark);
ZLANE_C_API void zlane_cuda_mark_destroy(zlane_cuda_mark* mark);

// vulkan.hpp. A VkBuffer or a VkPipelineCache is cast to uint64_t.

struct VkAllocationCallbacks;
struct VkCommandBuffer_T;
struct VkDevice_T;
struct VkInstance_T;
struct VkPhysicalDevice_T;
struct VkPhysicalDeviceFeatures2;
struct VkQueue_T;

/// VkBufferUsageFlags.
enum { ZLANE_VULKAN_DATA_USAGE = 0x20020, ZLANE_VULKAN_SCRATCH_USAGE = 0x20120 };

typedef struct zlane_vulkan_gpu {
    uint64_t struct_size;
    void (*get_instance_proc_addr)(void);  ///< Cast from vkGetInstanceProcAddr.
    struct VkInstance_T* instance;
    struct VkPhysicalDevice_T* physical_device;
    uint32_t api_version;
    uint32_t unused;
} zlane_vulkan_gpu;
#define ZLANE_VULKAN_GPU_INIT \
    { .struct_size = sizeof(zlane_vulkan_gpu), .api_version = 1 << 22 | 3 << 12 }

/// Its arrays last as long as the handle that they came from.
typedef struct zlane_vulkan_requirements_info {
    uint64_t struct_size;
    const char* const* features;
    size_t feature_count;
    const char* const* extensions;
    size_t extension_count;
} zlane_vulkan_requirements_info;

typedef struct zlane_vulkan_requirements zlane_vulkan_requirements;

ZLANE_C_API zlane_code zlane_vulkan_get_requirements(const zlane_vulkan_gpu* gpu, uint32_t operations,
                                                     zlane_vulkan_requirements** requirements);
ZLANE_C_API zlane_code zlane_vulkan_get_recommendations(const zlane_vulkan_gpu* gpu,
                                                        zlane_vulkan_requirements** recommendations);
ZLANE_C_API zlane_code zlane_vulkan_requirements_get_info(const zlane_vulkan_requirements* requirements,
                                                          zlane_vulkan_requirements_info* info);
ZLANE_C_API zlane_code zlane_vulkan_enable(const zlane_vulkan_requirements* requirements,
                                           struct VkPhysicalDeviceFeatures2* features);
ZLANE_C_API void zlane_vulkan_requirements_destroy(zlane_vulkan_requirements* requirements);

/// Any of its fields may be null.
typedef struct zlane_vulkan_options {
    uint64_t struct_size;
    uint64_t pipeline_cache;
    struct VkQueue_T* queue;
    uint32_t queue_family;
    uint32_t debug_labels;
    const struct VkAllocationCallbacks* allocation_callbacks;
} zlane_vulkan_options;
#define ZLANE_VULKAN_OPTIONS_INIT \
    { .struct_size = sizeof(zlane_vulkan_options) }

ZLANE_C_API zlane_code zlane_vulkan_adopt(const zlane_vulkan_gpu* gpu, struct VkDevice_T* vulkan_device,
                                          const struct VkPhysicalDeviceFeatures2* enabled,
                                          const zlane_vulkan_options* options, zlane_device** device);
ZLANE_C_API zlane_code zlane_vulkan_span(const zlane_device* device, uint64_t buffer, uint64_t offset,
                                         uint64_t size, zlane_span* span);
ZLANE_C_API zlane_code zlane_vulkan_commands(const zlane_device* device,
                                             struct VkCommandBuffer_T* command_buffer, uint32_t timing,
                                             zlane_commands** commands);

// d3d12.hpp

struct ID3D12Device;
struct ID3D12GraphicsCommandList;
struct ID3D12Resource;

ZLANE_C_API zlane_code zlane_d3d12_adopt(struct ID3D12Device* d3d12_device, zlane_device** device);
ZLANE_C_API zlane_code zlane_d3d12_wrap(const zlane_device* device, struct ID3D12Resource* resource,
                                        uint64_t offset, uint64_t size, zlane_buffer** buffer);
ZLANE_C_API zlane_code zlane_d3d12_commands(const zlane_device* device,
                                            struct ID3D12GraphicsCommandList* list, uint32_t timing,
                                            zlane_commands** commands);

// webgpu.hpp

struct WGPUAdapterImpl;
struct WGPUBufferImpl;
struct WGPUCommandEncoderImpl;
struct WGPUDeviceImpl;

typedef struct zlane_webgpu_options {
    uint64_t struct_size;
    void* (*find_function)(const char* name);  ///< It may be null.
} zlane_webgpu_options;
#define ZLANE_WEBGPU_OPTIONS_INIT \
    { .struct_size = sizeof(zlane_webgpu_options) }

ZLANE_C_API zlane_code zlane_webgpu_add_library(const char* path);
ZLANE_C_API zlane_code zlane_webgpu_adopt(struct WGPUAdapterImpl* adapter,
                                          struct WGPUDeviceImpl* webgpu_device,
                                          const zlane_webgpu_options* options, zlane_device** device);
ZLANE_C_API zlane_code zlane_webgpu_wrap(const zlane_device* device, struct WGPUBufferImpl* webgpu_buffer,
                                         zlane_buffer** buffer);
ZLANE_C_API zlane_code zlane_webgpu_commands(const zlane_device* device,
                                             struct WGPUCommandEncoderImpl* encoder, uint32_t timing,
                                             zlane_commands** commands);

#endif
