// The names that the manual's C++ takes for granted. snippets_test.sh only compiles it, so none is defined.
#pragma once

#include "dialect/host.hpp"
#include "zlane/d3d12.hpp"
#include "zlane/webgpu.hpp"
#include "zlane/zlane.hpp"

#define SNIPPET_NUMBER(number) zlane::Status snippet_##number()
#define SNIPPET_AT(number) SNIPPET_NUMBER(number)
#define SNIPPET SNIPPET_AT(__COUNTER__)
#define KERNEL(name, Args, threads) void name(Args args)

namespace zlane::dialect {
uint group_index();
uint thread_index();
}  // namespace zlane::dialect

extern zlane::Device device;
extern zlane::Commands commands;
extern zlane::Buffer items, results, scratch;
extern zlane::Address visible, depths, kept_depths, word, state;
extern zlane::Span texture;
extern double gpu_seconds;
extern std::uint64_t count, points, compressed_total, decoded_total;
extern std::vector<std::uint8_t> compressed, my_memory, for_meshes, for_levels;
extern std::vector<std::filesystem::path> paths;
extern WGPUAdapter my_adapter;
extern WGPUDevice my_device;
extern WGPUBuffer my_buffer;
extern WGPUCommandEncoder my_encoder;
extern ID3D12Device* my_d3d12_device;
extern ID3D12Resource* my_resource;
extern ID3D12GraphicsCommandList* my_list;

zlane::Status fail(const std::string& message);
zlane::Bytes more_input();
void use(const void* data, std::uint64_t size);
void draw_frame(zlane::LoadProgress progress);
void report(const std::filesystem::path& file, const zlane::Status& cause);
