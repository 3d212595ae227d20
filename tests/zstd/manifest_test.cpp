// Files written by other people's tools, each with its verdict and the SHA-256 of its content.
#include <openssl/sha.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

#include "support/batch.hpp"

namespace zlane::test {
namespace {

struct Entry {
    std::string name;
    bool valid = false;
    std::size_t size = 0;
    std::string hash;
    Data input;
};

std::string sha256(const Data& content) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(content.data(), content.size(), digest.data());
    std::string text;
    for (const unsigned char byte : digest)
        text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    return text;
}

class Manifest : public DeviceTest {
protected:
    void SetUp() override {
        if (!std::getenv("ZLANE_TEST_DATA")) GTEST_SKIP() << "ZLANE_TEST_DATA does not name the test data";
        DeviceTest::SetUp();
    }

    /// Those that need no dictionary, and have less content than `limit`.
    static std::vector<Entry> entries(std::size_t limit) {
        const char* data = std::getenv("ZLANE_TEST_DATA");
        const std::string folder = std::string(data ? data : "") + "/zstd/";
        std::ifstream manifest(folder + "MANIFEST.tsv");
        std::vector<Entry> found;
        std::string line;
        for (std::getline(manifest, line); std::getline(manifest, line);) {
            Entry entry;
            std::string dictionary;
            std::string verdict;
            std::istringstream(line) >> entry.name >> dictionary >> verdict >> entry.size >> entry.hash;
            entry.valid = verdict == "ok";
            if (dictionary != "-" || entry.size >= limit) continue;
            std::ifstream file(folder + entry.name, std::ios::binary);
            EXPECT_TRUE(file) << entry.name;
            entry.input.assign(std::istreambuf_iterator<char>(file), {});
            found.push_back(std::move(entry));
        }
        EXPECT_FALSE(found.empty()) << "no manifest in " << folder;
        return found;
    }

    static void expect_verdict(const Entry& entry, const Status& status, const Data& content) {
        SCOPED_TRACE(entry.name);
        ASSERT_EQ(static_cast<bool>(status), entry.valid) << status.message();
        if (!entry.valid) {
            EXPECT_LT(status.code(), Code::scratch_too_small) << status.message();
            EXPECT_NE(status.code(), Code::output_too_small);
            return;
        }
        EXPECT_EQ(content.size(), entry.size);
        EXPECT_EQ(sha256(content), entry.hash);
    }

    void expect_one_call(const Entry& entry) {
        const auto content = decompress(device(), entry.input);
        const Data nothing;
        expect_verdict(entry, content.status(), content ? *content : nothing);
    }
};

TEST_P(Manifest, EachFileInOneCall) {
    for (const Entry& entry : entries(effort(100, 1 << 30))) expect_one_call(entry);
}

TEST_P(Manifest, FilesOfGigabytes) {
    if (!std::getenv("ZLANE_TEST_LARGE") || simulated())
        GTEST_SKIP() << "needs ZLANE_TEST_LARGE and a real device";
    for (const Entry& entry : entries(device().info().max_buffer_bytes)) {
        if (entry.size >= 1 << 30) expect_one_call(entry);
    }
}

TEST_P(Manifest, SmallFilesInOneBatch) {
    const std::vector<Entry> small = entries(effort(200 << 10, 32 << 20));
    std::vector<Job> jobs;
    jobs.reserve(small.size());
    for (const Entry& entry : small) jobs.push_back({entry.input, entry.valid ? entry.size : 1 << 19});
    for (const Strategy strategy : strategies_of(device())) {
        const auto outcomes = run_batch(device(), jobs, {strategy});
        for (std::size_t i = 0; i < small.size(); ++i) {
            expect_verdict(small[i], to_status(outcomes[i].result), outcomes[i].content);
        }
    }
}

ZLANE_ON_EVERY_DEVICE(Manifest);

}  // namespace
}  // namespace zlane::test
