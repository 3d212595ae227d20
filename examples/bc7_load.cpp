// bc7_load FILE.ktx2: on the engine's own ID3D12Device, decodes every mip level of a BC7 texture and copies
// it into an ID3D12Resource, in one command list. Then it reads the texture back, and checks it.
//
// A level decodes to rows of blocks with no gaps, and CopyTextureRegion wants each row on a multiple of 256
// bytes. `copy_boxes` spaces them out:
//
//     upload heap --copy--> [ tables | file ] --decode--> packed --copy_boxes--> spaced --copy--> texture
#include <zlane/d3d12.hpp>

#include "d3d12_engine.hpp"
#include "ktx2.hpp"

using namespace example;

constexpr std::uint32_t block_bytes = 16;

/// One layer of one level, which Direct3D calls a subresource.
struct Slice {
    D3D12_TEXTURE_COPY_LOCATION in_texture{};
    D3D12_PLACED_SUBRESOURCE_FOOTPRINT spaced{};
    UINT rows = 0;
    UINT64 row_bytes = 0;
    std::uint32_t level = 0;
    std::uint64_t start = 0;  ///< In its level's content.

    [[nodiscard]] D3D12_TEXTURE_COPY_LOCATION in(ID3D12Resource* buffer) const {
        return {buffer, D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT, {spaced}};
    }
};

struct Image {
    Image(D3d12Engine& engine, const Texture& texture) {
        const auto levels = UINT16(texture.levels.size());
        D3D12_RESOURCE_DESC shape{};
        shape.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D;
        shape.Width = texture.width;
        shape.Height = texture.height;
        shape.DepthOrArraySize = UINT16(texture.layers);
        shape.MipLevels = levels;
        shape.Format = texture.format == Format::bc7 ? DXGI_FORMAT_BC7_UNORM : DXGI_FORMAT_BC7_UNORM_SRGB;
        shape.SampleDesc.Count = 1;
        resource = engine.create_resource(shape, D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_COPY_DEST);

        for (UINT index = 0; index < levels * texture.layers; ++index) {
            Slice& slice = slices.emplace_back();
            slice.in_texture.pResource = resource;
            slice.in_texture.SubresourceIndex = index;
            UINT64 bytes = 0;
            engine.device->GetCopyableFootprints(&shape, index, 1, spaced_bytes, &slice.spaced, &slice.rows,
                                                 &slice.row_bytes, &bytes);
            slice.level = index % levels;
            slice.start = index / levels * slice.row_bytes * slice.rows;
            constexpr UINT64 alignment = D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT;
            spaced_bytes += (bytes + alignment - 1) / alignment * alignment;
        }
    }

    ID3D12Resource* resource = nullptr;
    std::vector<Slice> slices;
    std::uint64_t spaced_bytes = 0;
};

/// Fills an upload buffer, and tells where each part will be once that has been copied to `target`.
struct Uploader {
    zlane::Address add(zlane::Bytes part) {
        std::memcpy(mapped + used, part.data, part.size);
        return target + std::exchange(used, used + part.size);
    }

    std::uint8_t* mapped;
    zlane::Address target;
    std::uint64_t used = 0;
};

zlane::CopyBoxes describe_spacing(Uploader& uploader, const Image& image,
                                  const std::vector<zlane::Item>& levels, zlane::Address spaced) {
    std::vector<zlane::Box> boxes;
    std::vector<zlane::BoxAxis> axes;
    for (const Slice& slice : image.slices) {
        boxes.push_back({levels[slice.level].output + slice.start, spaced + slice.spaced.Offset});
        axes.push_back({slice.rows, std::int64_t(slice.row_bytes), slice.spaced.Footprint.RowPitch});
        axes.push_back({slice.row_bytes / block_bytes, block_bytes, block_bytes});
    }
    return {.boxes = uploader.add(boxes),
            .axes = uploader.add(axes),
            .count = boxes.size(),
            .dimensions = 2,
            .element_bytes = block_bytes};
}

void load(D3d12Engine& engine, const zlane::Device& device, const Data& file, const Texture& texture,
          const Image& image) {
    using zlane::d3d12::resource_of;
    const auto create = [&](std::uint64_t bytes) {
        return must(zlane::d3d12::wrap(device, engine.create_buffer(bytes)));
    };
    const std::size_t levels = texture.levels.size();
    const std::uint64_t table_bytes = levels * sizeof(zlane::Item) +
                                      image.slices.size() * (sizeof(zlane::Box) + 2 * sizeof(zlane::BoxAxis));
    const zlane::Buffer input = create(table_bytes + file.size() + 3);  // `wrap` takes whole words.
    const zlane::Buffer packed = create(image.spaced_bytes);
    const zlane::Buffer spaced = create(image.spaced_bytes);
    const zlane::Buffer results = create(levels * sizeof(zlane::ItemResult));
    ID3D12Resource* upload = engine.create_buffer(input.size(), D3D12_HEAP_TYPE_UPLOAD);
    ID3D12Resource* readback = engine.create_buffer(results.size(), D3D12_HEAP_TYPE_READBACK);

    // The file goes up as it is, and each level is an item.
    std::vector<zlane::Item> items;
    zlane::Limits limits;
    zlane::Address output = packed.address();
    for (const Ktx2Level& level : texture.levels) {
        items.push_back(
            {input.address() + table_bytes + level.offset, level.size, output, level.decoded_size});
        output += level.decoded_size;
        limits = limits + zlane::measure({file.data() + level.offset, level.size});
    }
    Uploader uploader{D3d12Engine::map(upload), input.address()};
    const zlane::Batch batch{uploader.add(items), results.address(), levels};
    const zlane::CopyBoxes spacing = describe_spacing(uploader, image, items, spaced.address());
    uploader.add(file);
    const zlane::Buffer scratch = create(must(zlane::decode_scratch_bytes(device, limits)));
    must(zlane::prepare(device, spacing));

    engine.submit_and_wait(engine.record([&](ID3D12GraphicsCommandList* list) {
        constexpr auto for_zlane = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
        list->CopyBufferRegion(resource_of(input), 0, upload, 0, input.size());
        transition(list, resource_of(input), D3D12_RESOURCE_STATE_COPY_DEST, for_zlane);
        for (const zlane::Buffer* buffer : {&packed, &spaced, &results, &scratch})
            transition(list, resource_of(*buffer), D3D12_RESOURCE_STATE_COMMON, for_zlane);

        zlane::Commands commands = must(zlane::d3d12::commands(device, list));
        must(zlane::decode(commands, batch, limits, scratch));
        must(zlane::copy_boxes(commands, spacing));

        for (const zlane::Buffer* buffer : {&spaced, &results})
            transition(list, resource_of(*buffer), for_zlane, D3D12_RESOURCE_STATE_COPY_SOURCE);
        for (const Slice& slice : image.slices) {
            const D3D12_TEXTURE_COPY_LOCATION source = slice.in(resource_of(spaced));
            list->CopyTextureRegion(&slice.in_texture, 0, 0, 0, &source, nullptr);
        }
        list->CopyBufferRegion(readback, 0, resource_of(results), 0, results.size());
    }));

    const auto* found = reinterpret_cast<const zlane::ItemResult*>(D3d12Engine::map(readback));
    for (std::size_t i = 0; i < levels; ++i) {
        must(zlane::to_status(found[i]));
        require(found[i].size == texture.levels[i].decoded_size, "a level is shorter than the header says");
    }
}

void check(D3d12Engine& engine, const Data& file, const Texture& texture, const Image& image) {
    ID3D12Resource* readback = engine.create_buffer(image.spaced_bytes, D3D12_HEAP_TYPE_READBACK);
    engine.submit_and_wait(engine.record([&](ID3D12GraphicsCommandList* list) {
        transition(list, image.resource, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_COPY_SOURCE);
        for (const Slice& slice : image.slices) {
            const D3D12_TEXTURE_COPY_LOCATION target = slice.in(readback);
            list->CopyTextureRegion(&target, 0, 0, 0, &slice.in_texture, nullptr);
        }
    }));
    std::vector<Data> expected;
    for (const Ktx2Level& level : texture.levels)
        expected.push_back(decode_on_cpu({file.data() + level.offset, level.size}));
    const std::uint8_t* found = D3d12Engine::map(readback);
    for (const Slice& slice : image.slices) {
        for (std::uint64_t row = 0; row < slice.rows; ++row) {
            require(std::memcmp(&expected[slice.level][slice.start + row * slice.row_bytes],
                                found + slice.spaced.Offset + row * slice.spaced.Footprint.RowPitch,
                                slice.row_bytes) == 0,
                    "the texture differs from what the CPU decodes");
        }
    }
}

int main(int argc, char** argv) try {
    require(argc == 2, "usage: bc7_load FILE.ktx2");
    const Data file = read_file(argv[1]);
    const Texture texture = parse_ktx2(file);
    require(texture.format == Format::bc7 || texture.format == Format::bc7_srgb, "this texture is not BC7");
    require(texture.width % 4 == 0 && texture.height % 4 == 0 &&
                texture.layers <= D3D12_REQ_TEXTURE2D_ARRAY_AXIS_DIMENSION,
            "Direct3D 12 takes BC7 only in whole blocks, and in up to 2048 layers");

    D3d12Engine engine;
    const zlane::Device device = must(zlane::d3d12::adopt(engine.device));
    must(zlane::prepare_decode(device));

    const Image image(engine, texture);
    load(engine, device, file, texture, image);
    check(engine, file, texture, image);
    std::cout << texture.width << " x " << texture.height << ", layers: " << texture.layers
              << ", levels: " << texture.levels.size() << ", loaded on " << device.info().name << '\n';
} catch (const std::exception& error) {
    return report(error);
}
