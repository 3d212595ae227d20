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

/// Whether this error in making a file is about its directory, so that one already there may yet be written.
bool takes_no_new_files(int error) {
    return error == EACCES || error == EPERM || error == EROFS || error == ENOENT;
}

}  // namespace

Output::Output(const std::string& path, std::string model, bool replace, bool sparse)
    : sparse_(sparse), path_(path), draft_(draft_beside(path)), model_(std::move(model)), replace_(replace) {
    remove_on_signal(draft_);
    try {
        file_.emplace(draft_, model_.empty() ? Opening::create_shared : Opening::create_private, path);
    } catch (const SystemFailure& failure) {
        if (!replace || !takes_no_new_files(failure.cause)) throw;
        target_.emplace(path, Opening::write_existing, path);
        std::error_code error;
        const fs::path temporary = fs::temp_directory_path(error);
        if (error) throw Failure("cannot write " + path + " through TMPDIR: " + error.message());
        draft_ = draft_beside((temporary / "").string());
        remove_on_signal(draft_);
        file_.emplace(draft_, Opening::create_private, draft_);
    }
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

void Output::copy_over_target(bool durable) {
    const File draft(draft_, Opening::read, draft_);
    const std::uint64_t size = status_of(draft.descriptor()).value_or(FileStatus{}).size;
    std::vector<char> room(1 << 20);
    // The earlier content is lost with the first write, so whatever could stop the copy is dealt with first.
    if (!reserve_space(target_->descriptor(), size)) fail_with_errno("cannot write " + path_);
    put_off_signals([&] {
        while (const std::size_t count = draft.read({room.data(), room.size()}))
            target_->write({room.data(), count});
        if (resize_file(target_->descriptor(), size) != 0) fail_with_errno("cannot write " + path_);
    });
    if (!model_.empty()) copy_attributes(model_, target_->descriptor());
    if (durable) target_->sync();
    target_->close();
}

void Output::publish(bool durable) {
    if (!file_) return;
    if (zeros_ != 0) {  // A hole alone does not extend a file.
        --zeros_;
        write_after_zeros({zero_run.data(), 1});
    }
    if (!is_draft()) return file_->close();

    if (target_) {
        file_->close();
        return copy_over_target(durable);
    }
    if (!model_.empty()) copy_attributes(model_, file_->descriptor());
    if (durable) file_->sync();
    file_->close();
    if (rename_file(draft_, path_, replace_) != 0) {
        // A file that is a mount point, as a container's often are, cannot be replaced.
        if (errno != EBUSY || !replace_) fail_with_errno("cannot write " + path_);
        target_.emplace(path_, Opening::write_existing, path_);
        return copy_over_target(durable);
    }
    draft_.clear();
    remove_on_signal({});
    if (durable && sync_name(path_) != 0) fail_with_errno("cannot sync the directory of " + path_);
}

}  // namespace zlane::cli
