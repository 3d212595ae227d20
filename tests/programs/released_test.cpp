// Programs that were written against release 0.1.0 still compile. This is checked by compiling it.
//
// A function that was alone under its name must stay so, with the same type. A further overload would break
// `auto f = &function`, and a further parameter, even with a default, would break calls through that pointer.
#include <type_traits>
#include <zlane/cuda.hpp>
#include <zlane/zlane.hpp>
#if __has_include(<zlane/vulkan.hpp>) && __has_include(<vulkan/vulkan_core.h>)
#include <zlane/vulkan.hpp>
#endif

namespace zlane {

#define ALONE(function, ...) \
    static_assert(std::is_same_v<decltype(&(function)), std::add_pointer_t<__VA_ARGS__>>)

using Content = std::vector<std::uint8_t>;

ALONE(version, const char*());
ALONE(name_of, const char*(Code));
ALONE(size_of, std::uint32_t(Type));
ALONE(list_devices, std::vector<DeviceInfo>());
ALONE(list_frames, FrameList(Bytes));
ALONE(to_status, Status(const ItemResult&));
ALONE(measure, Limits(Bytes));
ALONE(enlarge, Limits(const Limits&, const ItemResult&));
ALONE(prepare_decode, Status(const Device&, const DecodeOptions&));
ALONE(decode_scratch_bytes, Result<std::uint64_t>(const Device&, const Limits&));
ALONE(decode, Status(Commands&, const Batch&, const Limits&, Span, const DecodeOptions&));
ALONE(decompress, Result<Content>(const Device&, Bytes, const DecompressOptions&));
ALONE(decompress_to_buffer, Result<Buffer>(const Device&, Bytes, const DecompressOptions&));
ALONE(Device::open, Result<Device>(std::string_view, const DeviceOptions&));
ALONE(Commands::create, Result<Commands>(const Device&, Timing));
ALONE(StreamDecoder::create, Result<StreamDecoder>(const Device&, const StreamOptions&));
ALONE(Dictionaries::create, Result<Dictionaries>(const Device&, const std::vector<DictionarySource>&));
ALONE(Dictionaries::create_one, Result<Dictionaries>(const Device&, Bytes, DictionaryFormat));
ALONE(cuda::adopt, Result<Device>(CUctx_st*));
ALONE(cuda::commands, Result<Commands>(const Device&, CUstream_st*));

// A struct of plain data must stay one, since programs copy it with memcpy.
template <class... Structs>
constexpr bool are_plain =
    std::conjunction_v<std::is_aggregate<Structs>..., std::is_trivially_copyable<Structs>...>;

static_assert(are_plain<Span, Item, ItemResult, Limits, DeviceOptions, BlockInfo>);
static_assert(are_plain<Batch, Fill, Scan, ScanOptions, Sort, SortOptions, Compact>);

#ifdef VK_VERSION_1_3
namespace vulkan {
static_assert(are_plain<Gpu, AdoptOptions>);
ALONE(requirements, Result<Requirements>(const Gpu&));
ALONE(enable, Status(const Requirements&, VkPhysicalDeviceFeatures2&));
ALONE(adopt, Result<Device>(const Gpu&, VkDevice, const VkPhysicalDeviceFeatures2&, const AdoptOptions&));
ALONE(span, Result<Span>(const Device&, VkBuffer, VkDeviceSize, VkDeviceSize));
ALONE(buffer_of, VkBuffer(Span));
ALONE(commands, Result<Commands>(const Device&, VkCommandBuffer));
}  // namespace vulkan
#endif

}  // namespace zlane
