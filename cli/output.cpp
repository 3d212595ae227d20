#include "output.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

#include "failure.hpp"

namespace zlane::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::array<char, 32 << 10> zero_run{};

std::string draft_beside(const std::string& path) {
    static std::minstd_rand names(std::random_device{}());
    return fs::path(path).replace_filename(".zlane-" + std::to_string(names())).string();
}

}  // namespace

Output::Output(const std::string& path, std::string model, bool replace, bool sparse)
    : sparse_(sparse), path_(path), draft_(draft_beside(path)), model_(std::move(model)), replace_(replace) {
    remove_on_signal(draft_);
    file_.emplace(draft_, model_.empty() ? Opening::create_shared : Opening::create_private, path);
}

Output::~Output() {
    if (draft_.empty()) return;
    file_.reset();
    std::error_code nothing_more_to_do;
    fs::remove(draft_, nothing_more_to_do);
}

void Output::write_after_zeros(Bytes content) {
    if (content.size == 0) return;
    broken_ = true;  // Until the writes have returned.
    if (zeros_ != 0 && skip_forward(file_->descriptor(), zeros_)) zeros_ = 0;
    while (zeros_ != 0) {
        const std::size_t run = std::min<std::uint64_t>(zeros_, zero_run.size());
        file_->write({zero_run.data(), run});
        zeros_ -= run;
    }
    if (!is_draft() || !append_in_parallel(file_->descriptor(), content)) file_->write(content);
    broken_ = false;
}

void Output::write(Bytes content) {
    if (!file_) return;
    for (std::size_t plain = 0; sparse_ && plain + zero_run.size() <= content.size;) {
        if (std::memcmp(after(content, plain).data, zero_run.data(), zero_run.size()) != 0) {
            plain += zero_run.size();
            continue;
        }
        write_after_zeros({content.data, plain});
        zeros_ += zero_run.size();
        content = after(content, std::exchange(plain, 0) + zero_run.size());
    }
    write_after_zeros(content);
}

void Output::publish(bool durable) {
    if (!file_) return;
    if (zeros_ != 0) {  // A hole alone does not extend a file.
        --zeros_;
        write_after_zeros({zero_run.data(), 1});
    }
    if (!is_draft()) return file_->close();

    if (!model_.empty()) copy_attributes(model_, file_->descriptor());
    if (durable) file_->sync();
    file_->close();
    if (rename_file(draft_, path_, replace_) != 0) fail_with_errno("cannot write " + path_);
    draft_.clear();
    remove_on_signal({});
    if (durable && sync_directory(fs::path(path_).replace_filename(".").string()) != 0) {
        fail_with_errno("cannot sync the directory of " + path_);
    }
}

}  // namespace zlane::cli
