#include "range_file.hpp"

#include <algorithm>

#include "failure.hpp"

namespace zlane::cli {
namespace {

/// To the library an empty input is empty content. As a file it is more likely a failed download.
constexpr const char* empty_input = "truncated: it is empty";

Readable readable_for(const Input& input) {
    const auto opened = std::make_shared<File>(File::input(input.path));
    if (input.is_regular() && !input.is_standard()) {
        Readable file = require(Readable::file(input.path));
        if (file.size() == 0) throw Failure(empty_input);
        return file;
    }
    const auto read = [opened](std::uint64_t position, WritableBytes room) -> Result<std::size_t> {
        try {
            const std::size_t count = opened->read(room);
            if (count == 0 && position == 0) return Status(Code::truncated, empty_input);
            return count;
        } catch (const Failure& failure) {
            return Status(Code::unreadable, failure.what());
        }
    };
    return Readable::function(read, std::nullopt);
}

}  // namespace

RangeFile::RangeFile(const Input& input, const Options& options, Engines& engines)
    : options_(options),
      range_(options.range.value_or(ContentRange())),
      max_window_bytes_(engines.max_window_bytes()),
      input_(readable_for(input)),
      engine_(&engines.usual()),
      reader_(open()) {
    constexpr std::uint64_t usual_ratio = 3;
    const std::uint64_t passed_over = reader_.has_seek_table() ? 0 : range_.start;
    const std::uint64_t work = passed_over / usual_ratio + range_.length / usual_ratio;
    const Engine& suited = engines.for_file(std::min(input.size(), work));
    if (std::exchange(engine_, &suited) != &suited) reader_ = open();
}

RangeReader RangeFile::open() const {
    return require(RangeReader::open(engine_->device, input_,
                                     {.max_window_bytes = max_window_bytes_,
                                      .verify_checksums = options_.verify_checksums,
                                      .dictionaries = engine_->dictionaries,
                                      .seek_table = options_.seek_table}));
}

std::uint64_t RangeFile::decode(Output& output, Console& console) {
    // A device that runs waves takes a fixed time for each read, so it gets fewer and larger ones.
    const bool has_waves = engine_->device.info().wave_size > 1;
    const std::size_t room_bytes = std::min<std::uint64_t>(range_.length, has_waves ? 256 << 20 : 64 << 20);
    const auto room = std::make_unique_for_overwrite<char[]>(room_bytes);
    std::uint64_t done = 0;
    while (done < range_.length) {
        const std::size_t wanted = std::min<std::uint64_t>(room_bytes, range_.length - done);
        const std::size_t count = require(reader_.read_some(range_.start + done, {room.get(), wanted}));
        if (count == 0) break;
        output.write({room.get(), count});
        console.advance(0, count);
        done += count;
    }
    if (const std::uint64_t size = done == 0 ? require(reader_.reach(range_.start)) : range_.start;
        size < range_.start) {
        throw Failure("the range starts at " + std::to_string(range_.start) + ", and the content has " +
                      std::to_string(size) + " bytes");
    }
    return done;
}

}  // namespace zlane::cli
