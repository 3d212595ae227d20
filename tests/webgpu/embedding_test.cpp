// zlane inside a WebGPU program, and on devices with few features or low limits.
#include <zstd.h>

#include <map>
#include <numeric>
#include <random>

#include "backends/webgpu/backend.hpp"
#include "backends/webgpu/templates.hpp"
#include "embedding/fixture.hpp"
#include "runtime/access.hpp"
#include "runtime/arithmetic.hpp"
#include "webgpu/program.hpp"
#include "webgpu/shader_forms.hpp"

namespace zlane::test {
namespace {

using ByteList = std::vector<std::uint8_t>;

class InWebGpu : public testing::Test {
protected:
    void SetUp() override { need_api("webgpu"); }

    /// Half of it is matches.
    static ByteList content_of(std::size_t size, std::uint32_t seed) {
        std::minstd_rand random(seed);
        ByteList content(size);
        for (std::size_t i = 0; i < size; ++i)
            content[i] = i % 64 < 32 || i < 999 ? std::uint8_t(random() % 50) : content[i - 999];
        return content;
    }

    static ByteList frame_of(const ByteList& content) {
        ByteList frame(ZSTD_compressBound(content.size()));
        frame.resize(ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(), 1));
        return frame;
    }

    static void take_all_as_large(const Device& device) {
        static_cast<detail::webgpu::WebGpuBackend&>(detail::Access::backend(device))
            .pipelines.large_dispatch = {0, 0};
    }

    static ByteList read(const Device& device, Span range) {
        ByteList found(range.size);
        must(device.download(found, range));
        return found;
    }
};

TEST(WebGpuTemplates, MarkedLinesAreRepeatedWithTheirBlocks) {
    const std::string text = "a$X$;\n  if b$X$ {\n    c {\n    }\n    d$X$;\n  }\ne; // $NONE$\nf;";
    EXPECT_EQ(
        detail::webgpu::repeat_marked_lines(text, {{"X", {1, 12}}, {"NONE", {}}}),
        "a1;\na12;\n  if b1 {\n    c {\n    }\n    d1;\n  }\n  if b12 {\n    c {\n    }\n    d12;\n  }\nf;");
}

TEST(WebGpuTemplates, FormulasSayHowOftenTextIsWritten) {
    const auto times = [](const std::string& formula) {
        const std::string text =
            "//= constant 37\n//= number 2\n//= number 0\n//= " + formula + "\n//{ 3\n\n//}\n";
        return detail::webgpu::settle_constants(text, {{1, 9}, {37, 7}}).size();
    };
    const std::map<std::string, std::size_t> cases{
        {"+ 0 1", 9}, {"- 0 1", 5}, {"* 0 1", 14}, {"/ 0 1", 3}, {"/ 0 2", 0},   {"| 1 2", 2},
        {"= 0 0", 1}, {"= 0 1", 0}, {"< 1 0", 1},  {"< 0 0", 0}, {"? 1 0 1", 7}, {"? 2 0 1", 2}};
    for (const auto& [formula, expected] : cases) EXPECT_EQ(times(formula), expected) << formula;

    const std::string nested =
        "//= number 0\n//= number 2\n//= - 0 1\n"
        "//{ 1\na\n//{ 1\nb\n//}\n//{ 0\n//{ 2\nc\n//}\n//}\n//}\n";
    EXPECT_EQ(detail::webgpu::settle_constants(nested, {}), "a\nb\nb\na\nb\nb\n");
}

TEST_F(InWebGpu, NagaAcceptsEveryKernel) {
    const WebGpuProgram program;
    EXPECT_NE(program.fault_in("fn f() { let a: u32 = 1.5; }"), "");
    for (const auto& [name, text] : shader_forms({.name = {}, .driver = {}, .subgroup_barrier = true}))
        EXPECT_EQ(program.fault_in(text), "") << name;
}

TEST_F(InWebGpu, TheCApiAdoptsItToo) {
    const WebGpuProgram program;
    zlane_device* device = program.adopt_through_c();
    const auto own_buffer = program.create_buffer(8, WGPUBufferUsage_Storage);
    zlane_buffer* buffer = nullptr;
    zlane_span target{};
    EXPECT_EQ(zlane_webgpu_wrap(device, own_buffer.get(), &buffer), ZLANE_OK);
    EXPECT_EQ(zlane_buffer_span(buffer, &target), ZLANE_OK);
    program.submit([&](WGPUCommandEncoder encoder) {
        zlane_commands* commands = nullptr;
        EXPECT_EQ(zlane_webgpu_commands(device, encoder, ZLANE_TIMING_NONE, &commands), ZLANE_OK);
        fill_through_c(device, commands, target);
    });
    expect_filled_through_c(device, target);
    zlane_device_destroy(device);
    zlane_buffer_destroy(buffer);
}

TEST_F(InWebGpu, RecordsIntoTheProgramsEncoderWithNoSubmitOrWait) {
    const WebGpuProgram program;
    const Device device = program.adopt();
    // With no copy usage, even the transfers of this test need kernels.
    const auto own_buffer = program.create_buffer(256 + sizeof(Workload::Image), WGPUBufferUsage_Storage);
    const Buffer buffer = must(webgpu::wrap(device, own_buffer.get()));
    EXPECT_EQ(webgpu::buffer_of(buffer), own_buffer.get());
    EXPECT_EQ(must(webgpu::wrap(device, own_buffer.get())).address(), buffer.address());
    const Span range = buffer.span().subspan(40, sizeof(Workload::Image));
    const Workload workload(range);
    const Buffer scratch = must(device.allocate(workload.scratch_bytes(device)));

    must(prepare(device, workload.sums()));
    program.submit([&](WGPUCommandEncoder encoder) {
        Commands commands = must(webgpu::commands(device, encoder));
        expect_refusals(workload, commands, scratch);
    });
    workload.prepare(device);
    for (const std::uint32_t seed : {1U, 2U}) {
        const auto image = workload.input(seed);
        must(device.upload(range, {image.get(), sizeof *image}));
        const WebGpuProgram::Calls before = WebGpuProgram::calls;
        std::optional<Commands> commands;
        program.submit([&](WGPUCommandEncoder encoder) {
            const Timing timing = seed == 1 ? Timing::none : Timing::stages;
            workload.record(commands.emplace(must(webgpu::timed_commands(device, encoder, timing))), scratch);
        });
        EXPECT_EQ(WebGpuProgram::calls.submissions, before.submissions);
        EXPECT_EQ(WebGpuProgram::calls.waits, before.waits);
        if (commands && seed == 2) expect_stage_times(*commands);
        if (seed == 2) {  // The first copy within a buffer has built a pipeline.
            EXPECT_EQ(WebGpuProgram::calls.pipelines, before.pipelines);
        }
        must(device.download({image.get(), sizeof *image}, range));
        EXPECT_GT(WebGpuProgram::calls.waits, before.waits);
        Workload::check(*image, seed);
    }
}

TEST_F(InWebGpu, OnlyItsOwnCommandsBuildExactPipelines) {
    const WebGpuProgram program;
    const Device device = program.adopt();
    std::vector<std::uint32_t> values(70'000, 1), expected(values.size());
    std::iota(expected.begin(), expected.end(), 1);
    const Buffer input = must(device.upload(values)), output = must(device.allocate(input.size()));
    const Scan sums{.input = input.address(), .output = output.address(), .count = values.size()};
    const Buffer scratch = must(device.allocate(must(scratch_bytes(device, sums))));
    must(prepare(device, sums));
    const auto built_by = [&](bool own) {
        must(device.upload(output, values));
        const int before = WebGpuProgram::calls.pipelines;
        if (own) {
            Commands commands = must(Commands::create(device));
            must(scan(commands, sums, scratch));
            must(commands.run());
        } else {
            program.submit([&](WGPUCommandEncoder encoder) {
                Commands commands = must(webgpu::commands(device, encoder));
                must(scan(commands, sums, scratch));
            });
        }
        std::vector<std::uint32_t> found(values.size());
        must(device.download(found, output));
        EXPECT_TRUE(found == expected);
        return WebGpuProgram::calls.pipelines - before;
    };
    EXPECT_EQ(built_by(true), 0);
    take_all_as_large(device);
    EXPECT_EQ(built_by(false), 0);
    EXPECT_GT(built_by(true), 0);
    EXPECT_EQ(built_by(true), 0);
    EXPECT_EQ(built_by(false), 0);
}

/// The input has a buffer of its own, so it is read in vectors.
TEST_F(InWebGpu, ExactPipelinesDecodeAndRefuseBadItems) {
    const Device device = must(Device::open("webgpu"));
    take_all_as_large(device);
    const ByteList content = content_of(9000, 1);
    ByteList frames = frame_of(content);
    const std::uint64_t size = frames.size();
    frames.resize(2 * size);
    std::copy_n(frames.data(), size - 1, &frames[size]);  // The second's bitstream has no end marker.
    frames.resize(detail::round_up(frames.size(), 16));
    const Buffer input = must(device.upload(frames)), output = must(device.allocate(3 * content.size()));
    const Buffer unlisted = must(device.upload(frames));
    const auto item = [&](Address source, std::uint64_t index) {
        return Item{source, size, output.address() + index * content.size(), content.size()};
    };
    const std::array items{item(input.address(), 0), item(input.address() + size, 1),
                           item(unlisted.address(), 2)};
    std::array<ItemResult, items.size()> found{};
    const Buffer table = must(device.upload(items)), results = must(device.allocate(sizeof found));
    const Limits limits{items.size(), 3 * size, output.size()};
    const Buffer scratch = must(device.allocate(must(decode_scratch_bytes(device, limits))));
    const Extents extents{{input}, {output}};
    Commands commands = must(Commands::create(device));
    must(decode(commands, {table.address(), results.address(), items.size(), &extents}, limits, scratch));
    must(commands.run());
    must(device.download(found, results));
    EXPECT_EQ(to_status(found[0]).code(), Code::ok);
    EXPECT_EQ(to_status(found[1]).code(), Code::corrupt);
    EXPECT_EQ(to_status(found[2]).code(), Code::not_listed);
    EXPECT_TRUE(read(device, output.span().subspan(0, content.size())) == content);
}

/// Two frames are recorded into each encoder, and their `Commands` are gone before `finish`.
TEST_F(InWebGpu, AnAssetLoaderRecordsIntoTheProgramsEncoder) {
    const WebGpuProgram program;
    const Device device = program.adopt();
    constexpr std::size_t room = 600'000;
    const std::array contents{content_of(5000, 1), content_of(room, 2), content_of(4096, 3)};
    ByteList fields(contents[2].size());
    must(shuffle_texture(Shuffle::bc1, fields, contents[2]));
    const std::array frames{frame_of(contents[0]), frame_of(contents[1]), frame_of(fields)};
    const auto own_buffer = program.create_buffer(4 * room, WGPUBufferUsage_Storage);
    const Buffer buffer = must(webgpu::wrap(device, own_buffer.get()));
    const auto place = [&](std::size_t index) { return buffer.span().subspan(index * room, room); };

    AssetLoader loader = must(AssetLoader::create(device, {.scratch_bytes = 4 << 20}));
    for (std::size_t i = 0; i < frames.size(); ++i)
        must(loader.submit({Source::host(frames[i]), place(i), 0, i == 2 ? Shuffle::bc1 : Shuffle::none}));
    must(loader.submit(
        {Source::host(frames[0]), place(3).subspan(0, 10)}));  // Only the device finds this out.
    loader.wait_for_reading();

    const Buffer host = must(device.allocate(16, Memory::host));
    const auto record = [&](WGPUCommandEncoder encoder) {
        const WebGpuProgram::Calls before = WebGpuProgram::calls;
        Commands commands = must(webgpu::commands(device, encoder));
        const AssetWork work = must(loader.record(commands, {1, 150'000}));
        EXPECT_EQ(WebGpuProgram::calls.submissions, before.submissions);
        EXPECT_EQ(WebGpuProgram::calls.waits, before.waits);
        EXPECT_THAT(commands.copy(place(3), host).message(), HasSubstr("Memory::host"));
        return work;
    };
    std::map<std::uint64_t, FinishedAsset> finished;
    int turns = 0;
    for (; turns < 10 && loader.pending() != 0; ++turns) {
        std::array<AssetWork, 2> works;
        program.submit([&](WGPUCommandEncoder encoder) {
            works[0] = record(encoder);
            works[1] = record(encoder);
        });
        read(device, place(0).subspan(0, 4));  // Waits for the queue.
        for (const AssetWork& work : works) {
            for (const FinishedAsset& asset : must(loader.finish(work))) finished[asset.id] = asset;
        }
    }
    EXPECT_GT(turns, 1);
    ASSERT_EQ(finished.size(), 4U);
    for (std::size_t i = 0; i < contents.size(); ++i) {
        EXPECT_TRUE(finished[i + 1].status) << finished[i + 1].status.message();
        EXPECT_TRUE(read(device, place(i).subspan(0, finished[i + 1].size)) == contents[i]) << i;
    }
    EXPECT_EQ(finished[4].status.code(), Code::output_too_small);
    EXPECT_EQ(finished[4].size, contents[0].size());
}

TEST_F(InWebGpu, HostMemoryComesFromTheAllocator) {
    alignas(16) std::array<std::uint8_t, 32> own{1, 2, 3, 4, 5, 6, 7, 8};
    AllocatedMemory offered{.span = {}, .data = own.data()};
    int freed = 0;
    const WebGpuProgram program;
    const Device device = program.adopt();
    must(device.set_allocator(
        {[&](std::uint64_t, Memory memory) {
             return Result(memory == Memory::host ? offered : AllocatedMemory{});
         },
         [&](const AllocatedMemory& allocated, Memory) { freed += allocated.data == offered.data; }}));
    {
        const Buffer host = must(device.allocate(16, Memory::host)), other = must(device.allocate(8));
        EXPECT_EQ(host.data(), own.data());
        for (const auto& [to, from] : {std::pair(other.span(), host.span().subspan(0, 8)),
                                       std::pair(host.span().subspan(8), other.span())}) {
            Commands commands = must(Commands::create(device));
            must(commands.copy(to, from));
            must(commands.run());
        }
        EXPECT_EQ(own[15], 8);
        EXPECT_EQ(freed, 0);
    }
    EXPECT_EQ(freed, 1);

    offered.data = &own[4];
    EXPECT_THAT(device.allocate(16, Memory::host).status().message(), HasSubstr("not a multiple of 16"));
    offered = {{16, 16}, own.data()};
    EXPECT_THAT(device.allocate(16, Memory::host).status().message(), HasSubstr("a pointer alone"));
    EXPECT_EQ(freed, 3);
    offered = {};
    EXPECT_NE(must(device.allocate(16, Memory::host)).data(), nullptr);
}

TEST_F(InWebGpu, RefusesWhatItCannotUse) {
    const WebGpuProgram program;
    const Device device = program.adopt();
    EXPECT_THAT(webgpu::adopt(nullptr, nullptr).status().message(), HasSubstr("is null"));
    EXPECT_THAT(webgpu::wrap(device, nullptr).status().message(), HasSubstr("is null"));
    EXPECT_THAT(webgpu::commands(must(Device::open("cpu")), nullptr).status().message(),
                HasSubstr("not a WebGPU device"));
    EXPECT_THAT(
        webgpu::wrap(device, program.create_buffer(16, WGPUBufferUsage_Uniform).get()).status().message(),
        HasSubstr("lacks WGPUBufferUsage_Storage"));
    const Span freed = must(device.allocate(16));
    EXPECT_THAT(fill(device, {.target = freed, .length = 16}).message(),
                HasSubstr("none of this device's buffers"));
    const Buffer host = must(device.allocate(16, Memory::host));
    program.submit([&](WGPUCommandEncoder encoder) {
        EXPECT_THAT(must(webgpu::commands(device, encoder)).copy(must(device.allocate(16)), host).message(),
                    HasSubstr("Memory::host"));
    });
}

TEST_F(InWebGpu, WithoutSubgroupsOrSharedMemoryScanAndFillStillRun) {
    for (const bool subgroups : {false, true}) {
        const WebGpuProgram program([](WGPULimits& limits) { limits.maxComputeWorkgroupStorageSize = 16384; },
                                    subgroups);
        const Device device = program.adopt();
        const char* reason =
            subgroups ? "maxComputeWorkgroupStorageSize is 16384" : "lacks the WebGPU feature subgroups";
        EXPECT_THAT(device.info().limitation, HasSubstr(reason));
        std::vector<std::uint32_t> values(70'001), expected(values.size());
        EXPECT_THAT(sort(device, values).message(), HasSubstr(reason));
        EXPECT_THAT(compact(device, values, expected).status().message(), HasSubstr(reason));
        EXPECT_THAT(decompress(device, frame_of({1})).status().message(), HasSubstr(reason));

        const Buffer buffer = must(device.allocate(4 * values.size()));
        must(fill(device, {.target = buffer, .pattern = 3, .pattern_bytes = 4, .length = buffer.size()}));
        must(device.download(values, buffer));
        must(scan(device, values));
        for (std::uint32_t i = 0; i < expected.size(); ++i) expected[i] = 3 * (i + 1);
        EXPECT_TRUE(values == expected);
    }
}

/// Two lists write interleaved parts of one buffer, and the host another, all at the same time.
TEST_F(InWebGpu, HostMemoryGetsOnlyWhatWasWritten) {
    const Device device = must(Device::open("webgpu"));
    const Buffer host = must(device.allocate(12, Memory::host));
    auto* bytes = static_cast<std::uint8_t*>(host.data());
    std::fill_n(bytes, 12, 0);
    std::vector<Commands> lists;
    for (const std::uint64_t start : {1U, 6U}) {
        lists.push_back(must(Commands::create(device)));
        must(fill(lists.back(), {.target = host, .pattern = start, .start = start, .length = 3}));
        must(lists.back().submit());
    }
    bytes[5] = 9;
    for (Commands& list : lists) must(list.wait());
    EXPECT_EQ(ByteList(bytes, bytes + 12), (ByteList{0, 1, 1, 1, 0, 9, 6, 6, 6, 0, 0, 0}));
}

/// WebGPU's least number of bindings, and bindings so small that little data exceeds them.
class InSmallWebGpu : public InWebGpu {
protected:
    static constexpr std::size_t binding = 2 << 20;

    static void TearDownTestSuite() { shared_device.reset(); }

    static const Device& device() {
        const auto lower = [](WGPULimits& limits) {
            limits.maxStorageBufferBindingSize = binding;
            limits.maxStorageBuffersPerShaderStage = 8;
        };
        if (!shared_device) shared_device = WebGpuProgram(lower).adopt();
        return *shared_device;
    }

private:
    static inline std::optional<Device> shared_device;
};

TEST_F(InSmallWebGpu, TheLoaderCutsUpWhatExceedsTheBindings) {
    const ByteList content = content_of(9 * binding + 5, 1);
    const Buffer one_frame = must(decompress_to_buffer(device(), frame_of(content)));
    EXPECT_TRUE(read(device(), one_frame) == content);

    // Each item has a buffer for its source, and another for its content, at an odd place.
    std::vector<ByteList> contents;
    std::vector<Buffer> buffers;
    Load load;
    for (std::uint32_t item = 0; item < 30; ++item) {
        contents.push_back(content_of(1 + 777 * item, item));
        load.sources.push_back(
            Source::device(buffers.emplace_back(must(device().upload(frame_of(contents.back()))))));
        buffers.push_back(must(device().allocate(contents.back().size() + 3)));
        load.destinations.push_back(Destination::device(buffers.back().span().subspan(3)));
    }
    must(must(must(Loader::create(device())).run(load)).status());
    for (std::size_t item = 0; item < contents.size(); ++item)
        EXPECT_TRUE(read(device(), buffers[2 * item + 1].span().subspan(3)) == contents[item]) << item;
}

TEST_F(InSmallWebGpu, AnArrayMaySpanBindingsUntilTheyRunOut) {
    std::vector<std::uint32_t> values(3 * binding / 4 + 1, 1), expected(values.size());
    std::iota(expected.begin(), expected.end(), 1);
    must(scan(device(), values));
    EXPECT_TRUE(values == expected);
    values.resize(9 * binding / 4);
    EXPECT_THAT(scan(device(), values).message(),
                HasSubstr("this device has 8, each of one buffer and up to 2097152 bytes"));
}

TEST_F(InSmallWebGpu, AnItemOutsideTheExtentsFailsAlone) {
    const ByteList content = content_of(1001, 2), frame = frame_of(content);
    const Buffer input = must(device().upload(frame)), unlisted = must(device().upload(frame));
    const Buffer output = must(device().upload(ByteList(2 * binding)));
    const Address across = output.address() + binding - 500;  // From one view into the next.
    const std::vector<Item> items{
        {unlisted.address(), frame.size(), output.address(), content.size()},
        {input.address(), frame.size(), across, content.size()},
        {input.address(), frame.size(), output.address() + output.size() - 1000, content.size()},
        {input.address(), frame.size(), input.address(), 1},
        {input.address(), UINT64_MAX, output.address(), content.size()}};
    const Buffer table = must(device().upload(items));
    const Buffer results = must(device().allocate(items.size() * sizeof(ItemResult)));
    const Limits limits{items.size(), 1 << 16, 1 << 16};
    const Buffer scratch = must(device().allocate(must(decode_scratch_bytes(device(), limits))));
    const Extents extents{{input}, {output}};
    Commands commands = must(Commands::create(device()));
    must(decode(commands, {table.address(), results.address(), items.size(), &extents}, limits, scratch));
    must(commands.run());

    std::vector<ItemResult> found(items.size());
    must(device().download(found, results));
    for (std::size_t i = 0; i < found.size(); ++i)
        EXPECT_STREQ(name_of(found[i].status), i == 1 ? "ok" : "not_listed") << i;
    ByteList expected(output.size());
    std::ranges::copy(content, &expected[binding - 500]);
    EXPECT_TRUE(read(device(), output) == expected);
    EXPECT_TRUE(read(device(), input) == frame);
}

}  // namespace
}  // namespace zlane::test
