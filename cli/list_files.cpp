#include "list_files.hpp"

#include <algorithm>
#include <set>

#include "failure.hpp"
#include "formats.hpp"
#include "text.hpp"
#include "zlane/frames.hpp"

namespace zlane::cli {
namespace {

using Frames = std::vector<FrameInfo>;

void print(const std::string& line) { std::printf("%s\n", printable(line).c_str()); }

Frames read_frames(const Input& input) {
    if (input.is_standard()) throw Failure("-l needs a file, not standard input");
    if (input.status && !input.is_regular()) throw Failure("-l needs a regular file");
    const File file = File::input(input.path);
    if (input.size() == 0) throw Failure("truncated: it is empty");
    const void* data = map_file(file.descriptor(), input.size());
    if (!data) fail_with_errno("cannot read it");
    FrameList list = list_frames({data, input.size()});
    const auto format = other_format(
        {static_cast<const char*>(data), std::min<std::uint64_t>(input.size(), longest_signature)});
    unmap_file(data, input.size());
    if (format) throw Failure("it is " + *format);
    require(list.status);
    return std::move(list.frames);
}

struct Totals {
    void add(const Frames& list) {
        for (const FrameInfo& frame : list) {
            compressed += frame.size;
            ++(frame.skippable ? skippable : frames);
            if (frame.skippable) continue;
            content += frame.content_size.value_or(0);
            content_known = content_known && frame.content_size;
            if (frame.checksum) ++checked;
            window = std::max(window, frame.window_bytes);
            if (frame.dictionary_id != 0) dictionaries.insert(frame.dictionary_id);
        }
    }

    [[nodiscard]] double ratio() const {
        return static_cast<double>(content) / static_cast<double>(compressed);
    }

    void print_row(const char* check, const std::string& name) const {
        const std::string sizes =
            content_known ? format("%12s  %5.3f", human_size(content, 3).c_str(), ratio()) : "";
        print(format("%6s  %5s  %10s  %19s  %5s  ", std::to_string(frames + skippable).c_str(),
                     std::to_string(skippable).c_str(), human_size(compressed, 3).c_str(), sizes.c_str(),
                     check) +
              name);
    }

    std::size_t frames = 0;
    std::size_t skippable = 0;
    std::size_t checked = 0;
    std::uint64_t compressed = 0;
    std::uint64_t content = 0;
    bool content_known = true;
    std::uint64_t window = 0;
    std::set<std::uint32_t> dictionaries;
};

std::string both_ways(std::uint64_t bytes) {
    return human_size(bytes) + " (" + std::to_string(bytes) + " B)";
}

std::string describe_frame(const FrameInfo& frame) {
    std::string line =
        "  At byte " + std::to_string(frame.position) + ": " + std::to_string(frame.size) + " B";
    if (frame.skippable) return line + ", skippable";
    if (frame.content_size) line += " to " + std::to_string(*frame.content_size) + " B";
    line += ", window " + human_size(frame.window_bytes);
    if (frame.dictionary_id != 0) line += ", dictionary " + std::to_string(frame.dictionary_id);
    return frame.checksum ? line + format(", XXH64 %08x", *frame.checksum) : line;
}

void print_details(const std::string& name, const Frames& frames, const Totals& totals) {
    print(name + " ");
    print("# Zstandard Frames: " + std::to_string(totals.frames));
    if (totals.skippable != 0) print("# Skippable Frames: " + std::to_string(totals.skippable));
    print("DictID: " + std::to_string(totals.dictionaries.size() == 1 ? *totals.dictionaries.begin() : 0));
    print("Window Size: " + both_ways(totals.window));
    print("Compressed Size: " + both_ways(totals.compressed));
    if (totals.content_known) {
        print("Decompressed Size: " + both_ways(totals.content));
        print(format("Ratio: %.4f", totals.ratio()));
    }
    std::string check = totals.checked != 0 ? "XXH64" : "None";
    for (const FrameInfo& frame : frames) {
        if (frame.checksum && totals.frames == 1) check += format(" %08x", *frame.checksum);
    }
    print("Check: " + check);
    for (const FrameInfo& frame : frames) {
        if (frames.size() > 1) print(describe_frame(frame));
    }
    print("");
}

}  // namespace

bool list_files(const Options& options, const std::vector<Input>& inputs, Console& console) {
    const bool brief = options.verbosity < details;
    if (brief) print("Frames  Skips  Compressed  Uncompressed  Ratio  Check  Filename");
    Totals all;
    std::size_t listed = 0;
    std::size_t checked = 0;
    for (const Input& input : inputs) {
        try {
            const Frames frames = read_frames(input);
            Totals own;
            own.add(frames);
            all.add(frames);
            ++listed;
            checked += own.checked != 0 ? 1 : 0;
            if (brief) own.print_row(own.checked != 0 ? "XXH64" : "None", input.path);
            if (!brief) print_details(input.path, frames, own);
        } catch (const Failure& failure) {
            console.complain(input.name(), failure.what());
        }
    }
    if (brief && inputs.size() > 1 && listed != 0) {
        print(std::string(65, '-') + " ");
        all.print_row(checked == listed ? "XXH64" : "", std::to_string(listed) + " files");
    }
    return listed == inputs.size();
}

}  // namespace zlane::cli
