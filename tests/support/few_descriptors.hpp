// Lowering the limit on open files for a while. Windows has no such limit to speak of.
#pragma once

#include <gtest/gtest.h>

#if !defined(_WIN32)
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace zlane::test {

/// What `work` returns, when it can open at most 48 more files.
template <class Work>
auto with_few_descriptors(const Work& work) {
#if defined(_WIN32)
    return work();
#else
    rlimit before{};
    EXPECT_EQ(getrlimit(RLIMIT_NOFILE, &before), 0);
    const int lowest_free = open("/dev/null", O_RDONLY);
    close(lowest_free);
    const rlimit few{rlim_t(lowest_free + 48), before.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_NOFILE, &few), 0);
    auto result = work();
    EXPECT_EQ(setrlimit(RLIMIT_NOFILE, &before), 0);
    return result;
#endif
}

}  // namespace zlane::test
