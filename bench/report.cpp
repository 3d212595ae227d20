// The results, for people and for tools.
#include <cstdio>
#include <nlohmann/json.hpp>

#include "bench.hpp"

namespace zlane::bench {
namespace {

double billions_per_second(std::uint64_t amount, const Measurement& measurement) {
    return amount == 0 ? 0 : static_cast<double>(amount) / measurement.seconds / 1e9;
}

void print_cell(const Row& row, std::uint64_t amount, const std::string& contender) {
    const auto found = std::find_if(row.measurements.begin(), row.measurements.end(),
                                    [&](const Measurement& one) { return one.contender == contender; });
    if (found == row.measurements.end()) {
        std::printf(" %20s", "-");
    } else if (!found->failure.empty()) {
        std::printf(" %20s", "FAILED");
    } else {
        std::printf(" %8.2f (%9.4f)", billions_per_second(amount, *found), found->seconds * 1e3);
    }
}

void print_details(const Row& row, const Measurement& measurement) {
    if (measurement.stages.empty() && measurement.failure.empty()) return;
    std::printf("%-20s %-9s%s", row.workload.c_str(), measurement.contender.c_str(),
                measurement.failure.c_str());
    for (const StageTime& stage : measurement.stages)
        std::printf(" %s %.3f", stage.name.c_str(), stage.seconds * 1e3);
    std::printf("\n");
}

nlohmann::ordered_json to_json(const Row& row, const Measurement& measurement) {
    if (!measurement.failure.empty()) return {{"failure", measurement.failure}};
    nlohmann::ordered_json result{
        {"seconds", measurement.seconds},
        {"gigabytes_per_second", billions_per_second(row.output_bytes, measurement)},
        {"billion_items_per_second", billions_per_second(row.items, measurement)},
        {"scratch_bytes", measurement.scratch_bytes}};
    for (const StageTime& stage : measurement.stages) result["stage_seconds"][stage.name] = stage.seconds;
    return result;
}

}  // namespace

void add_row(Report& report, Row row) {
    std::fprintf(stderr, "%s:", row.workload.c_str());
    for (const Measurement& one : row.measurements) {
        if (one.failure.empty()) {
            std::fprintf(stderr, "  %s %.4f ms", one.contender.c_str(), one.seconds * 1e3);
        } else {
            std::fprintf(stderr, "  %s FAILED", one.contender.c_str());
        }
    }
    std::fprintf(stderr, "\n");
    report.rows.push_back(std::move(row));
}

void print_table(const Report& report) {
    for (const Entrant& one : report.contenders)
        std::printf("%-9s %s\n", one.name.c_str(), one.description.c_str());
    for (const Entrant& one : report.left_out)
        std::printf("%-9s left out: %s\n", one.name.c_str(), one.description.c_str());

    std::printf("\n%-20s %9s", report.counts_items ? "10^9 items/s (ms)" : "GB/s (ms)", "items");
    for (const Entrant& contender : report.contenders) std::printf(" %20s", contender.name.c_str());
    std::printf("\n");
    for (const Row& row : report.rows) {
        std::printf("%-20s %9s", row.workload.c_str(), std::to_string(row.items).c_str());
        for (const Entrant& contender : report.contenders) {
            print_cell(row, report.counts_items ? row.items : row.output_bytes, contender.name);
        }
        std::printf("\n");
    }
    std::printf("\n");
    for (const Row& row : report.rows) {
        for (const Measurement& measurement : row.measurements) print_details(row, measurement);
    }
}

void print_json(const Report& report) {
    using Json = nlohmann::ordered_json;
    Json all{{"zlane", version()},
             {"contenders", Json::object()},
             {"left_out", Json::object()},
             {"rows", Json::array()}};
    for (const Entrant& one : report.contenders) all["contenders"][one.name] = one.description;
    for (const Entrant& one : report.left_out) all["left_out"][one.name] = one.description;
    for (const Row& row : report.rows) {
        Json entry{{"workload", row.workload},
                   {"items", row.items},
                   {"input_bytes", row.input_bytes},
                   {"output_bytes", row.output_bytes},
                   {"results", Json::object()}};
        for (const Measurement& one : row.measurements) entry["results"][one.contender] = to_json(row, one);
        all["rows"].push_back(entry);
    }
    std::puts(all.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
}

}  // namespace zlane::bench
