// What the tests of both APIs share.
#pragma once

#include <gmock/gmock.h>

#include "embedding/workload.hpp"
#include "support/required.hpp"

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

}  // namespace zlane::test
