#include "../../cli/wildcards.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>

namespace zlane::cli {
namespace {

namespace fs = std::filesystem;

class Wildcards : public testing::Test {
protected:
    void SetUp() override {
        for (const char8_t* name : {u8"a.zst", u8"B.ZST", u8"\u017C.zst", u8"a.zst_old", u8"ab.zst.zst",
                                    u8"one/x.zst", u8"two/x.zst", u8"two/plain"}) {
            const fs::path path = root_ / fs::path(name);
            fs::create_directories(path.parent_path());
            ASSERT_TRUE(std::ofstream(path));
        }
        fs::current_path(root_);
    }

    void TearDown() override {
        fs::current_path(start_);
        fs::remove_all(root_);
    }

    static std::string expand(const std::string& pattern) {
        std::string names;
        for (const std::string& name : expand_wildcards(pattern)) names += (names.empty() ? "" : " ") + name;
        return names;
    }

    const fs::path start_ = fs::current_path();
    const fs::path root_ = fs::temp_directory_path() / ("zlane-" + std::to_string(std::random_device{}()));
};

TEST_F(Wildcards, MatchWholeNamesInEitherCase) {
    EXPECT_EQ(expand("*.zst"), "B.ZST a.zst ab.zst.zst \xC5\xBC.zst");
    EXPECT_EQ(expand("?.zst"), "B.ZST a.zst \xC5\xBC.zst");
    EXPECT_EQ(expand("a*t*"), "a.zst a.zst_old ab.zst.zst");
    EXPECT_EQ(expand("two/*.*"), "two/plain two/x.zst");
}

TEST_F(Wildcards, MatchDirectories) {
    EXPECT_EQ(expand("*/x.zst"), "one/x.zst two/x.zst");
    EXPECT_EQ(expand("./?w?/p*"), "./two/plain");
}

TEST_F(Wildcards, LeaveWhatMatchesNothing) {
    for (const char* pattern : {"*.gz", "absent/*", "absent", "a.zst", "-", ""})
        EXPECT_EQ(expand(pattern), pattern);
}

}  // namespace
}  // namespace zlane::cli
