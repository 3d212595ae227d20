// ktx2_load FILE.ktx2: on the engine's own VkDevice, decodes every mip level of a texture and copies it into
// a VkImage, in one command buffer. Then it reads the image back, and checks it.
#include "engine.hpp"
#include "ktx2.hpp"

using namespace example;
using zlane::Memory;
using zlane::vulkan::data_usage;

VkExtent3D extent_of(const Texture& texture, std::uint32_t level) {
    return {texture.extent(level).width, texture.extent(level).height, 1};
}

/// Where each level lies in one buffer of decoded texels.
struct Layout {
    explicit Layout(const Texture& texture) {
        for (std::uint32_t level = 0; level < texture.levels.size(); ++level) {
            regions.push_back({.bufferOffset = bytes,
                               .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, texture.layers},
                               .imageExtent = extent_of(texture, level)});
            bytes += texture.levels[level].decoded_size;
        }
    }

    std::vector<VkBufferImageCopy> regions;
    VkDeviceSize bytes = 0;
};

VkImage create_image(Engine& engine, const Texture& texture) {
    return engine.create_image(
        {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
         .flags = texture.cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
         .imageType = VK_IMAGE_TYPE_2D,
         .format = VkFormat(texture.format),
         .extent = extent_of(texture, 0),
         .mipLevels = std::uint32_t(texture.levels.size()),
         .arrayLayers = texture.layers,
         .samples = VK_SAMPLE_COUNT_1_BIT,
         .usage =
             VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
}

void transition(VkCommandBuffer command_buffer, VkImage image, VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier change{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = transfer_scope.access,
        .dstAccessMask = transfer_scope.access,
        .oldLayout = from,
        .newLayout = to,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                             VK_REMAINING_ARRAY_LAYERS}};
    vkCmdPipelineBarrier(command_buffer, transfer_scope.stages, transfer_scope.stages, 0, 0, nullptr, 0,
                         nullptr, 1, &change);
}

VkImage load(Engine& engine, const zlane::Device& device, const Data& file, const Texture& texture) {
    const auto span_of = [&](const EngineBuffer& buffer) {
        return must(zlane::vulkan::span(device, buffer.handle, 0, buffer.size));
    };
    const Layout layout(texture);
    const auto levels = std::uint32_t(texture.levels.size());
    VkImage image = create_image(engine, texture);
    const auto input = engine.create_buffer(file.size(), data_usage, Memory::host);
    const auto items = engine.create_buffer(levels * sizeof(zlane::Item), data_usage, Memory::host);
    const auto results = engine.create_buffer(levels * sizeof(zlane::ItemResult), data_usage, Memory::host);
    const auto texels =
        engine.create_buffer(layout.bytes, data_usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT, Memory::device);

    // The file goes up as it is, and each level is an item.
    std::memcpy(input.mapped, file.data(), file.size());
    zlane::Limits limits;
    for (std::uint32_t i = 0; i < levels; ++i) {
        const Ktx2Level& level = texture.levels[i];
        reinterpret_cast<zlane::Item*>(items.mapped)[i] = {
            span_of(input).address + level.offset, level.size,
            span_of(texels).address + layout.regions[i].bufferOffset, level.decoded_size};
        limits = limits + zlane::measure({file.data() + level.offset, level.size});
    }
    const zlane::Batch batch{span_of(items).address, span_of(results).address, levels};
    const auto scratch = engine.create_buffer(must(zlane::decode_scratch_bytes(device, limits)),
                                              zlane::vulkan::scratch_usage, Memory::device);

    engine.submit_and_wait(engine.record([&](VkCommandBuffer command_buffer) {
        zlane::Commands commands = must(zlane::vulkan::commands(device, command_buffer));
        must(zlane::decode(commands, batch, limits, span_of(scratch)));
        barrier(command_buffer, zlane_scope, transfer_scope);
        transition(command_buffer, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
        vkCmdCopyBufferToImage(command_buffer, texels.handle, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                               levels, layout.regions.data());
        barrier(command_buffer, zlane_scope, host_scope);  // For the results.
    }));

    for (std::uint32_t i = 0; i < levels; ++i) {
        const zlane::ItemResult& result = reinterpret_cast<const zlane::ItemResult*>(results.mapped)[i];
        must(zlane::to_status(result));
        require(result.size == texture.levels[i].decoded_size, "a level is shorter than the header says");
    }
    return image;
}

void check(Engine& engine, VkImage image, const Data& file, const Texture& texture) {
    const Layout layout(texture);
    const auto texels = engine.create_buffer(layout.bytes, VK_BUFFER_USAGE_TRANSFER_DST_BIT, Memory::host);
    engine.submit_and_wait(engine.record([&](VkCommandBuffer command_buffer) {
        transition(command_buffer, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                   VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        vkCmdCopyImageToBuffer(command_buffer, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, texels.handle,
                               std::uint32_t(layout.regions.size()), layout.regions.data());
        barrier(command_buffer, transfer_scope, host_scope);
    }));
    for (std::size_t i = 0; i < texture.levels.size(); ++i) {
        const Data expected = decode_on_cpu({file.data() + texture.levels[i].offset, texture.levels[i].size});
        require(std::equal(expected.begin(), expected.end(), texels.mapped + layout.regions[i].bufferOffset),
                "the image differs from what the CPU decodes");
    }
}

int main(int argc, char** argv) try {
    require(argc == 2, "usage: ktx2_load FILE.ktx2");
    const Data file = read_file(argv[1]);
    const Texture texture = parse_ktx2(file);

    Engine engine;
    const zlane::Device device =
        must(zlane::vulkan::adopt(engine.gpu, engine.device, engine.features,
                                  {.pipeline_cache = engine.pipeline_cache, .debug_labels = true}));
    must(zlane::prepare_decode(device));

    check(engine, load(engine, device, file, texture), file, texture);
    std::cout << texture.width << " x " << texture.height << ", layers: " << texture.layers
              << ", levels: " << texture.levels.size() << ", loaded on " << device.info().name << '\n';
} catch (const std::exception& error) {
    return report(error);
}
