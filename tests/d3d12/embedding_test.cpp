// zlane inside a Direct3D 12 engine, and on devices that lack features or are removed.
#include <zlane/d3d12.hpp>

#include "d3d12/spy.hpp"
#include "embedding/fixture.hpp"

namespace zlane::test {
namespace {

using example::D3d12Engine;

class InD3d12 : public testing::Test {
protected:
    void SetUp() override {
        need_api("d3d12");
        if (!IsSkipped() && !HasFailure()) engine.emplace();
    }

    Device adopt() { return must(d3d12::adopt(engine->device)); }

    std::optional<D3d12Engine> engine;
};

TEST_F(InD3d12, RecordsIntoTheEnginesListsAndCreatesNothingMeanwhile) {
    DeviceSpy spy(engine->device);
    const Device device = adopt();
    ID3D12Resource* own_buffer = engine->create_buffer(256 + sizeof(Workload::Image));
    const Buffer buffer = must(d3d12::wrap(device, own_buffer, 48));
    EXPECT_EQ(d3d12::resource_of(buffer), own_buffer);
    const Span range = buffer.span().subspan(40, sizeof(Workload::Image));
    EXPECT_EQ(range.offset, 88U);
    const Workload workload(range);
    const Buffer scratch = must(device.allocate(workload.scratch_bytes(device)));

    must(prepare(device, workload.sums()));
    engine->record([&](ID3D12GraphicsCommandList* list) {
        Commands commands = must(d3d12::commands(device, list));
        expect_refusals(workload, commands, scratch);
    });
    const int before_preparing = spy.creations;
    workload.prepare(device);
    EXPECT_GT(spy.creations, before_preparing);

    ID3D12Resource* readback = engine->create_buffer(sizeof(Workload::Image), D3D12_HEAP_TYPE_READBACK);
    for (const auto type : {D3D12_COMMAND_LIST_TYPE_DIRECT, D3D12_COMMAND_LIST_TYPE_COMPUTE}) {
        const int before = spy.creations;
        const auto record = [&](ID3D12GraphicsCommandList* list) {
            Commands commands = must(d3d12::commands(device, list));
            workload.record(commands, scratch);
            example::transition(list, own_buffer, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                                D3D12_RESOURCE_STATE_COPY_SOURCE);
            list->CopyBufferRegion(readback, 0, own_buffer, range.offset, range.size);
        };
        ID3D12GraphicsCommandList* list = engine->record(record, type);
        EXPECT_EQ(spy.creations, before);
        for (const std::uint32_t seed : {1U, 2U}) {
            must(device.upload(range, {workload.input(seed).get(), sizeof(Workload::Image)}));
            engine->submit_and_wait(list);
            Workload::check(*reinterpret_cast<const Workload::Image*>(D3d12Engine::map(readback)), seed);
        }
    }
}

TEST_F(InD3d12, StagesAreTimedInTheEnginesList) {
    const Device device = adopt();
    const Buffer memory = must(device.allocate(sizeof(Workload::Image)));
    const Workload workload(memory);
    const Buffer scratch = must(device.allocate(workload.scratch_bytes(device)));
    workload.prepare(device);
    must(device.upload(memory, {workload.input(1).get(), sizeof(Workload::Image)}));
    std::optional<Commands> commands;
    engine->submit_and_wait(engine->record([&](ID3D12GraphicsCommandList* list) {
        workload.record(commands.emplace(must(d3d12::timed_commands(device, list, Timing::stages))), scratch);
    }));
    if (commands) expect_stage_times(*commands);
}

TEST_F(InD3d12, TheCApiAdoptsItToo) {
    zlane_device* device = nullptr;
    ASSERT_EQ(zlane_d3d12_adopt(engine->device, &device), ZLANE_OK) << zlane_last_error();
    zlane_buffer* buffer = nullptr;
    zlane_span target{};
    EXPECT_EQ(zlane_d3d12_wrap(device, engine->create_buffer(64), 16, 8, &buffer), ZLANE_OK);
    EXPECT_EQ(zlane_buffer_span(buffer, &target), ZLANE_OK);
    engine->submit_and_wait(engine->record([&](ID3D12GraphicsCommandList* list) {
        zlane_commands* commands = nullptr;
        EXPECT_EQ(zlane_d3d12_commands(device, list, ZLANE_TIMING_NONE, &commands), ZLANE_OK);
        fill_through_c(device, commands, target);
    }));
    expect_filled_through_c(device, target);
    zlane_device_destroy(device);
    zlane_buffer_destroy(buffer);
}

TEST_F(InD3d12, RefusesWhatItCannotUse) {
    const Device device = adopt();
    const auto message_of = [](const auto& result) { return result.status().message(); };
    EXPECT_THAT(message_of(d3d12::adopt(nullptr)), HasSubstr("is null"));
    EXPECT_THAT(message_of(d3d12::wrap(device, nullptr)), HasSubstr("is null"));
    EXPECT_THAT(message_of(d3d12::commands(must(Device::open("cpu")), nullptr)),
                HasSubstr("not a Direct3D 12 device"));
    EXPECT_THAT(message_of(d3d12::wrap(device, engine->create_buffer(16, D3D12_HEAP_TYPE_UPLOAD))),
                HasSubstr("lacks D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS"));
    ID3D12Resource* buffer = engine->create_buffer(39);
    for (const std::uint64_t offset : {4U, 48U})
        EXPECT_THAT(message_of(d3d12::wrap(device, buffer, offset)), HasSubstr("multiple of 16 within"));
    EXPECT_EQ(must(d3d12::wrap(device, buffer, 16)).size(), 20U);
    EXPECT_EQ(must(d3d12::wrap(device, buffer, 32, 3)).size(), 0U);

    const auto on_copy_list = [&](ID3D12GraphicsCommandList* list) {
        EXPECT_THAT(message_of(d3d12::commands(device, list)),
                    HasSubstr("neither a direct nor a compute list"));
    };
    engine->record(on_copy_list, D3D12_COMMAND_LIST_TYPE_COPY);
    const Span freed = must(device.allocate(16));
    EXPECT_THAT(must(Commands::create(device)).copy(must(device.allocate(16)), freed).message(),
                HasSubstr("outside this device's buffers"));
}

TEST_F(InD3d12, ViewsRunOutAndComeBack) {
    const Device device = adopt();
    ID3D12Resource* resource = engine->create_buffer(16);
    std::vector<Buffer> buffers;
    Status refusal;
    while (refusal && buffers.size() < 70'000) {
        auto buffer = d3d12::wrap(device, resource);
        refusal = buffer.status();
        if (buffer) buffers.push_back(*std::move(buffer));
    }
    EXPECT_EQ(refusal.code(), Code::out_of_memory);
    ASSERT_GT(buffers.size(), 65'500U);
    const Address vacated = std::exchange(buffers[777], {}).address();
    EXPECT_EQ(must(d3d12::wrap(device, resource)).address(), vacated);
}

TEST_F(InD3d12, WhatIsMissingIsNamed) {
    DeviceSpy spy(engine->device);
    spy.change_options = [](auto& options) { options.Int64ShaderOps = FALSE; };
    const Status refusal = d3d12::adopt(engine->device).status();
    EXPECT_EQ(refusal.code(), Code::device_unavailable);
    EXPECT_THAT(refusal.message(), HasSubstr("Int64ShaderOps"));

    spy.change_options = [](auto& options) { options.WaveOps = FALSE; };
    const Device device = adopt();
    std::vector<std::uint32_t> values(70'001, 3);
    EXPECT_THAT(sort(device, values).message(), HasSubstr("lacks wave operations"));
    must(scan(device, values));
    EXPECT_EQ(values.back(), 3 * values.size());
}

TEST_F(InD3d12, WavesMayShareOneOfTheDrivers) {
    DeviceSpy spy(engine->device);
    spy.change_options = [](auto& options) { options.WaveLaneCountMin = options.WaveLaneCountMax = 4; };
    const Device device = adopt();
    EXPECT_EQ(device.info().wave_size, 4U);
    const Buffer buffer = must(device.allocate(sizeof(Workload::Image)));
    const Workload workload(buffer);
    const Buffer scratch = must(device.allocate(workload.scratch_bytes(device)));
    const auto image = workload.input(1);
    must(device.upload(buffer, {image.get(), sizeof *image}));
    Commands commands = must(Commands::create(device));
    workload.record(commands, scratch);
    must(commands.run());
    must(device.download({image.get(), sizeof *image}, buffer));
    Workload::check(*image, 1);
}

TEST_F(InD3d12, ARemovedDeviceIsLost) {
    DeviceSpy spy(engine->device);
    const Device device = adopt();
    const Buffer buffer = must(device.allocate(16));
    spy.removal = DXGI_ERROR_DEVICE_HUNG;
    const Status status = fill(device, {.target = buffer, .length = 16});
    EXPECT_EQ(status.code(), Code::device_lost);
    EXPECT_THAT(status.message(), HasSubstr("took too long"));
    EXPECT_EQ(d3d12::adopt(engine->device).status().code(), Code::device_lost);
}

}  // namespace
}  // namespace zlane::test
