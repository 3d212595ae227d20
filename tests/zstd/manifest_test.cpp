// Files written by other people's tools, each with its verdict and the SHA-256 of its content.
#include <openssl/evp.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

#include "support/slices.hpp"
#include "support/streams.hpp"

namespace zlane::test {
namespace {

struct Entry {
    std::string name;
    bool valid = false;
    std::size_t size = 0;
    std::string hash;
    Data input;
    std::string dictionary_name;  ///< "-" for none.
    Data dictionary;
};

class Digest {
public:
    explicit Digest(Bytes first = {}) {
        EVP_DigestInit(context_.get(), EVP_sha256());
        add(first);
    }

    void add(Bytes bytes) {
        EVP_DigestUpdate(context_.get(), bytes.data, bytes.size);
        size += bytes.size;
    }

    std::string finish() {
        std::array<unsigned char, 32> digest{};
        EVP_DigestFinal(context_.get(), digest.data(), nullptr);
        std::string text;
        for (const unsigned char byte : digest)
            text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
        return text;
    }

    std::size_t size = 0;

private:
    std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

Data read_test_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    EXPECT_TRUE(file) << path;
    return {std::istreambuf_iterator<char>(file), {}};
}

class Manifest : public DeviceTest {
protected:
    void SetUp() override {
        if (!std::getenv("ZLANE_TEST_DATA")) GTEST_SKIP() << "ZLANE_TEST_DATA does not name the test data";
        DeviceTest::SetUp();
    }

    /// Those that have less content than `limit`.
    static std::vector<Entry> entries(std::size_t limit) {
        const char* data = std::getenv("ZLANE_TEST_DATA");
        const std::string folder = std::string(data ? data : "") + "/zstd/";
        std::ifstream manifest(folder + "MANIFEST.tsv");
        std::vector<Entry> found;
        std::string line;
        for (std::getline(manifest, line); std::getline(manifest, line);) {
            Entry entry;
            std::string verdict;
            std::istringstream(line) >> entry.name >> entry.dictionary_name >> verdict >> entry.size >>
                entry.hash;
            entry.valid = verdict == "ok";
            if (entry.size >= limit) continue;
            entry.input = read_test_file(folder + entry.name);
            if (entry.dictionary_name != "-")
                entry.dictionary = read_test_file(folder + entry.dictionary_name);
            found.push_back(std::move(entry));
        }
        EXPECT_FALSE(found.empty()) << "no manifest in " << folder;
        return found;
    }

    static void expect_verdict(const Entry& entry, const Status& status, Digest content) {
        SCOPED_TRACE(entry.name);
        ASSERT_EQ(static_cast<bool>(status), entry.valid) << status.message();
        if (!entry.valid) {
            EXPECT_LT(status.code(), Code::scratch_too_small) << status.message();
            EXPECT_NE(status.code(), Code::output_too_small);
            return;
        }
        EXPECT_EQ(content.size, entry.size);
        EXPECT_EQ(content.finish(), entry.hash);
    }

    [[nodiscard]] Dictionaries dictionaries_of(const Entry& entry) const {
        return entry.dictionary.empty() ? Dictionaries()
                                        : must(Dictionaries::create_one(device(), entry.dictionary));
    }

    void expect_one_call(const Entry& entry) {
        const auto content = decompress(device(), entry.input, {.dictionaries = dictionaries_of(entry)});
        expect_verdict(entry, content.status(), Digest(content ? Bytes(*content) : Bytes()));
    }

    void expect_stream(const Entry& entry, std::size_t flush_every) {
        Digest digest;
        const Feed feed{.flush_every = flush_every, .options = {.dictionaries = dictionaries_of(entry)}};
        const Status status =
            feed_stream(device(), entry.input, feed, [&](Bytes chunk) { digest.add(chunk); });
        expect_verdict(entry, status, std::move(digest));
    }
};

TEST_P(Manifest, EachFileInOneCall) {
    for (const Entry& entry : entries(effort(100, 1 << 30))) expect_one_call(entry);
}

TEST_P(Manifest, EachFileAsAStream) {
    for (const Entry& entry : entries(effort(10, 100 << 20)))
        expect_stream(entry, entry.input.size() / 3 + 1);
}

TEST_P(Manifest, EachFileInSlices) {
    for (const Entry& entry : entries(effort(10, 4 << 20))) {
        const Job job{entry.input, entry.valid ? entry.size : 1 << 19};
        const auto blocks = std::uint32_t(measure(job.input).blocks.value_or(0) / 5 + 1);
        if (blocks > 100) continue;  // Its scratch would be hundreds of megabytes.
        const Outcome outcome = run_slices(device(), {{job, even_slices(job.input, blocks)}},
                                           {.dictionaries = dictionaries_of(entry)})[0];
        expect_verdict(entry, to_status(outcome.result), Digest(outcome.content));
    }
}

TEST_P(Manifest, FilesOfGigabytes) {
    if (!std::getenv("ZLANE_TEST_LARGE") || simulated())
        GTEST_SKIP() << "needs ZLANE_TEST_LARGE and a real device";
    for (const Entry& entry : entries(SIZE_MAX)) {
        if (entry.size >= 100 << 20) expect_stream(entry, 0);
        if (entry.size >= 1 << 30 && entry.size < 6ULL << 30) expect_one_call(entry);
    }
}

TEST_P(Manifest, SmallFilesInABatchForEachDictionary) {
    std::map<std::string, std::vector<Entry>> groups;
    for (Entry& entry : entries(effort(200 << 10, 32 << 20)))
        groups[entry.dictionary_name].push_back(std::move(entry));
    for (const auto& [name, group] : groups) {
        std::vector<Job> jobs;
        for (const Entry& entry : group) jobs.push_back({entry.input, entry.valid ? entry.size : 1 << 19});
        for (const Strategy strategy : strategies_of(device())) {
            const auto outcomes =
                run_batch(device(), jobs, {strategy, {.dictionaries = dictionaries_of(group[0])}});
            for (std::size_t i = 0; i < group.size(); ++i) {
                expect_verdict(group[i], to_status(outcomes[i].result), Digest(outcomes[i].content));
            }
        }
    }
}

ZLANE_ON_EVERY_DEVICE(Manifest);

}  // namespace
}  // namespace zlane::test
