// The primitives' rows.
#include <array>

#include "contenders.hpp"
#include "primitives/jobs.hpp"

namespace zlane::bench {
namespace {

constexpr Recipe unshuffling(const char* name, Shuffle shuffle, std::uint32_t element_bytes) {
    return {
        .name = name, .primitive = Primitive::unshuffle, .shuffle = shuffle, .element_bytes = element_bytes};
}

constexpr auto recipes = std::to_array<Recipe>({
    {"scan", Primitive::scan},
    {.name = "scan-reduce",
     .primitive = Primitive::scan,
     .algorithm = unsigned(ScanAlgorithm::reduce_then_scan)},
    {.name = "scan-levels", .primitive = Primitive::scan, .algorithm = unsigned(ScanAlgorithm::multi_level)},
    {"scan-max", Primitive::scan, Type::f32, Operator::max},
    {"reduce", Primitive::reduce},
    {"reduce-max", Primitive::reduce, Type::f32, Operator::max},
    {"sort", Primitive::sort},
    {.name = "sort-one-sweep", .primitive = Primitive::sort, .algorithm = unsigned(SortAlgorithm::one_sweep)},
    {.name = "sort-no-wait",
     .primitive = Primitive::sort,
     .algorithm = unsigned(SortAlgorithm::count_then_scatter)},
    {.name = "sort-skewed", .primitive = Primitive::sort, .skewed = true},
    {.name = "sort-small-keys", .primitive = Primitive::sort, .below_65536 = true},
    {.name = "sort-pairs", .primitive = Primitive::sort, .payload = Payload::values},
    {.name = "argsort", .primitive = Primitive::sort, .payload = Payload::indices},
    {"sort-u64", Primitive::sort, Type::u64},
    {.name = "sort-pairs-u64", .primitive = Primitive::sort, .type = Type::u64, .payload = Payload::values},
    {"sort-f16", Primitive::sort, Type::f16},
    {.name = "sort-numpy", .primitive = Primitive::sort, .type = Type::f32, .float_order = FloatOrder::numpy},
    {.name = "sort-rows-16", .primitive = Primitive::sort, .length = 16},
    {.name = "sort-rows-64", .primitive = Primitive::sort, .length = 64},
    {.name = "sort-rows-256", .primitive = Primitive::sort, .length = 256},
    {.name = "sort-rows-4k", .primitive = Primitive::sort, .length = 4096},
    {.name = "sort-rows-64k", .primitive = Primitive::sort, .length = 65536},
    {.name = "sort-segments", .primitive = Primitive::sort, .length = 16384, .segments = true},
    {"compact", Primitive::compact},
    {.name = "compact-three", .primitive = Primitive::compact, .item_bytes = {4, 4, 8}},
    {.name = "compact-12", .primitive = Primitive::compact, .item_bytes = {12}},
    {.name = "compact-bits", .primitive = Primitive::compact, .bit_flags = true},
    {.name = "runs-4", .primitive = Primitive::runs, .length = 4},
    {.name = "runs-1k", .primitive = Primitive::runs, .length = 1024},
    {"fill", Primitive::fill},
    unshuffling("unshuffle-bytes-2", Shuffle::bytes, 2),
    unshuffling("unshuffle-bytes-4", Shuffle::bytes, 4),
    unshuffling("unshuffle-bytes-8", Shuffle::bytes, 8),
    unshuffling("unshuffle-bits-2", Shuffle::bits, 2),
    unshuffling("unshuffle-bits-4", Shuffle::bits, 4),
    unshuffling("unshuffle-bits-8", Shuffle::bits, 8),
});

using Entry = Contender<DeviceJob>;

void add_cub([[maybe_unused]] std::vector<Entry>& contenders, Report& report) {
#if defined(ZLANE_WITH_CUB)
    add_cuda_peer(contenders, report, "cub", describe_cub(), run_cub);
#else
    report.left_out.push_back({"cub", "zlane-bench was built without CUDA"});
#endif
}

}  // namespace

void run_primitives_suite(const Options& options, const std::vector<Device>& devices, Report& report) {
    report.counts_items = true;
    std::vector<Entry> contenders = zlane_on<DeviceJob>(devices, run_zlane);
    if (!contains(options.without, "cub")) add_cub(contenders, report);

    for (const Recipe* recipe : chosen(recipes, options)) {
        for (const unsigned log : options.sizes) {
            const Job job(*recipe, std::uint64_t{1} << log, options.threads);
            Row row{std::string(recipe->name) + " 2^" + std::to_string(log), job.count, job.inputs[0].size(),
                    job.expected[0].size()};
            for (const Entry& contender : contenders)
                row.measurements.push_back(contender.measure(job, options));
            add_row(report, std::move(row));
        }
    }
}

}  // namespace zlane::bench
