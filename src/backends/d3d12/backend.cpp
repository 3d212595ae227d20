// Listing, opening and closing a Direct3D 12 device.
#include "backends/d3d12/backend.hpp"

#include "backends/backends.hpp"
#include "backends/probes/probes.hpp"
#include "backends/tuning.hpp"
#include "kernel_list.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {
namespace d3d12 {
namespace {

#include "d3d12_builds.hpp"

/// What a runtime is too old to be asked about stays 0.
Features features_of(ID3D12Device& device) {
    const auto ask = [&](D3D12_FEATURE feature, auto& answer) {
        return SUCCEEDED(device.CheckFeatureSupport(feature, &answer, sizeof answer));
    };
    Features features;
    // A runtime refuses the question if it does not know the model that is named.
    for (const int highest : {0x66, 0x60}) {
        D3D12_FEATURE_DATA_SHADER_MODEL model{D3D_SHADER_MODEL(highest)};
        if (!ask(D3D12_FEATURE_SHADER_MODEL, model)) continue;
        features.shader_model = std::uint32_t(model.HighestShaderModel);
        break;
    }
    if (D3D12_FEATURE_DATA_D3D12_OPTIONS options{}; ask(D3D12_FEATURE_D3D12_OPTIONS, options))
        features.binding_tier = std::uint32_t(options.ResourceBindingTier);
    if (D3D12_FEATURE_DATA_D3D12_OPTIONS1 options{}; ask(D3D12_FEATURE_D3D12_OPTIONS1, options)) {
        features.wide_integers = options.Int64ShaderOps != 0;
        features.waves = options.WaveOps != 0;
        features.fewest_lanes = options.WaveLaneCountMin;
        features.most_lanes = options.WaveLaneCountMax;
    }
    return features;
}

std::string id_at(std::size_t index) { return "d3d12:" + std::to_string(index); }

Result<std::shared_ptr<Backend>> open_adapter(const Adapter& adapter, std::size_t index) {
    auto device = create_device(adapter);
    ZLANE_TRY(device);
    return D3d12Backend::create_on(adapter, std::move(*device), id_at(index));
}

DeviceInfo describe(const Adapter& adapter, std::string id) {
    DeviceInfo info;
    info.kind = DeviceKind::d3d12;
    info.id = std::move(id);
    info.name = adapter.name;
    info.driver = adapter.driver;
    info.software = adapter.software;
    info.memory_bytes = adapter.memory_bytes;
    info.max_buffer_bytes = largest_view(adapter.vendor_id);
    return info;
}

/// With `open`, each is described as opening it for a moment finds it.
Result<std::vector<DeviceInfo>> describe_adapters(bool open) {
    const auto adapters = list_adapters();
    ZLANE_TRY(adapters);
    std::vector<DeviceInfo> devices;
    for (const Adapter& adapter : *adapters) {
        const std::size_t index = devices.size();
        DeviceInfo& info = devices.emplace_back(describe(adapter, id_at(index)));
        if (!open) continue;
        if (const auto opened = open_adapter(adapter, index)) {
            info = (*opened)->info;
        } else {
            info.problem = opened.status().message();
        }
    }
    return devices;
}

}  // namespace

Result<std::shared_ptr<Backend>> D3d12Backend::create_on(const Adapter& adapter, Com<ID3D12Device> device,
                                                         std::string id) {
    const auto backend = std::make_shared<D3d12Backend>(std::move(device));
    backend->info = describe(adapter, std::move(id));
    ZLANE_TRY(backend->start(adapter));
    return {backend};
}

D3d12Backend::~D3d12Backend() {
    for (const auto& [kernel, pipeline] : pipelines_.entries()) pipeline->Release();
}

Status D3d12Backend::start(const Adapter& adapter) {
    ZLANE_TRY(check(device->GetDeviceRemovedReason(), "opening it"));
    const Features features = features_of(*device);
    if (std::string missing = missing_from(features); !missing.empty())
        return {Code::device_unavailable, missing};
    const auto vendor = choose_tuning(adapter.vendor_id);
    ZLANE_TRY(vendor);
    const Choice choice = choose_build(builds, features, *vendor);
    build_ = choice.build;
    info.wave_size = builds[build_].wave_size;
    traits.tuning = builds[build_].tuning;
    guess_size(traits, info.software);  // TotalLaneCount is not reliable.
    traits.max_groups = 65535;          // In each dimension.
    traits.shared_bytes = 4 * D3D12_CS_TGSM_REGISTER_COUNT;
    traits.indirect = true;

    ZLANE_TRY(create_objects());
    // No operation names these, and recording must not build them.
    ZLANE_TRY(prepare(kernels::copy_bytes));
    ZLANE_TRY(prepare(kernels::copy_vectors));
    if (info.software) ZLANE_TRY(check_long_loops(*this));
    const auto problem = choice.wave_problem.empty() ? find_wave_problem(*this) : choice.wave_problem;
    ZLANE_TRY(problem);
    if (!problem->empty()) rule_out_waves(info, traits, *problem);
    return {};
}

Status D3d12Backend::create_objects() {
    auto table = Views::create_on(*device);
    ZLANE_TRY(table);
    views = std::move(*table);
    for (auto& grid : grids_) {
        auto made = allocate(sizeof(D3D12_DISPATCH_ARGUMENTS), Memory::device);
        ZLANE_TRY(made);
        grid = std::move(*made);
    }

    // In version 1.0 of a root signature, descriptors may change after a list that names them is recorded.
    const D3D12_DESCRIPTOR_RANGE all_views{D3D12_DESCRIPTOR_RANGE_TYPE_UAV, Views::capacity, 0, 0, 0};
    std::array<D3D12_ROOT_PARAMETER, 2> parameters{};
    parameters[call_parameter].ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS;
    parameters[call_parameter].Constants = {0, 0, sizeof(Call) / 4};
    parameters[views_parameter].ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE;
    parameters[views_parameter].DescriptorTable = {1, &all_views};
    auto signature = create_root_signature(
        *device, {UINT(parameters.size()), parameters.data(), 0, nullptr, D3D12_ROOT_SIGNATURE_FLAG_NONE});
    ZLANE_TRY(signature);
    root_signature = std::move(*signature);

    D3D12_INDIRECT_ARGUMENT_DESC dispatch{};
    dispatch.Type = D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH;
    const D3D12_COMMAND_SIGNATURE_DESC one_dispatch{sizeof(D3D12_DISPATCH_ARGUMENTS), 1, &dispatch, 0};
    ZLANE_TRY(create(dispatch_signature, "CreateCommandSignature", [&](REFIID id, void** made) {
        return device->CreateCommandSignature(&one_dispatch, nullptr, id, made);
    }));

    D3D12_COMMAND_QUEUE_DESC compute{};
    compute.Type = D3D12_COMMAND_LIST_TYPE_COMPUTE;
    return create(queue, "CreateCommandQueue",
                  [&](REFIID id, void** made) { return device->CreateCommandQueue(&compute, id, made); });
}

Result<ID3D12PipelineState*> D3d12Backend::build_pipeline(const Kernel& kernel) const {
    D3D12_COMPUTE_PIPELINE_STATE_DESC shape{};
    shape.pRootSignature = root_signature.get();
    shape.CS = {kernel.dxil[build_].data(), kernel.dxil[build_].size()};
    Com<ID3D12PipelineState> pipeline;
    ZLANE_TRY(
        create(pipeline, (std::string("building the kernel ") + kernel.name).c_str(),
               [&](REFIID id, void** made) { return device->CreateComputePipelineState(&shape, id, made); }));
    return pipeline.release();
}

}  // namespace d3d12

Result<std::vector<DeviceInfo>> list_d3d12() { return d3d12::describe_adapters(false); }
Result<std::vector<DeviceInfo>> list_probed_d3d12() { return d3d12::describe_adapters(true); }

Result<std::shared_ptr<Backend>> open_d3d12(unsigned index) {
    const auto adapters = d3d12::list_adapters();
    ZLANE_TRY(adapters);
    if (index >= adapters->size()) return Status(Code::device_unavailable, "it has gone");
    return d3d12::open_adapter((*adapters)[index], index);
}

}  // namespace zlane::detail
