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

constexpr std::array<Recipe, 17> recipes{{
    {"scan", Primitive::scan},
    {"scan-reduce", Primitive::scan, Type::u32, false, false, unsigned(ScanAlgorithm::reduce_then_scan)},
    {"scan-levels", Primitive::scan, Type::u32, false, false, unsigned(ScanAlgorithm::multi_level)},
    {"sort", Primitive::sort},
    {"sort-one-sweep", Primitive::sort, Type::u32, false, false, unsigned(SortAlgorithm::one_sweep)},
    {"sort-no-wait", Primitive::sort, Type::u32, false, false, unsigned(SortAlgorithm::count_then_scatter)},
    {"sort-skewed", Primitive::sort, Type::u32, false, true},
    {"sort-pairs", Primitive::sort, Type::u32, true},
    {"sort-u64", Primitive::sort, Type::u64},
    {"compact", Primitive::compact},
    {"fill", Primitive::fill},
    unshuffling("unshuffle-bytes-2", Shuffle::bytes, 2),
    unshuffling("unshuffle-bytes-4", Shuffle::bytes, 4),
    unshuffling("unshuffle-bytes-8", Shuffle::bytes, 8),
    unshuffling("unshuffle-bits-2", Shuffle::bits, 2),
    unshuffling("unshuffle-bits-4", Shuffle::bits, 4),
    unshuffling("unshuffle-bits-8", Shuffle::bits, 8),
}};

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
            Row row{std::string(recipe->name) + " 2^" + std::to_string(log), job.count, job.input.size(),
                    job.expected.size()};
            for (const Entry& contender : contenders)
                row.measurements.push_back(contender.measure(job, options));
            add_row(report, std::move(row));
        }
    }
}

}  // namespace zlane::bench
