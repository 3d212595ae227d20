#include "list_files.hpp"

#include <algorithm>

#include "failure.hpp"
#include "frame_reader.hpp"
#include "text.hpp"

namespace zlane::cli {
namespace {

void print(const std::string& line) { std::printf("%s\n", printable(line).c_str()); }

File open_to_list(const Input& input) {
    if (input.is_standard()) throw Failure("-l needs a file, not standard input");
    if (input.status && !input.is_regular()) throw Failure("-l needs a regular file");
    return File::input(input.path);
}

struct Totals {
    void add(const FrameInfo& frame) {
        compressed += frame.size;
        ++(frame.skippable ? skippable : frames);
        if (frame.skippable) return;
        content += frame.content_size.value_or(0);
        content_known = content_known && frame.content_size;
        if (frame.checksum) checksum = frame.checksum;
        window = std::max(window, frame.window_bytes);
        if (frame.dictionary_id == 0) return;
        dictionary =
            dictionary.value_or(frame.dictionary_id) == frame.dictionary_id ? frame.dictionary_id : 0;
    }

    /// Adds what a row shows of a file.
    void add(const Totals& file) {
        frames += file.frames;
        skippable += file.skippable;
        compressed += file.compressed;
        content += file.content;
        content_known = content_known && file.content_known;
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
    std::optional<std::uint32_t> checksum;  ///< The last one.
    std::uint64_t compressed = 0;
    std::uint64_t content = 0;
    bool content_known = true;
    std::uint64_t window = 0;
    std::optional<std::uint32_t> dictionary;  ///< 0 once two frames have named different ones.
};

Totals add_up(const File& file) {
    const std::uint64_t size = status_of(file.descriptor()).value_or(FileStatus{}).size;
    if (size == 0) throw Failure("truncated: it is empty");
    Totals totals;
    FrameReader reader(file, size);
    while (const auto frame = reader.next()) totals.add(*frame);
    return totals;
}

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

void print_details(const std::string& name, const File& file, const Totals& totals) {
    print(name + " ");
    print("# Zstandard Frames: " + std::to_string(totals.frames));
    if (totals.skippable != 0) print("# Skippable Frames: " + std::to_string(totals.skippable));
    print("DictID: " + std::to_string(totals.dictionary.value_or(0)));
    print("Window Size: " + both_ways(totals.window));
    print("Compressed Size: " + both_ways(totals.compressed));
    if (totals.content_known) {
        print("Decompressed Size: " + both_ways(totals.content));
        print(format("Ratio: %.4f", totals.ratio()));
    }
    std::string check = totals.checksum ? "XXH64" : "None";
    if (totals.checksum && totals.frames == 1) check += format(" %08x", *totals.checksum);
    print("Check: " + check);
    if (totals.frames + totals.skippable > 1) {
        // The totals come first, and keeping the frames until now would take memory, so they are read again.
        FrameReader reader(file, totals.compressed);
        while (const auto frame = reader.next()) print(describe_frame(*frame));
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
            const File file = open_to_list(input);
            const Totals own = add_up(file);
            if (brief) own.print_row(own.checksum ? "XXH64" : "None", input.path);
            if (!brief) print_details(input.path, file, own);
            all.add(own);
            ++listed;
            checked += own.checksum ? 1U : 0U;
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
