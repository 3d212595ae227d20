// zlane/c/devices.h.
#include "capi/boundary.hpp"

using namespace zlane;
using namespace zlane::capi;

struct zlane_device_list {
    std::vector<DeviceInfo> value;
};

namespace {

zlane_device_info describe_device(const DeviceInfo& info) {
    std::uint32_t operations = 0;
    const Operations& can = info.operations;
    for (const bool offered : {can.fill, can.compact, can.sort, can.scan, can.decode})
        operations = 2 * operations + offered;
    return {sizeof(zlane_device_info),
            static_cast<std::uint32_t>(info.kind),
            info.wave_size,
            info.memory_bytes,
            info.max_buffer_bytes,
            info.software,
            operations,
            info.id.c_str(),
            info.name.c_str(),
            info.problem.c_str(),
            info.limitation.c_str(),
            info.driver.c_str()};
}

Allocator allocator_of(const zlane_allocator& given) {
    Allocator allocator;
    if (given.allocate) {
        allocator.allocate = [given](std::uint64_t bytes, Memory memory) -> Result<AllocatedMemory> {
            zlane_allocated_memory allocated{};
            const zlane_code code =
                given.allocate(given.user, bytes, static_cast<std::uint32_t>(memory), &allocated);
            if (code != ZLANE_OK) return status_from(code, "allocate");
            return AllocatedMemory{from_c(allocated.span), allocated.data, allocated.handle};
        };
    }
    if (given.free) {
        allocator.free = [given](const AllocatedMemory& allocated, Memory memory) {
            const zlane_allocated_memory returned{to_c(allocated.span), allocated.data, allocated.handle};
            given.free(given.user, &returned, static_cast<std::uint32_t>(memory));
        };
    }
    return allocator;
}

}  // namespace

zlane_span zlane_subspan(zlane_span span, uint64_t skip, uint64_t bytes) {
    return to_c(from_c(span).subspan(skip, bytes));
}

zlane_code zlane_buffer_span(const zlane_buffer* buffer, zlane_span* span) {
    return guarded([&] { ZLANE_GIVEN(span) = to_c(ZLANE_VALUE(buffer).span()); });
}

zlane_code zlane_buffer_data(const zlane_buffer* buffer, void** data) {
    return guarded([&] { ZLANE_GIVEN(data) = ZLANE_VALUE(buffer).data(); });
}

zlane_code zlane_buffer_truncate(zlane_buffer* buffer, uint64_t bytes) {
    return guarded([&] { ZLANE_VALUE(buffer).truncate(bytes); });
}

zlane_code zlane_buffer_mark_shared(zlane_buffer* buffer) {
    return guarded([&] { ZLANE_VALUE(buffer).mark_shared(); });
}

void zlane_buffer_destroy(zlane_buffer* buffer) { delete buffer; }

zlane_code zlane_list_devices(zlane_device_list** list, size_t* count) {
    return guarded([&] {
        auto& list_out = ZLANE_CLEARED(list);
        auto& count_out = ZLANE_GIVEN(count);
        list_out = new zlane_device_list{list_devices()};
        count_out = list_out->value.size();
    });
}

zlane_code zlane_device_list_get(const zlane_device_list* list, size_t index, zlane_device_info* info) {
    return guarded([&] { ZLANE_GIVEN(info) = describe_device(element_at(ZLANE_VALUE(list), index)); });
}

void zlane_device_list_destroy(zlane_device_list* list) { delete list; }

zlane_code zlane_device_open(const char* id, const zlane_device_options* options, zlane_device** device) {
    return guarded([&] {
        auto& device_out = ZLANE_CLEARED(device);
        device_out = new zlane_device{must(Device::open(&ZLANE_GIVEN(id), {ZLANE_GIVEN(options).threads}))};
    });
}

zlane_code zlane_device_get_info(const zlane_device* device, zlane_device_info* info) {
    return guarded([&] { ZLANE_GIVEN(info) = describe_device(ZLANE_VALUE(device).info()); });
}

zlane_code zlane_device_allocate(const zlane_device* device, uint64_t bytes, uint32_t memory,
                                 zlane_buffer** buffer) {
    return guarded([&] {
        auto& buffer_out = ZLANE_CLEARED(buffer);
        buffer_out =
            new zlane_buffer{must(ZLANE_VALUE(device).allocate(bytes, ZLANE_CHOICE(memory, Memory::host)))};
    });
}

zlane_code zlane_device_allocate_pooled(const zlane_device* device, uint64_t bytes, uint32_t memory,
                                        zlane_buffer** buffer) {
    return guarded([&] {
        auto& buffer_out = ZLANE_CLEARED(buffer);
        buffer_out = new zlane_buffer{
            must(ZLANE_VALUE(device).allocate_pooled(bytes, ZLANE_CHOICE(memory, Memory::host)))};
    });
}

zlane_code zlane_device_trim_pool(const zlane_device* device, uint64_t* bytes) {
    return guarded([&] {
        auto& bytes_out = ZLANE_GIVEN(bytes);
        bytes_out = ZLANE_VALUE(device).trim_pool();
    });
}

zlane_code zlane_device_upload(const zlane_device* device, zlane_span to, const void* from, size_t bytes) {
    return guarded([&] { must(ZLANE_VALUE(device).upload(from_c(to), ZLANE_BYTES(from, bytes))); });
}

zlane_code zlane_device_download(const zlane_device* device, void* to, size_t bytes, zlane_span from) {
    return guarded([&] { must(ZLANE_VALUE(device).download(ZLANE_BYTES(to, bytes), from_c(from))); });
}

zlane_code zlane_device_set_allocator(const zlane_device* device, const zlane_allocator* allocator) {
    return guarded([&] { must(ZLANE_VALUE(device).set_allocator(allocator_of(ZLANE_GIVEN(allocator)))); });
}

void zlane_device_destroy(zlane_device* device) { delete device; }

zlane_code zlane_commands_create(const zlane_device* device, uint32_t timing, zlane_commands** commands) {
    return guarded([&] {
        auto& commands_out = ZLANE_CLEARED(commands);
        commands_out = new zlane_commands{
            must(Commands::create(ZLANE_VALUE(device), ZLANE_CHOICE(timing, Timing::stages)))};
    });
}

zlane_code zlane_commands_copy(zlane_commands* commands, zlane_span to, zlane_span from) {
    return guarded([&] { must(ZLANE_VALUE(commands).copy(from_c(to), from_c(from))); });
}

zlane_code zlane_commands_submit(zlane_commands* commands) {
    return guarded([&] { must(ZLANE_VALUE(commands).submit()); });
}

zlane_code zlane_commands_wait(zlane_commands* commands) {
    return guarded([&] { must(ZLANE_VALUE(commands).wait()); });
}

zlane_code zlane_commands_run(zlane_commands* commands) {
    return guarded([&] { must(ZLANE_VALUE(commands).run()); });
}

zlane_code zlane_commands_seconds(zlane_commands* commands, double* seconds) {
    return guarded([&] { ZLANE_GIVEN(seconds) = must(ZLANE_VALUE(commands).seconds()); });
}

zlane_code zlane_commands_stage_times(zlane_commands* commands, zlane_stage_time* times, size_t capacity,
                                      size_t* count) {
    return guarded([&] {
        auto& count_out = ZLANE_GIVEN(count);
        auto& stages = ZLANE_GIVEN(commands).stages;
        stages = must(commands->value.stage_times());
        count_out = give_list(ZLANE_ELEMENTS(times, capacity), stages, [](const StageTime& stage) {
            return zlane_stage_time{stage.name.c_str(), stage.seconds};
        });
    });
}

void zlane_commands_destroy(zlane_commands* commands) { delete commands; }
