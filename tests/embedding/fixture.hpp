// What the tests of both APIs share.
#pragma once

#include <gmock/gmock.h>

#include "embedding/workload.hpp"
#include "support/required.hpp"
#include "zlane/zlane.h"

namespace zlane::test {

using testing::HasSubstr;

/// For SetUp(). Skips if the API has no device, unless ZLANE_TEST_REQUIRE names it.
inline void need_api(const std::string& api) {
    const Status status = Device::open(api).status();
    if (status) return;
    if (is_required(api)) FAIL() << status.message();
    GTEST_SKIP() << status.message();
}

/// The device has no pipeline but those of the scan, which the sort and the decoder use too. So the
/// operations can be refused partway.
inline void expect_refusals(const Workload& workload, Commands& commands, Span scratch) {
    EXPECT_THAT(decode(commands, workload.batch(), Workload::limits, scratch).message(),
                HasSubstr("prepare_decode"));
    EXPECT_THAT(compact(commands, workload.compaction(), scratch).message(),
                HasSubstr("prepare(device, compact)"));
    EXPECT_THAT(sort(commands, workload.sorting(), scratch).message(), HasSubstr("prepare(device, sort)"));
    EXPECT_THAT(fill(commands, workload.filling(), scratch).message(), HasSubstr("prepare(device, fill)"));
    Scan floats = workload.sums();
    floats.type = Type::f32;
    EXPECT_THAT(scan(commands, floats, scratch).message(), HasSubstr("prepare(device, scan)"));
    for (const Status& status : {commands.submit(), commands.wait(), commands.run()}) {
        EXPECT_THAT(status.message(), HasSubstr("yours to submit"));
    }
}

/// For borrowed commands with `Timing::stages`, once the workload that they hold has run.
inline void expect_stage_times(Commands& commands) {
    std::vector<std::string> names;
    double sum = 0;
    for (const StageTime& stage : must(commands.stage_times())) {
        names.push_back(stage.name);
        sum += stage.seconds;
    }
    EXPECT_THAT(names, testing::IsSupersetOf({"index", "sequences", "execute", "scan", "fill", "copy"}));
    EXPECT_GT(sum, 0);
    EXPECT_NEAR(must(commands.seconds()), sum, 1e-9);
}

/// Records the filling of the target with the letter c, and destroys the commands.
inline void fill_through_c(zlane_device* device, zlane_commands* commands, zlane_span target) {
    const zlane_fill letters{sizeof letters, target, 'c', 1, 0, {}, {target.size, 0, 0}};
    EXPECT_EQ(zlane_fill_prepare(device, &letters), ZLANE_OK) << zlane_last_error();
    EXPECT_EQ(zlane_fill_record(commands, &letters, {}), ZLANE_OK) << zlane_last_error();
    zlane_commands_destroy(commands);
}

inline void expect_filled_through_c(zlane_device* device, zlane_span target) {
    std::string found(target.size, ' ');
    EXPECT_EQ(zlane_device_download(device, found.data(), found.size(), target), ZLANE_OK);
    EXPECT_EQ(found, std::string(target.size, 'c'));
}

}  // namespace zlane::test
