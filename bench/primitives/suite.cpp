// The primitives' rows.
#include <array>

#include "contenders.hpp"
#include "primitives/jobs.hpp"

namespace zlane::bench {
namespace {

constexpr std::array<Recipe, 10> recipes{{
    {"scan", Primitive::scan},
    {"scan-reduce", Primitive::scan, Type::u32, false, false, unsigned(ScanAlgorithm::reduce_then_scan)},
    {"scan-levels", Primitive::scan, Type::u32, false, false, unsigned(ScanAlgorithm::multi_level)},
    {"sort", Primitive::sort},
    {"sort-no-wait", Primitive::sort, Type::u32, false, false, unsigned(SortAlgorithm::count_then_scatter)},
    {"sort-skewed", Primitive::sort, Type::u32, false, true},
    {"sort-pairs", Primitive::sort, Type::u32, true},
    {"sort-u64", Primitive::sort, Type::u64},
    {"compact", Primitive::compact},
    {"fill", Primitive::fill},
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
